package repl

import (
	"maps"
	"regexp"

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/vm/machine"
)

var missingName = regexp.MustCompile(`attempt to [a-z ]+ (global|field|method) '(\w+)' \(a nil value\)`)

// suggest returns the name that a failed input probably meant, or "".
func (s *session) suggest(L *machine.Thread, source, message string) string {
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
		if object := s.resolve(L, use[1]); !object.IsNil() {
			return names.Nearest(word, maps.Keys(names.Members(L, object)))
		}
	}
	if role == "field" {
		return ""
	}
	// The object was the result of a call and is gone, so try every class.
	methods := names.Members(L, machine.String(""))
	for _, class := range fields(L.Runtime().Registry().Value()) {
		if !names.Field(class, "__typename").IsNil() {
			maps.Copy(methods, names.Members(L, class))
		}
	}
	return names.Nearest(word, maps.Keys(methods))
}
