package trepl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm/host"
)

// extensions are those of the files that require can take by path, in the
// order in which it tries them.
var extensions = []string{".lua", ".th", ".net", ".json"}

// relativeRequire returns a require that also takes paths, and leaves every
// other name to standard.
func relativeRequire(standard lua.LValue) lua.LGFunction {
	return func(L *lua.LState) int {
		if name, ok := L.Get(1).(lua.LString); ok && host.Of(L).Permit(host.Files) == nil {
			if file := locate(L, string(name)); file != "" {
				return load(L, file)
			}
		}
		// Running it in this frame keeps a second require out of tracebacks.
		if fn, ok := standard.(*lua.LFunction); ok && fn.IsG && len(fn.Upvalues) == 0 {
			return fn.GFunction(L)
		}
		return luacall.Forward(L, standard, L.Get(1))
	}
}

// locate returns the file that a name is the path of, or "" if the name is for
// the standard require.
func locate(L *lua.LState, name string) string {
	if strings.HasPrefix(name, ".") {
		if script, isFile := strings.CutPrefix(companion.Source(L, 2), "@"); isFile {
			if file := complete(filepath.Join(filepath.Dir(script), name)); file != "" {
				return file
			}
		}
		// A tail call leaves no trace of the script that made it.
		return complete(name)
	}
	library := L.GetField(L.G.Registry.RawGetString("_LOADED"), "package")
	if library.Type() != lua.LTTable {
		return ""
	}
	for _, field := range []string{"loaded", "preload"} {
		if known, ok := L.GetField(library, field).(*lua.LTable); ok && known.RawGetString(name) != lua.LNil {
			return ""
		}
	}
	if file := complete(name); file != "" && !isModule(L, library, lua.LString(name)) {
		return file
	}
	return ""
}

// isModule reports whether one of package's searchers knows a name.
func isModule(L *lua.LState, library lua.LValue, name lua.LString) bool {
	// This answers for most names, without compiling the file as a searcher would.
	if file := luacall.First(L, L.GetField(library, "searchpath"), name, L.GetField(library, "path")); file != lua.LNil {
		return true
	}
	searchers, ok := L.GetField(library, "loaders").(*lua.LTable)
	for i := 1; ok && i <= searchers.Len(); i++ {
		if loader := luacall.First(L, searchers.RawGetInt(i), name); loader.Type() == lua.LTFunction {
			return true
		}
	}
	return false
}

// complete returns the file that a path stands for, which may lack its
// extension or name a package's folder. It returns "" if there is none.
func complete(path string) string {
	var candidates []string
	if slices.Contains(extensions, filepath.Ext(path)) {
		candidates = append(candidates, path)
	}
	for _, extension := range extensions {
		candidates = append(candidates, path+extension)
	}
	for _, file := range append(candidates, filepath.Join(path, "init.lua")) {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}

// load runs or reads a file, and returns what it gives to the script.
func load(L *lua.LState, file string) int {
	// Code in the file may change the current folder, and then ask for its neighbours.
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	switch filepath.Ext(file) {
	case ".th", ".net":
		return luacall.Forward(L, luacall.Member(L, "torch", "load"), lua.LString(file))
	case ".json":
		stream, reason := luacall.Pair(L, luacall.Member(L, "io", "open"), lua.LString(file), lua.LString("rb"))
		if stream == lua.LNil {
			host.Raise(L, fmt.Errorf("cannot open %s", reason))
		}
		text := luacall.First(L, L.GetField(stream, "read"), stream, lua.LString("*a"))
		luacall.First(L, L.GetField(stream, "close"), stream)
		return luacall.Forward(L, luacall.Member(L, "cjson", "decode"), text)
	}
	return luacall.Forward(L, L.GetGlobal("dofile"), lua.LString(file))
}
