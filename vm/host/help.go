package host

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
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
	return Help{}, false
}
