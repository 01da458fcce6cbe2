package repl

import (
	"maps"
	"regexp"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/repl/internal/names"
)

var missingName = regexp.MustCompile(`attempt to [a-z ]+ (global|field|method) '(\w+)' \(a nil value\)`)

// suggest returns the name that a failed input probably meant, or "".
func (s *session) suggest(L *lua.LState, source, message string) string {
	match := missingName.FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	role, word := match[1], match[2]
	if role == "global" {
		return names.Nearest(word, maps.Keys(s.variables(L)))
	}
	use := regexp.MustCompile(`(?:^|[^\w.:])(` + chain + `|"")[.:]` + word + `\b`).FindStringSubmatch(scan(source).code)
	if use != nil {
		if object := s.resolve(L, use[1]); object != lua.LNil {
			return names.Nearest(word, maps.Keys(names.Members(L, object)))
		}
	}
	if role == "field" {
		return ""
	}
	// The object was the result of a call and is gone, so try every class.
	methods := names.Members(L, lua.LString(""))
	for _, class := range fields(L.G.Registry) {
		if names.Field(class, "__typename") != lua.LNil {
			maps.Copy(methods, names.Members(L, class))
		}
	}
	return names.Nearest(word, maps.Keys(methods))
}
