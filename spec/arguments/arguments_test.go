// Package arguments calls every built-in function with seeded random arguments,
// in each form that its help gives. For a longer search:
//
//	go test ./spec/arguments -seed 2 -calls 500
package arguments

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"hash/crc64"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

var (
	seed         = flag.Uint64("seed", 1, "the seed of the arguments")
	callsPerForm = flag.Int("calls", 12, "how often each form is called")
)

//go:embed testdata/samples.lua
var samples string

const (
	// allowance ends a call that waits, as for a mutex or through a long sleep.
	allowance = 20 * time.Millisecond
	// patience is how long a call that ignores that may take: only a hang does.
	patience = time.Minute
)

// crash matches the message of a recovered Go panic.
var crash = regexp.MustCompile(`panic|runtime error|internal error`)

// target is one form of a function.
type target struct {
	class, name, params string
	function            *lua.LFunction
}

// TestRandomArguments wants every call to return, or to raise a Lua error.
func TestRandomArguments(t *testing.T) {
	modules := strings.Fields("_G bit coroutine debug io math os package string table")
	for _, module := range all.Modules() {
		modules = append(modules, module.Name)
	}
	for _, module := range modules {
		t.Run(module, func(t *testing.T) {
			// No sample names a file outside this folder, and no command can run.
			t.Chdir(t.TempDir())
			t.Setenv("TMPDIR", t.TempDir())
			m, err := vm.New(vm.Options{
				Modules: all.Modules(), Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
				Deny: host.Processes, MaxAlloc: 1 << 22,
			})
			if err != nil {
				t.Fatal(err)
			}
			defer m.Close()
			exercise(t, m, module)
		})
	}
}

func exercise(t *testing.T, m *vm.VM, module string) {
	var in inventor
	var targets []target
	if err := m.Do(t.Context(), func(L *lua.LState) error {
		in.samples = host.Embedded("samples.lua", samples).Call(L).(*lua.LTable)
		targets = targetsOf(L, module, in.samples)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	refused := 0
	for _, target := range targets {
		title := fmt.Sprintf("%s %s(%s)", target.class, target.name, target.params)
		in.Rand = rand.New(rand.NewPCG(*seed, crc64.Checksum([]byte(title), crc64.MakeTable(crc64.ISO))))
		watchdog := time.AfterFunc(patience+time.Duration(*callsPerForm)*allowance, func() { panic(title + " hangs") })
		var last error
		accepted := false
		for range *callsPerForm {
			var call string
			if call, last = target.call(t.Context(), m, &in); last != nil && crash.MatchString(last.Error()) {
				t.Errorf("%s with %s: %v", title, call, last)
				break
			}
			accepted = accepted || last == nil
		}
		if watchdog.Stop(); !accepted {
			refused++
			t.Logf("%s never succeeded: %.100q", title, last)
		}
	}
	if refused > 0 && refused == len(targets) {
		t.Errorf("none of %d forms ever succeeded", len(targets))
	}
	t.Logf("%d of %d forms succeeded at least once", len(targets)-refused, len(targets))
}

// call calls the function once, and describes the arguments that it chose.
func (target target) call(ctx context.Context, m *vm.VM, in *inventor) (string, error) {
	var args []lua.LValue
	if err := m.Do(ctx, func(L *lua.LState) error {
		in.L = L
		args = in.arguments(target.class, target.params)
		return nil
	}); err != nil {
		return "", errors.Join(errors.New("internal error in the samples"), err)
	}
	description := describe(args)
	ctx, cancel := context.WithTimeout(ctx, allowance)
	defer cancel()
	return description, m.Do(ctx, func(L *lua.LState) error {
		L.Push(target.function)
		for _, arg := range args {
			L.Push(arg)
		}
		L.Call(len(args), 0)
		return nil
	})
}

func describe(args []lua.LValue) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg.String()
		if x, ok := luat.Unwrap[*tensor.Tensor](arg); ok {
			words[i] = fmt.Sprint(x.Type(), x.Sizes(), x.Strides(), x.Check())
		}
	}
	return strings.Join(words, ", ")
}

// targetsOf lists the forms of a module's functions, and of its classes' methods.
func targetsOf(L *lua.LState, module string, samples *lua.LTable) (targets []target) {
	seen := map[lua.LValue]bool{}
	add := func(class string, table lua.LValue) {
		members := membersOf(L, table)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if function, ok := members[name].(*lua.LFunction); ok && !seen[function] {
				seen[function] = true
				for _, params := range formsOf(L, class, name, function) {
					targets = append(targets, target{class, name, params, function})
				}
			}
		}
	}
	table := host.Of(L).Require(L, module)
	add("", table)
	members := membersOf(L, table)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if class, ok := L.GetMetatable(members[name]).(*lua.LTable); ok && class.RawGetString("__constructor") == members[name] {
			add(class.RawGetString("__typename").String(), class)
		}
	}
	// What has no class or no help is reached through functions written for the purpose.
	extras := membersOf(L, L.GetField(samples.RawGetString("extras"), module))
	for _, form := range slices.Sorted(maps.Keys(extras)) {
		name, params, _ := strings.Cut(strings.TrimSuffix(form, ")"), "(")
		targets = append(targets, target{"", name, params, extras[form].(*lua.LFunction)})
	}
	return targets
}

// formsOf returns the parameters of each form, with a method's object first.
func formsOf(L *lua.LState, class, name string, function *lua.LFunction) (forms []string) {
	if class != "" && !function.IsG {
		return nil // a class written in Lua cannot panic by itself
	}
	help, _ := host.Of(L).Help(function)
	for _, form := range help.Forms {
		callee, params, _ := strings.Cut(strings.TrimSuffix(form, ")"), "(")
		if strings.Contains(callee, ":") {
			params = "self: " + class + ", " + params
		}
		forms = append(forms, params)
	}
	if forms == nil && class != "" && (name == "__index" || name == "__newindex") {
		return []string{"self: " + class + ", key, value", "self: " + class + ", key: number, value"}
	}
	return forms
}

// membersOf returns the named fields of a table, with those that it loads on first use.
func membersOf(L *lua.LState, v lua.LValue) map[string]lua.LValue {
	members := map[string]lua.LValue{}
	table, ok := v.(*lua.LTable)
	if !ok {
		return members
	}
	if load := L.GetMetaField(table, "__pairs"); load != lua.LNil && table.RawGetString("__typename") == lua.LNil {
		L.Push(load)
		L.Push(table)
		L.Call(1, 0)
	}
	table.ForEach(func(key, value lua.LValue) {
		if name, ok := key.(lua.LString); ok {
			members[string(name)] = value
		}
	})
	return members
}
