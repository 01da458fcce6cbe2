package all

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// preloaded are the modules that Torch7's scripts use without requiring them.
var preloaded = []string{"torch", "paths", "sys", "dok", "xlua"}

// penlightGlobals are the names that require 'pl' makes available.
var penlightGlobals = []string{
	"app", "array2d", "class", "compat", "comprehension", "config", "data", "Date", "dir", "file", "func",
	"input", "lapp", "lexer", "List", "luabalanced", "Map", "MultiMap", "operator", "OrderedMap", "path",
	"permute", "pretty", "seq", "Set", "sip", "stringio", "stringx", "tablex", "template", "test", "text",
	"types", "url", "utils", "xml",
}

// Preload gives a VM that has [Modules] the globals that Torch7's th command
// gave its scripts: torch, paths, sys, dok, xlua, import, a require that takes
// relative names and, if it is installed, Penlight's.
func Preload(ctx context.Context, m *vm.VM) error {
	return m.Machine().Do(ctx, func(L *machine.Thread) error {
		runtime := L.Runtime()
		L.Require("trepl")
		for _, name := range preloaded {
			L.SetGlobal(name, L.Require(name))
		}
		if runtime.Permit(machine.Files) == nil && hasPenlight(L) {
			deferPenlight(runtime)
		}
		return nil
	})
}

var nilGlobal = regexp.MustCompile(`global '(\w+)' \(a nil value\)`)

// Advice returns a line to print after a script's error, if there is a command
// that may mend it, or else "". Reading a missing global is no error in itself,
// so this is the first chance to say that th would have had it.
func Advice(err error) string {
	name := nilGlobal.FindStringSubmatch(err.Error())
	if name == nil || !slices.Contains(penlightGlobals, name[1]) {
		return ""
	}
	return "If " + name[1] + " is Penlight's, run: wick install penlight"
}

func hasPenlight(L *machine.Thread) bool {
	templates := L.Field(L.Global("package"), "path").Text()
	for template := range strings.SplitSeq(templates, ";") {
		if _, err := os.Stat(strings.ReplaceAll(template, "?", "pl/import_into")); err == nil {
			return true
		}
	}
	return false
}

// deferPenlight requires Penlight when one of its globals is first read, since
// compiling it takes longer than all the rest of start-up.
func deferPenlight(runtime *machine.Runtime) {
	globals, behaviour := runtime.Globals(), machine.NewTable(0, 1)
	spent := false
	runtime.Track(&spent)
	behaviour.SetString("__index", machine.NewFunction(func(L *machine.Thread) int {
		name := L.Get(2).Text()
		if spent || !slices.Contains(penlightGlobals, name) {
			return 0
		}
		spent = true
		L.Unconfined(func() { // Under th it was loaded before any function from a file.
			if globals.Metatable() == behaviour {
				globals.SetMetatable(nil)
			}
			L.Require("pl")
		})
		return L.Return(L.Field(globals.Value(), name))
	}).Value())
	globals.SetMetatable(behaviour)
}
