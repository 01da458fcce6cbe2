package machine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wicklua/wick/vm/internal/syntax"
)

// Help is what the prompt shows about a function.
type Help struct {
	// Name is the qualified name, such as "string.rep".
	Name string
	// Forms are the ways to call it, such as "string.rep(s, n [, sep])".
	Forms []string
	// Doc says what it does.
	Doc string
}

// A Describer composes help when somebody asks for it.
type Describer interface{ Help() Help }

// Help returns a built-in's help or, for a function written in Lua, its
// parameters and the "---" comment above it.
func (f *Function) Help() (Help, bool) {
	if f.IsNative() {
		if f.builtin.Help == nil {
			return Help{}, false
		}
		return f.builtin.Help.Help(), true
	}
	proto := f.Proto()
	if proto.Form == syntax.Main {
		return Help{}, false
	}
	var parameters []string
	for _, local := range proto.Locals[:proto.Params] {
		parameters = append(parameters, local.Name)
	}
	if proto.Form == syntax.Method {
		parameters = parameters[1:]
	}
	if proto.IsVararg {
		parameters = append(parameters, "...")
	}
	lines := strings.Split(proto.Chunk.Source[:proto.Offset], "\n")
	help := Help{Name: "function", Doc: commentAtEnd(lines[:len(lines)-1])}
	if match := definition.FindStringSubmatch(lines[len(lines)-1]); match != nil {
		help.Name = match[1] + match[2]
	}
	help.Forms = []string{help.Name + "(" + strings.Join(parameters, ", ") + ")"}
	return help, true
}

// definition finds the name in "function a.b" or "a.b = function".
var definition = regexp.MustCompile(`function\s+([\w.:]+)\s*$|([\w.]+)\s*=\s*function\s*$`)

// commentAtEnd returns the text of the last lines, if they are a comment that starts with "---".
func commentAtEnd(lines []string) (doc string) {
	var text []string
	for _, line := range slices.Backward(lines) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "--") {
			break
		}
		text = slices.Insert(text, 0, strings.TrimSpace(strings.TrimLeft(line, "-")))
		if strings.HasPrefix(line, "---") {
			doc = strings.TrimSpace(strings.Join(text, "\n"))
		}
	}
	return doc
}

// Help returns h, so that help which is written out is a [Describer].
func (h Help) Help() Help { return h }
