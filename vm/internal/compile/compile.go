// Package compile turns Lua source into instructions for package machine.
//
//	source ─ syntax ─▶ tree ─ compile ─▶ Proto ─ machine ─▶ a routine for each VM
//
// # The machine
//
// A call has a window of registers on its thread's stack. The function itself
// lies just below the window, the parameters come first in it, then the locals
// in scope, and then temporary values:
//
//	… │ varargs │ function │ parameters │ locals │ temporaries │ …
//	                       ↑ register 0
//
// To call, a function puts the callee and its arguments in consecutive
// temporaries. The callee's window starts at the first argument, and its results
// take the callee's place. A call or "..." that gives any number of values leaves
// the end of them in the thread's top, for the next instruction.
//
// A local that an inner function mentions is captured. Its register holds a
// cell, made afresh each time its declaration runs, and a closure's upvalues
// are such cells. So no upvalue is ever open, and nothing has to be closed by
// break, goto, return or an error.
//
// Every way to repeat is a call or one of the instructions Loop, ForLoop,
// ForLoopUp, Iterate and IterateCheck. Those count a step, which is how the machine
// comes to look for cancellation.
//
// Beside its code, a [Proto] has the line of each instruction, the range of each
// local, and the names of the operands that an error might blame. It also keeps
// its source, which is all that a dump holds.
package compile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wicklua/wick/vm/internal/syntax"
)

// Proto is a compiled function. It is immutable, so any number of VMs share it.
type Proto struct {
	Code      []Instruction
	Constants []syntax.Literal
	Protos    []*Proto
	Upvalues  []Upvalue
	Params    int
	IsVararg  bool
	Registers int

	Chunk *Chunk
	Form  syntax.Form
	// Source is the function's text, which starts at Offset in the chunk's.
	Source string
	Offset int
	// Line is 0 for a main chunk.
	Line, LastLine int
	// bytecode is the dump of LuaJIT's that the function was translated from, if it was.
	bytecode string

	Locals   []Local   // in the order of their declaration
	operands []operand // in the order of their instructions
}

// Chunk is the text that some functions were compiled from.
type Chunk struct {
	// Name is as load was given it, such as "@main.lua", and File as messages show it.
	Name, File string
	Source     string
	// Embedded says that the chunk is part of one of wick's own modules.
	Embedded bool

	firstLine int // not 1 in the dump of a function
}

var lineBreak = regexp.MustCompile(`\r\n|\n\r|\n|\r`)

// Lines returns the lines of the source, and the number of the first.
func (c *Chunk) Lines() (lines []string, first int) {
	lines = lineBreak.Split(strings.TrimPrefix(c.Source, "\ufeff"), -1)
	if last := len(lines) - 1; last > 0 && lines[last] == "" {
		lines = lines[:last]
	}
	return lines, c.firstLine
}

// Upvalue says where a new closure gets a cell: from a register of the function
// that makes it, or else from that function's own upvalues.
type Upvalue struct {
	Name       string
	InRegister bool
	Index      int
}

// Local is a variable, which is in scope for the instructions from From up to To.
type Local struct {
	Name     string
	Register int
	Captured bool
	From, To int
}

// Name is how the source spells a value. Kind is "local", "upvalue", "global",
// "field", "method" or "metamethod", or empty for a value that has no name.
type Name struct{ Kind, Name string }

type operand struct {
	pc, register int32
	Name
}

// Operand returns the name of the value that an instruction reads from a register.
func (p *Proto) Operand(pc, register int) Name {
	first, _ := slices.BinarySearchFunc(p.operands, pc, func(o operand, pc int) int { return int(o.pc) - pc })
	for _, o := range p.operands[first:] {
		if int(o.pc) != pc {
			break
		}
		if int(o.register) == register {
			return o.Name
		}
	}
	return Name{}
}

// Options are what a compilation needs beside the source.
type Options struct {
	// Name is the chunk's name as load takes it.
	Name string
	// Outer are variables that enclose the chunk. They are its upvalues, in this order.
	Outer []string
	// KeepLocals has each top-level declaration followed by [Keep].
	KeepLocals bool
	// Embedded marks the [Chunk].
	Embedded bool
	Allow    syntax.Allowance

	gotoIsName bool
}

// Source compiles a chunk. The error is a [*syntax.Error].
func Source(source string, options Options) (*Proto, error) {
	return build(source, syntax.Main, 1, options)
}

func build(source string, form syntax.Form, line int, options Options) (proto *Proto, err error) {
	chunk := &Chunk{Name: options.Name, File: shortName(options.Name), Source: source, Embedded: options.Embedded, firstLine: line}
	tree, err := syntax.Parse(source, syntax.Options{
		File: chunk.File, Line: line, Form: form, Outer: options.Outer, GotoIsName: options.gotoIsName, Allow: options.Allow,
	})
	if err != nil {
		return nil, err
	}
	defer syntax.Catch(&err)
	return (&unit{Options: options, chunk: chunk}).function(tree, nil), nil
}

// shortName returns a chunk's name as messages show it.
func shortName(chunk string) string {
	if strings.HasPrefix(chunk, "=") || strings.HasPrefix(chunk, "@") {
		return chunk[1:]
	}
	const room = 45
	shown := chunk[:min(len(chunk), room)]
	if end := strings.IndexFunc(shown, func(c rune) bool { return c < ' ' }); end >= 0 {
		shown = shown[:end]
	}
	if len(shown) < len(chunk) {
		shown += "..."
	}
	return `[string "` + shown + `"]`
}
