package vm

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/border"
	"github.com/wicklua/wick/vm/internal/bridge"
	"github.com/wicklua/wick/vm/machine"
)

// Module is a library that scripts can require. It is a plain value, which any
// number of VMs may share. Package [host] has what its functions need.
type Module struct {
	// Name is what scripts pass to require.
	Name string
	// Open is a gopher-lua loader: it pushes the module and returns 1. The
	// first require runs it.
	Open lua.LGFunction
	// Init, if set, runs in [New], and should be cheap.
	Init func(*lua.LState)
	// Builtin takes the place of both in wick's own modules, and in those that
	// package bindings/sig builds.
	Builtin machine.Module
}

// install makes the module ready to be required.
func (module Module) install(L *machine.Thread) {
	open := module.Builtin.Open
	if module.Open != nil {
		open = func(L *machine.Thread) int { return border.Of(L.Runtime()).Native(module.Open)(L) }
	}
	L.Runtime().Preloaded().SetString(module.Name, machine.NewFunction(open).Value())
}

func (module Module) init(L *machine.Thread) {
	if module.Builtin.Init != nil {
		module.Builtin.Init(L)
	}
	if module.Init != nil {
		border.Of(L.Runtime()).Do(L, module.Init)
	}
}

// NewModule returns a module whose fields are Go values, as [VM.Set] shows
// them. Every VM that has the module shares those values.
func NewModule(name string, fields map[string]any) Module {
	fields = maps.Clone(fields)
	return Module{Name: name, Builtin: machine.Module{Open: func(L *machine.Thread) int {
		module := machine.NewTable(0, len(fields))
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			module.SetString(field, bridge.ToLua(L, fields[field]))
		}
		return L.Return(module.Value())
	}}}
}

// Options configures a VM. The zero value gives Lua's standard libraries, the
// process's streams, and no limit but the machine's memory.
type Options struct {
	// Modules are the libraries beyond Lua's own.
	Modules []Module

	// Stdin, Stdout and Stderr default to the process's.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// FS, if set, is where require looks first, for a/b.lua and a/b/init.lua
	// when asked for "a.b". Deny does not apply to it.
	FS fs.FS

	// Deny lists what scripts may not touch, as in host.Files|host.Processes.
	// The functions remain, and fail with a message that says why.
	Deny host.Capability

	// TrustFiles gives the functions that scripts load from .t7 files the program's
	// own rights, as wick --trust does.
	TrustFiles bool

	// MaxSteps, if positive, is how many steps one call may take before it fails
	// with [ErrSteps]. A step is a call of a function, or a pass of a loop.
	MaxSteps int64

	// MaxAlloc, if positive, is the size in bytes of the largest string,
	// tensor or other single allocation. A larger one fails with [ErrMemory],
	// as does one that the process has no room for.
	MaxAlloc int64

	// MaxMemory, if positive, is how many bytes the VM and its threads may hold in
	// all: tables, strings, closures, tensors and containers. A script that goes past
	// it fails with [ErrMemory].
	MaxMemory int64

	// budget is MaxMemory, as a VM shares it with its threads.
	budget *machine.Budget
}

// settings are what a VM was made from. They are the application's, so there is nothing to count or restore.
type settings struct{ options Options }

func (*settings) Footprint(func(any)) int64 { return 0 }
func (*settings) Checkpoint() func() bool   { return func() bool { return true } }

// OptionsOf returns options for a VM like the given one: the same
// modules and limits, and the same output and MaxMemory, safely shared between the two.
func OptionsOf(r *machine.Runtime) Options {
	options := machine.Local(r, func() *settings { return new(settings) }).options
	options.Stdout, options.Stderr = r.Stdout(), r.Stderr()
	return options
}

func (o *Options) config() machine.Config {
	c := machine.Config{
		Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, FS: o.FS,
		Denied: o.Deny, TrustFiles: o.TrustFiles, MaxSteps: o.MaxSteps, MaxAlloc: o.MaxAlloc, Budget: o.budget, Export: newError,
	}
	if c.Stdin == nil {
		c.Stdin = os.Stdin
	}
	if c.Stdout == nil {
		c.Stdout = os.Stdout
	}
	if c.Stderr == nil {
		c.Stderr = os.Stderr
	}
	return c
}
