// Package arguments calls every built-in function with seeded random arguments,
// in each form that its help gives. For a longer search:
//
//	go test ./bindings/internal/arguments -seed 2 -calls 500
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

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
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
	function            *machine.Function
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
				Deny: machine.Processes, MaxAlloc: 1 << 22,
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
	if err := m.Machine().Do(t.Context(), func(L *machine.Thread) error {
		in.samples = machine.Embedded("samples.lua", samples).Call(L).Table()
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
	var args []machine.Value
	if err := m.Machine().Do(ctx, func(L *machine.Thread) error {
		in.L = L
		args = in.arguments(target.class, target.params)
		return nil
	}); err != nil {
		return "", errors.Join(errors.New("internal error in the samples"), err)
	}
	description := describe(args)
	ctx, cancel := context.WithTimeout(ctx, allowance)
	defer cancel()
	return description, m.Machine().Do(ctx, func(L *machine.Thread) error {
		L.Push(target.function.Value())
		for _, arg := range args {
			L.Push(arg)
		}
		L.Call(len(args), 0)
		return nil
	})
}

func describe(args []machine.Value) string {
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
func targetsOf(L *machine.Thread, module string, samples *machine.Table) (targets []target) {
	seen := map[*machine.Function]bool{}
	add := func(class string, table machine.Value) {
		members := membersOf(L, table)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if function, ok := members[name].AsFunction(); ok && !seen[function] {
				seen[function] = true
				for _, params := range formsOf(L, class, name, function) {
					targets = append(targets, target{class, name, params, function})
				}
			}
		}
	}
	table := L.Require(module)
	add("", table)
	members := membersOf(L, table)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if class, ok := L.VisibleMetatable(members[name]).AsTable(); ok && class.GetString("__constructor").Is(members[name]) {
			add(class.GetString("__typename").String(), class.Value())
		}
	}
	// What has no class or no help is reached through functions written for the purpose.
	extras := membersOf(L, L.Field(samples.GetString("extras"), module))
	for _, form := range slices.Sorted(maps.Keys(extras)) {
		name, params, _ := strings.Cut(strings.TrimSuffix(form, ")"), "(")
		targets = append(targets, target{"", name, params, extras[form].Function()})
	}
	return targets
}

// formsOf returns the parameters of each form, with a method's object first.
func formsOf(L *machine.Thread, class, name string, function *machine.Function) (forms []string) {
	if class != "" && !function.IsNative() {
		return nil // a class written in Lua cannot panic by itself
	}
	help, _ := function.Help()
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
func membersOf(L *machine.Thread, v machine.Value) map[string]machine.Value {
	members := map[string]machine.Value{}
	table, ok := v.AsTable()
	if !ok {
		return members
	}
	if load := L.Metafield(table.Value(), "__pairs"); !load.IsNil() && table.GetString("__typename").IsNil() {
		L.Push(load)
		L.Push(table.Value())
		L.Call(1, 0)
	}
	for key, value := range table.All() {
		if name, ok := key.AsString(); ok {
			members[name] = value
		}
	}
	return members
}
