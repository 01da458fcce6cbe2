// Package scripted makes modules of a folder of embedded Lua files.
package scripted

import (
	"io/fs"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// A Folder is Lua files that require each other: lua/a.lua is the module a, and
// lua/a/b.lua is a.b. A module is what its file returns. Those at the top are
// for scripts. The rest are parts, which come with any of those.
//
// All the VMs of a process may share one.
type Folder struct {
	modules, parts []vm.Module
	classes        map[string]string
}

// progress is what one VM has done with folders.
type progress struct {
	installed map[*Folder]bool
	started   map[string]bool // by the name of the module
}

func progressOf(L *machine.Thread) *progress {
	return machine.Local(L.Runtime(), func() *progress { return &progress{map[*Folder]bool{}, map[string]bool{}} })
}

// New reads the folder lua of files. classes maps the start of a class's name
// to the module or part that defines it, which is required when a saved object
// or a script asks for the class. natives are further parts, written in Go.
func New(files fs.FS, classes map[string]string, natives ...vm.Module) *Folder {
	return &Folder{modules: read(files, "lua/*.lua"), parts: append(read(files, "lua/*/*.lua"), natives...), classes: classes}
}

func read(files fs.FS, pattern string) (modules []vm.Module) {
	paths, _ := fs.Glob(files, pattern) // it fails only on a malformed pattern
	for _, path := range paths {
		source, err := fs.ReadFile(files, path)
		if err != nil {
			panic(err) // the files are part of the binary
		}
		file := strings.TrimPrefix(path, "lua/")
		name, chunk := strings.ReplaceAll(strings.TrimSuffix(file, ".lua"), "/", "."), machine.Embedded(file, string(source))
		modules = append(modules, vm.Module{Name: name, Builtin: machine.Module{Open: func(L *machine.Thread) int {
			progressOf(L).started[name] = true
			L.Push(chunk.Call(L))
			return 1
		}}})
	}
	return modules
}

// Modules returns the modules that are for scripts.
func (f *Folder) Modules() []vm.Module {
	modules := make([]vm.Module, len(f.modules))
	for i, module := range f.modules {
		modules[i] = vm.Module{Name: module.Name, Builtin: machine.Module{Init: f.Install, Open: module.Builtin.Open}}
	}
	return modules
}

// Install gives a new VM the parts and the classes, unless it has them.
func (f *Folder) Install(L *machine.Thread) {
	done := progressOf(L)
	if done.installed[f] {
		return
	}
	done.installed[f] = true
	for _, part := range f.parts {
		if part.Builtin.Init != nil {
			part.Builtin.Init(L)
		}
		luacall.Preload(L, part.Name, part.Builtin.Open)
	}
	for prefix, owner := range f.classes {
		luat.Of(L).Claim(prefix, func(L *machine.Thread, _ string) {
			// The file itself may ask whether one of its classes exists.
			if !done.started[owner] {
				luacall.RequireIfPresent(L, owner)
			}
		})
	}
}
