package pkglib

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
)

const noC = "wick cannot load C libraries"

// Modules that Torch7's scripts often ask for, and that no Lua file can supply.
var (
	needGPU = []string{"cutorch", "cunn", "cudnn", "cunnx", "inn", "nccl", "cltorch", "clnn", "libcutorch", "libcunn", "libcltorch"}
	needC   = []string{"image", "hdf5", "loadcaffe", "lmdb", "nnx", "qt", "qtsvg", "qtwidget", "socket", "lua-utf8", "lpeg", "posix"}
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
func initialPath(runtime *host.Runtime, variable, subfolder string, files ...string) string {
	prefixes := []string{"/usr/local", "/usr", "/opt/homebrew"}
	setting := ";;"
	if runtime.Permit(host.Environment) == nil {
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
func search(L *lua.LState, name, templates string) (path, tried string) {
	if err := host.Of(L).Permit(host.Files); err != nil {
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

func searchpath(L *lua.LState) int {
	name, templates := args.String(L, 1), args.String(L, 2)
	if separator := args.OptString(L, 3, "."); separator != "" {
		replacement := args.OptString(L, 4, string(os.PathSeparator))
		args.Check(L, host.Of(L).Reserve(int64(strings.Count(name, separator))*int64(len(replacement))))
		name = strings.ReplaceAll(name, separator, replacement)
	}
	path, tried := search(L, name, templates)
	if path == "" {
		return args.Return(L, lua.LNil, lua.LString(tried))
	}
	return args.Return(L, lua.LString(path))
}

// searchIn searches package.path or package.cpath for a module.
func (lib *library) searchIn(L *lua.LState, field, name string) (path, tried string) {
	templates, ok := L.GetField(lib.table, field).(lua.LString)
	if !ok {
		args.Errorf(L, "'package.%s' must be a string", field)
	}
	return search(L, strings.ReplaceAll(name, ".", string(os.PathSeparator)), string(templates))
}

func (lib *library) searchPreload(L *lua.LState) int {
	name := args.String(L, 1)
	preload, ok := L.GetField(lib.table, "preload").(*lua.LTable)
	if !ok {
		args.Errorf(L, "'package.preload' must be a table")
	}
	if loader := L.GetField(preload, name); loader != lua.LNil {
		return args.Return(L, loader)
	}
	return args.Return(L, lua.LString("\n\tno field package.preload['"+name+"']"))
}

// searchLua looks in the application's file system, and then along package.path.
func (lib *library) searchLua(L *lua.LState) int {
	name, triedFirst := args.String(L, 1), ""
	if files := engine.Of(L).Config().FS; files != nil {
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
		return args.Return(L, lua.LString(triedFirst+tried))
	}
	source, err := system.ReadSource(L, path)
	return compile(L, name, path, source, err)
}

// compile returns a module's loader, or raises the error of reading or compiling it.
func compile(L *lua.LState, name, path, source string, err error) int {
	var loader *lua.LFunction
	if err == nil {
		loader, err = engine.Load(L, source, "@"+path)
	}
	if err != nil {
		args.Errorf(L, "error loading module '%s' from file '%s':\n\t%w", name, path, err)
	}
	return args.Return(L, loader)
}

// searchC looks along package.cpath, only to say why what it finds is of no use.
func (lib *library) searchC(L *lua.LState) int { return lib.refuseC(L, args.String(L, 1)) }

// searchCRoot does the same for a.so when asked for "a.b".
func (lib *library) searchCRoot(L *lua.LState) int {
	if root, _, nested := strings.Cut(args.String(L, 1), "."); nested {
		return lib.refuseC(L, root)
	}
	return 0
}

func (lib *library) refuseC(L *lua.LState, name string) int {
	if path, _ := lib.searchIn(L, "cpath", name); path != "" {
		args.Errorf(L, "module '%s' is %s, and %s", args.String(L, 1), path, noC)
	}
	return 0
}
