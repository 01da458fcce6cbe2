package trepl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm/machine"
)

// extensions are those of the files that require can take by path, in the
// order in which it tries them.
var extensions = []string{".lua", ".th", ".net", ".json"}

// relativeRequire returns a require that also takes paths, and leaves every
// other name to standard.
func relativeRequire(standard machine.Value) machine.Native {
	return func(L *machine.Thread) int {
		if name, ok := L.Get(1).AsString(); ok && L.Runtime().Permit(machine.Files) == nil {
			if file := locate(L, name); file != "" {
				return load(L, file)
			}
		}
		// Running it in this frame keeps a second require out of tracebacks.
		if fn, ok := standard.AsFunction(); ok && fn.IsNative() {
			return fn.Builtin().Call(L)
		}
		return luacall.Forward(L, standard, L.Get(1))
	}
}

// locate returns the file that a name is the path of, or "" if the name is for
// the standard require.
func locate(L *machine.Thread, name string) string {
	if strings.HasPrefix(name, ".") {
		if script, isFile := strings.CutPrefix(companion.Source(L, 2), "@"); isFile {
			if file := complete(filepath.Join(filepath.Dir(script), name)); file != "" {
				return file
			}
		}
		// A tail call leaves no trace of the script that made it.
		return complete(name)
	}
	library := L.Field(L.Runtime().Loaded().Value(), "package")
	if library.Kind() != machine.TableKind {
		return ""
	}
	for _, field := range []string{"loaded", "preload"} {
		if known, ok := L.Field(library, field).AsTable(); ok && !known.GetString(name).IsNil() {
			return ""
		}
	}
	if file := complete(name); file != "" && !isModule(L, library, name) && !companion.IsRunning(L, file) {
		return file
	}
	return ""
}

// isModule reports whether one of package's searchers knows a name.
func isModule(L *machine.Thread, library machine.Value, name string) bool {
	// This answers for most names, without compiling the file as a searcher would.
	if file := L.CallFirst(L.Field(library, "searchpath"), machine.String(name), L.Field(library, "path")); !file.IsNil() {
		return true
	}
	searchers, ok := L.Field(library, "loaders").AsTable()
	for i := 1; ok && i <= searchers.Len(); i++ {
		if loader := L.CallFirst(searchers.GetInt(i), machine.String(name)); loader.Kind() == machine.FunctionKind {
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
func load(L *machine.Thread, file string) int {
	// Code in the file may change the current folder, and then ask for its neighbours.
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	switch filepath.Ext(file) {
	case ".th", ".net":
		return luacall.Forward(L, luacall.Member(L, "torch", "load"), machine.String(file))
	case ".json":
		stream, reason := luacall.Pair(L, luacall.Member(L, "io", "open"), machine.String(file), machine.String("rb"))
		if stream.IsNil() {
			L.Raise(fmt.Errorf("cannot open %s", reason))
		}
		text := L.CallFirst(L.Field(stream, "read"), stream, machine.String("*a"))
		L.CallFirst(L.Field(stream, "close"), stream)
		return luacall.Forward(L, luacall.Member(L, "cjson", "decode"), text)
	}
	return luacall.Forward(L, L.Global("dofile"), machine.String(file))
}
