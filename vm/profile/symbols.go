package profile

import (
	"cmp"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// symbols names what the samples meet. Two loads of one file share their functions.
type symbols struct {
	protos    map[*machine.Proto]string
	builtins  map[*machine.Builtin]string
	sources   map[string]source // by the chunk's text
	functions map[Function]*Function
	locations map[locationKey]*location
}

type source struct {
	lines []string
	first int
}

type locationKey struct {
	function Function
	line     int
}

type location struct {
	Location
	id uint64
}

func newSymbols() symbols {
	return symbols{
		protos: map[*machine.Proto]string{}, builtins: map[*machine.Builtin]string{}, sources: map[string]source{},
		functions: map[Function]*Function{}, locations: map[locationKey]*location{},
	}
}

// locate returns where a call is. If name is not empty, it replaces the function's own.
func (s *symbols) locate(call machine.Call, name string) *location {
	if name == "" {
		name = s.name(call)
	}
	function, proto := Function{Name: name, BuiltIn: true}, call.Function.Proto()
	if proto != nil {
		function.File, function.Line, function.BuiltIn = proto.Chunk.File, proto.Line, proto.Chunk.Embedded
	}
	key := locationKey{function, call.Position().Line}
	found := s.locations[key]
	if found == nil {
		if s.functions[function] == nil {
			s.functions[function] = new(function)
		}
		found = &location{Location{s.functions[function], key.line, s.text(proto, key.line)}, uint64(len(s.locations))}
		s.locations[key] = found
	}
	return found
}

func (s *symbols) name(call machine.Call) string {
	if builtin := call.Function.Builtin(); builtin != nil {
		if _, known := s.builtins[builtin]; !known && builtin.Help != nil {
			s.builtins[builtin] = builtin.Help.Help().Name
		}
		return cmp.Or(s.builtins[builtin], builtin.Name, call.Name().Name, "built-in")
	}
	proto := call.Function.Proto()
	if s.protos[proto] == "" {
		switch help, ok := call.Function.Help(); {
		case !ok:
			s.protos[proto] = "main chunk"
		case help.Name == "function":
			s.protos[proto] = cmp.Or(call.Name().Name, help.Name)
		default:
			s.protos[proto] = help.Name
		}
	}
	return s.protos[proto]
}

func (s *symbols) text(proto *machine.Proto, line int) string {
	if proto == nil {
		return ""
	}
	text, known := s.sources[proto.Chunk.Source]
	if !known {
		text.lines, text.first = proto.Chunk.Lines()
		s.sources[proto.Chunk.Source] = text
	}
	if line -= text.first; line < 0 || line >= len(text.lines) {
		return ""
	}
	return strings.TrimSpace(text.lines[line])
}
