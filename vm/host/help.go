package host

import (
	"regexp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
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

type described struct {
	fn *lua.LFunction
	by Describer
}

// manual holds the help of one VM. Most VMs never look anything up, so it is
// only a list.
type manual struct{ entries []described }

func (r *Runtime) manual() *manual {
	return Local(r, func() *manual { return &manual{entries: make([]described, 0, 256)} })
}

// Describe gives a function its help, and keeps it alive as long as the VM.
func (r *Runtime) Describe(fn *lua.LFunction, d Describer) {
	m := r.manual()
	m.entries = append(m.entries, described{fn, d})
}

// Help returns the help that Describe gave to fn. For any other function
// written in Lua, it returns the parameters and the "---" comment above it.
func (r *Runtime) Help(fn *lua.LFunction) (Help, bool) {
	for _, entry := range slices.Backward(r.manual().entries) {
		if entry.fn == fn {
			return entry.by.Help(), true
		}
	}
	return luaHelp(fn)
}

// luaHelp reads a function's help from its source.
func luaHelp(fn *lua.LFunction) (Help, bool) {
	if fn.IsG {
		return Help{}, false
	}
	origin := bytecode.OriginOf(fn.Proto)
	if origin == nil || origin.Form == bytecode.Main {
		return Help{}, false
	}
	var parameters []string
	for _, local := range fn.Proto.DbgLocals[:fn.Proto.NumParameters] {
		parameters = append(parameters, local.Name)
	}
	if origin.Form == bytecode.Method {
		parameters = parameters[1:]
	}
	if fn.Proto.IsVarArg != 0 {
		parameters = append(parameters, "...")
	}
	lines := strings.Split(origin.Source[:origin.Start], "\n")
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
