package vm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/border"
	"github.com/wicklua/wick/vm/internal/bridge"
	"github.com/wicklua/wick/vm/internal/stdlib"
	"github.com/wicklua/wick/vm/machine"
)

// VM is one Lua interpreter. Only one goroutine may use it at a time; a Go
// function that a script calls may use it in turn. VMs share nothing.
type VM struct {
	runtime *machine.Runtime
	// lent is set once the application has the LState, which it may then write between calls.
	lent *border.Border

	pool     *Pool // that it is on loan from, if any
	returned bool
}

// New returns a VM with Lua's standard libraries open, and the given modules
// ready to be required. Close it when done.
func New(options Options) (*VM, error) { return start(options, false) }

func start(options Options, pooled bool) (*VM, error) {
	if options.budget == nil {
		options.budget = machine.NewBudget(options.MaxMemory)
	}
	options.Modules = slices.Clone(options.Modules)
	for _, module := range options.Modules {
		if module.Name == "" || module.Open == nil && module.Builtin.Open == nil {
			return nil, fmt.Errorf("vm: module %q needs both a Name and an Open function", module.Name)
		}
	}
	m := &VM{runtime: machine.New(options.config())}
	if pooled {
		m.runtime.Prepare()
	}
	machine.Local(m.runtime, func() *settings { return &settings{options} })
	if err := m.do(context.Background(), func(L *machine.Thread) {
		stdlib.Open(L)
		for _, module := range options.Modules {
			module.install(L)
		}
		for _, module := range options.Modules {
			module.init(L)
		}
	}); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close runs pending finalizers, closes the files that scripts left open,
// stops their threads, and flushes standard output. It returns
// an error if any of that output, or of what those files held, was not written.
// It refuses to close a VM that is running, and may be called twice. A VM from a
// [Pool] goes back to that.
func (m *VM) Close() error {
	if m.runtime.Running() {
		return errors.New("vm: Close during a call; cancel the call's context first")
	} else if m.pool != nil && !m.returned {
		m.settle()
		return m.pool.restore(m.surrender())
	}
	return m.runtime.Close()
}

// Machine returns the interpreter itself, for wick's own prompt and modules.
func (m *VM) Machine() *machine.Runtime { return m.runtime }

// State returns the gopher-lua state, for code written against that API. Call
// Lua from inside [VM.Do], and heed the rules in package host.
func (m *VM) State() *lua.LState {
	m.lent = border.Of(m.runtime)
	return m.lent.State()
}

// Do calls f as the VM would call a Go function, under ctx and the VM's
// limits, with an empty stack. What f returns or raises comes back as an [*Error].
func (m *VM) Do(ctx context.Context, f func(L *lua.LState) error) error {
	return m.do(ctx, func(t *machine.Thread) {
		var err error
		border.Of(m.runtime).Do(t, func(L *lua.LState) { err = f(L) })
		t.Check(err)
	})
}

// settle takes in what the application has written through the LState since the last call.
func (m *VM) settle() {
	if m.lent != nil {
		_ = m.do(context.Background(), func(*machine.Thread) {}) // Such a write is no use if it fails.
	}
}

func (m *VM) do(ctx context.Context, f func(L *machine.Thread)) error {
	return m.runtime.Do(ctx, func(L *machine.Thread) error {
		if m.lent != nil {
			m.lent.Settle()
		}
		f(L)
		return nil
	})
}

// Eval runs Lua source and returns what it returns: nil, bool, float64, string,
// an int64 or uint64 beyond 2^53, the Go value in a userdata, or a handle such as *lua.LTable or *lua.LFunction.
// [VM.Decode] turns any of them into a type of your choice.
func (m *VM) Eval(ctx context.Context, source string) ([]any, error) {
	return m.runSource(ctx, "=eval", source, nil)
}

// RunFile runs the script at path with args as its "...". The application
// chose the path, so Options.Deny does not apply.
func (m *VM) RunFile(ctx context.Context, path string, args ...any) ([]any, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return m.runSource(ctx, "@"+path, string(source), args)
}

func (m *VM) runSource(ctx context.Context, name, source string, args []any) ([]any, error) {
	return m.call(ctx, args, func(L *machine.Thread) machine.Value {
		fn, err := L.Load(source, name)
		if err != nil {
			L.Raise(machine.Bare(err))
		}
		return fn.Value()
	})
}

// Run runs a compiled program with args as its "...".
func (m *VM) Run(ctx context.Context, program *Program, args ...any) ([]any, error) {
	return m.call(ctx, args, func(L *machine.Thread) machine.Value { return L.Instantiate(program.proto).Value() })
}

// Call calls a Lua function, or anything else that Lua can call. A string is
// the name of a global, as in "score" or "math.floor".
func (m *VM) Call(ctx context.Context, fn any, args ...any) ([]any, error) {
	return m.call(ctx, args, func(L *machine.Thread) machine.Value {
		path, named := fn.(string)
		if !named {
			return bridge.ToLua(L, fn)
		}
		value := m.runtime.Globals().Value()
		for name := range strings.SplitSeq(path, ".") {
			if value = L.Field(value, name); value.IsNil() {
				L.Errorf("attempt to call '%s' (a nil value)", path)
			}
		}
		return value
	})
}

// call calls what find returns.
func (m *VM) call(ctx context.Context, args []any, find func(*machine.Thread) machine.Value) (results []any, err error) {
	err = m.do(ctx, func(L *machine.Thread) {
		L.Push(find(L))
		for _, arg := range args {
			L.Push(bridge.ToLua(L, arg))
		}
		L.Call(len(args), machine.MultRet)
		if L.Top() == 0 {
			return
		}
		converted := make([]any, L.Top())
		for i := range converted {
			converted[i] = bridge.ToGo(L, L.Get(i+1))
		}
		results = converted
	})
	return results, err
}

// Set sets a global variable. The package's documentation says how Go values look in Lua.
func (m *VM) Set(name string, value any) error {
	return m.do(context.Background(), func(L *machine.Thread) { m.runtime.Globals().SetString(name, bridge.ToLua(L, value)) })
}

// Get returns a global variable, as [VM.Eval] would. Where that would fail, it returns the error.
func (m *VM) Get(name string) (value any) {
	if err := m.do(context.Background(), func(L *machine.Thread) { value = bridge.ToGo(L, m.runtime.Globals().GetString(name)) }); err != nil {
		return err
	}
	return value
}

// Decode converts a value that the VM returned, and stores it in the variable
// that target points to. If it fails, that variable is left as it was.
//
// A Lua function becomes a func of any signature. If its first parameter is a
// context, the call runs under that. If its last result is an error, a failure
// is returned there; otherwise the func panics with the [*Error]. Calling it
// is a use of the VM.
func (m *VM) Decode(value, target any) error {
	return m.do(context.Background(), func(L *machine.Thread) { L.Check(bridge.Decode(L, bridge.ToLua(L, value), target)) })
}
