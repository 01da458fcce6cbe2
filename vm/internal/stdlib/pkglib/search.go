package pkglib

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
	"github.com/wicklua/wick/vm/machine"
)

const noC = "wick cannot load C libraries"

// Modules that Torch7's scripts often ask for, and that no Lua file can supply.
var (
	needGPU = []string{"cunnx", "nccl", "cltorch", "clnn", "libcutorch", "libcunn", "libcltorch"}
	needC   = []string{"lmdb", "qt", "qtsvg", "qtwidget", "socket", "lpeg", "posix"}
)

// unavailable says why a well-known module is missing, or returns "".
func unavailable(name string) string {
	root, _, _ := strings.Cut(name, ".")
	switch {
	case slices.Contains(needGPU, root):
		return "it needs a GPU, and wick computes on the CPU only"
	case slices.Contains(needC, root):
		return "it is written in C, and " + noC
	}
	return ""
}

// initialPath returns package.path or package.cpath: the variable, if it is set,
// with ";;" standing for the current folder, LuaRocks' and the system's.
func initialPath(runtime *machine.Runtime, variable, subfolder string, files ...string) string {
	prefixes := []string{"/usr/local", "/usr", "/opt/homebrew"}
	setting := ";;"
	if runtime.Permit(machine.Environment) == nil {
		if home, err := os.UserHomeDir(); err == nil {
			prefixes = slices.Insert(prefixes, 0, filepath.Join(home, ".luarocks"))
		}
		if value, ok := os.LookupEnv(variable); ok {
			setting = value
		}
	}
	var templates []string
	for _, file := range files {
		templates = append(templates, filepath.FromSlash("./"+file))
	}
	for _, prefix := range prefixes {
		for _, file := range files {
			templates = append(templates, filepath.Join(prefix, subfolder, file))
		}
	}
	return strings.Trim(strings.ReplaceAll(setting, ";;", ";"+strings.Join(templates, ";")+";"), ";")
}

// search returns the first file that the templates give for a name, or else
// the lines of a message about what it tried.
func search(L *machine.Thread, name, templates string) (path, tried string) {
	if err := L.Runtime().Permit(machine.Files); err != nil {
		return "", "\n\tno file: " + err.Error()
	}
	lines := args.Builder{L: L}
	for template := range strings.SplitSeq(templates, ";") {
		if template == "" {
			continue
		}
		lines.Grow(len(template) + strings.Count(template, "?")*len(name))
		path := strings.ReplaceAll(template, "?", name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path, ""
		}
		lines.Add("\n\tno file '" + path + "'")
	}
	return "", lines.String()
}

func searchpath(L *machine.Thread) int {
	name, templates := L.CheckString(1), L.CheckString(2)
	if separator := L.OptString(3, "."); separator != "" {
		replacement := L.OptString(4, string(os.PathSeparator))
		L.Check(L.Runtime().Reserve(int64(strings.Count(name, separator)) * int64(len(replacement))))
		name = strings.ReplaceAll(name, separator, replacement)
	}
	path, tried := search(L, name, templates)
	if path == "" {
		return L.Return(machine.Nil, machine.String(tried))
	}
	return L.Return(machine.String(path))
}

// searchIn searches package.path or package.cpath for a module.
func (lib *library) searchIn(L *machine.Thread, field, name string) (path, tried string) {
	templates, ok := L.Field(lib.table.Value(), field).AsString()
	if !ok {
		L.Errorf("'package.%s' must be a string", field)
	}
	return search(L, strings.ReplaceAll(name, ".", string(os.PathSeparator)), templates)
}

func (lib *library) searchPreload(L *machine.Thread) int {
	name := L.CheckString(1)
	preload, ok := L.Field(lib.table.Value(), "preload").AsTable()
	if !ok {
		L.Errorf("'package.preload' must be a table")
	}
	if loader := L.Field(preload.Value(), name); !loader.IsNil() {
		return L.Return(loader)
	}
	return L.Return(machine.String("\n\tno field package.preload['" + name + "']"))
}

// searchLua looks in the application's file system, and then along package.path.
func (lib *library) searchLua(L *machine.Thread) int {
	name, triedFirst := L.CheckString(1), ""
	if files := L.Runtime().Config().FS; files != nil && !L.Runtime().Confined() {
		stem := strings.ReplaceAll(name, ".", "/")
		for _, path := range []string{stem + ".lua", stem + "/init.lua"} {
			if _, err := fs.Stat(files, path); err == nil {
				source, err := fs.ReadFile(files, path)
				return compile(L, name, path, string(source), err)
			}
			triedFirst += "\n\tno file '" + path + "' in the application"
		}
	}
	path, tried := lib.searchIn(L, "path", name)
	if path == "" {
		return L.Return(machine.String(triedFirst + tried))
	}
	source, err := system.ReadSource(L, path)
	return compile(L, name, path, source, err)
}

// compile returns a module's loader, or raises the error of reading or compiling it.
func compile(L *machine.Thread, name, path, source string, err error) int {
	var loader *machine.Function
	if err == nil {
		loader, err = L.Load(source, "@"+path)
	}
	if err != nil {
		L.Errorf("error loading module '%s' from file '%s':\n\t%w", name, path, err)
	}
	return L.Return(loader.Value())
}

// searchC looks along package.cpath, only to say why what it finds is of no use.
func (lib *library) searchC(L *machine.Thread) int { return lib.refuseC(L, L.CheckString(1)) }

// searchCRoot does the same for a.so when asked for "a.b".
func (lib *library) searchCRoot(L *machine.Thread) int {
	if root, _, nested := strings.Cut(L.CheckString(1), "."); nested {
		return lib.refuseC(L, root)
	}
	return 0
}

func (lib *library) refuseC(L *machine.Thread, name string) int {
	if path, _ := lib.searchIn(L, "cpath", name); path != "" {
		L.Errorf("module '%s' is %s, and %s", L.CheckString(1), path, noC)
	}
	return 0
}
