// Package syntax turns Lua source into a tree in which every name is resolved:
// to a local [Variable], an upvalue or a global. It reads LuaJIT's dialect.
//
// A variable that an inner function mentions is marked as captured, and each
// goto is joined to its label, so that the compiler needs only one pass.
package syntax

import (
	"errors"
	"fmt"
)

// The limits of a chunk.
const (
	maxNesting  = 200 // blocks, parentheses and right-associative operators
	maxUpvalues = 255 // of a function
)

// Form is the way in which a function was written. Dumps store these numbers.
type Form byte

// The forms of a function.
const (
	Plain  Form = iota
	Method      // with a colon, and so a parameter self
	Main        // a whole chunk
)

// Options are what parsing needs beside the source.
type Options struct {
	// File is the name in messages, and Line the number of the source's first line.
	File string
	Line int
	// Form says what the source is. For a function it starts at the parenthesis
	// before the parameters.
	Form Form
	// Outer are variables that enclose the source. They are its upvalues, in this order.
	Outer []string
	// GotoIsName lets that word be a name too, as in a LuaJIT without Lua 5.2's additions.
	GotoIsName bool
	Allow      Allowance
}

// ErrIncomplete marks a syntax error that more source might mend.
var ErrIncomplete = errors.New("incomplete source")

// Error is a syntax error, or a chunk past a limit.
type Error struct {
	File    string
	Line    int
	Message string
	// Cause is [ErrIncomplete], the error of an [Allowance], or nil.
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// Catch is deferred by a function whose callees report an [*Error] by panicking with it.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}

// Parse returns the function that source spells. The error is an [*Error].
func Parse(source string, options Options) (root *Function, err error) {
	defer Catch(&err)
	p := &parser{lexer: lexer{Options: &options, source: source, line: options.Line}}
	return p.root(), nil
}
