package repl

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm/machine"
)

func (s *session) newWho() *machine.Function {
	help := machine.Help{Name: "who", Forms: []string{"who()"}, Doc: "Lists your variables and their sizes."}
	return machine.Builtin{Call: s.who, Help: help}.Function()
}

func (s *session) who(L *machine.Thread) int {
	variables := s.variables(L)
	loaded := names.Field(L.Runtime().Globals().GetString("package"), "loaded")
	maps.DeleteFunc(variables, func(name string, value machine.Value) bool {
		// What was there at the start may be the work of a script, so only
		// the built-in things among it are left out.
		fn := value.Function()
		builtIn := s.inherited.Get(name).Is(value) && (fn != nil && fn.IsNative() || name == "arg" || name == "_VERSION")
		module := names.Field(loaded, name).Is(value) || names.Field(loaded, "pl."+name).Is(value)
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
