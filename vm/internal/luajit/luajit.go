// Package luajit translates the bytecode of LuaJIT 2.0 and 2.1 to Lua source.
//
// That bytecode is what Torch7 wrote for a function in a .t7 file. The
// translation goes through the ordinary compiler, so a dump can do nothing that
// a script cannot, whatever its bytes are.
//
// No attempt is made to recover the original text. Each register becomes a
// local, each instruction a statement and each jump a goto:
//
//	function(r0) local r1; r1 = rate; if r0 < r1 then goto L4 end; ...
//
// Three things need more than that.
//
//   - A register that a closure captures holds a cell, a table of one value.
//     Where LuaJIT closes the upvalue, the register takes a new cell. The
//     upvalues of the dumped function itself are ordinary variables.
//   - An instruction with an open count of results is nested in the one that
//     uses them, as in r0(r1, r2(...)).
//   - Statements are put in the order of their original lines and joined by
//     gotos, so that an error names the line that LuaJIT would name.
//
// The text names no global that the function did not, so it runs in any environment.
package luajit

import (
	"fmt"
	"strconv"
	"strings"
)

// Function is a dump as source text.
type Function struct {
	// Chunk is the name of the chunk that defined the function, such as
	// "@train.lua". It is empty if the dump was stripped.
	Chunk string
	// Line is the line of that chunk on which Source starts, from 1.
	Line int
	// Upvalues are the variables that are free in Source, in the dump's order,
	// which is also the order in which Source first names them.
	Upvalues []string
	// Source is one expression, from "function(" to "end".
	Source string
}

// IsDump reports whether a chunk starts as LuaJIT's bytecode does.
func IsDump(chunk string) bool { return strings.HasPrefix(chunk, signature) }

// Translate checks a dump and returns the function that it holds.
func Translate(dump string) (Function, error) {
	d, err := parse(dump)
	if err != nil {
		return Function{}, err
	}
	t := &translation{dump: d, taken: map[string]bool{}, names: map[string]string{}, room: 4<<20 + 64*len(dump)}
	t.noteGlobals(d.main)
	f := Function{Chunk: d.chunk, Line: max(d.main.firstLine, 1), Upvalues: t.nameUpvalues()}
	t.line = f.Line
	t.function(d.main, f.Upvalues, 0)
	if t.err != nil {
		return Function{}, t.err
	}
	f.Source = t.text.String()
	return f, nil
}

// translation is what the functions of one dump share.
type translation struct {
	*dump
	text  strings.Builder
	line  int               // the line that text has reached
	room  int               // the bytes that may still be made: a short dump can stand for endless text
	taken map[string]bool   // the names of globals and of the outermost upvalues
	names map[string]string // what name has answered
	err   error             // the first fault
}

func damaged(offset int, format string, args ...any) error {
	return fmt.Errorf("cannot load LuaJIT bytecode: at byte %d: %s", offset, fmt.Sprintf(format, args...))
}

// spend accounts for text that has been made, or is about to be, and reports
// whether to go on.
func (t *translation) spend(bytes int) bool {
	if t.room -= bytes; t.room < 0 && t.err == nil {
		t.err = damaged(0, "the function is too large for its dump")
	}
	return t.err == nil
}

func (t *translation) write(parts ...string) {
	for _, part := range parts {
		t.text.WriteString(part)
	}
}

// advance starts new lines until the text is on the given one.
func (t *translation) advance(line int) {
	if line > t.line && t.spend(line-t.line) {
		t.write(strings.Repeat("\n", line-t.line))
		t.line = line
	}
}

func (t *translation) noteGlobals(p *prototype) {
	for _, in := range p.code {
		if (in.op == opGGET || in.op == opGSET) && in.d < len(p.objects) {
			t.taken[p.objects[in.d].text] = true
		}
	}
	for _, object := range p.objects {
		if object.child != nil {
			t.noteGlobals(object.child)
		}
	}
}

// nameUpvalues keeps the names in the dump, where it has ones that can be used.
func (t *translation) nameUpvalues() []string {
	names := make([]string, len(t.main.captures))
	for i, name := range t.main.upvalueNames {
		if isName(name) && !t.taken[name] {
			names[i], t.taken[name] = name, true
		}
	}
	for i := range names {
		if names[i] == "" {
			names[i] = t.name("upvalue", i+1)
		}
	}
	return names
}

// name returns a name for a variable of the translation's own, which hides no
// variable of the function's.
func (t *translation) name(stem string, number int) string {
	wanted := stem + strconv.Itoa(number)
	name, known := t.names[wanted]
	if !known {
		for name = wanted; t.taken[name]; {
			name += "_"
		}
		t.names[wanted] = name
	}
	return name
}
