package repl

import (
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/repl/internal/show"
)

func (s *session) newWho(L *lua.LState) *lua.LFunction {
	fn := L.NewFunction(s.who)
	s.runtime.Describe(fn, described{Name: "who", Forms: []string{"who()"}, Doc: "Lists your variables and their sizes."})
	return fn
}

func (s *session) who(L *lua.LState) int {
	variables := s.variables(L)
	loaded := names.Field(L.G.Global.RawGetString("package"), "loaded")
	maps.DeleteFunc(variables, func(name string, value lua.LValue) bool {
		// What was there at the start may be the work of a script, so only
		// the built-in things among it are left out.
		fn, _ := value.(*lua.LFunction)
		builtIn := s.inherited[name] == value && (fn != nil && fn.IsG || name == "arg" || name == "_VERSION")
		module := names.Field(loaded, name) == value || names.Field(loaded, "pl."+name) == value
		return builtIn || module || name == "_"
	})
	if len(variables) == 0 {
		s.say("You have no variables yet.")
	}
	width := 0
	for name := range variables {
		width = max(width, len(name))
	}
	printer := s.printer(L)
	printer.Limits.Bytes = 40
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		line := fmt.Sprintf("%-*s  %s", width, name, printer.Brief(variables[name]))
		if size, ok := printer.Footprint(variables[name]); ok {
			line += show.Aside.Paint(s.colour, " ("+size+")")
		}
		s.say(line)
	}
	return 0
}
