// Package compile turns Lua source into prototypes for gopher-lua's interpreter.
// Every chunk takes this path, since gopher-lua alone compiles ordinary programs
// wrongly: under it, a, b = b, a copies b.
//
//	source ─ lexer, parser ─▶ tree ─ rewriter ─▶ tree ─ lua.Compile ─▶ code ─ linker ─▶ prototype
//
// The parser reads LuaJIT's dialect and builds gopher-lua's tree. The rewriter
// replaces each shape that lua.Compile or the interpreter gets wrong by one
// that they get right. The linker fills in what a tree cannot say.
//
// # Positions
//
// Where a node has room for a line, it holds a byte offset. lua.Compile copies
// that to each instruction, which tells the linker which variables are in scope
// and where a function's text is. The linker then turns offsets into lines.
//
// # Late values
//
// A tree can hold only strings and numerals. Any other constant, such as a Go
// function, is written as a global whose offset lies beyond the source and
// indexes a list of late values. The linker makes that instruction load the value.
package compile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// The limits of a chunk. gopher-lua has one more: 200 registers in a function.
const (
	maxNesting   = 200   // blocks, parentheses and right-associative operators
	maxChain     = 5000  // operators, suffixes or elseifs in a row
	maxFunctions = 32768 // in a chunk
	maxBranches  = 25000 // in a function; each takes up to 5 of gopher-lua's 2^17 labels
	maxGlobals   = 20000 // and method names, in a function; gopher-lua finds each by a linear search
	maxUpvalues  = 180   // of a function
)

// Operators are the Go functions that stand in for instructions. They are
// constants of the prototypes, and so serve every VM.
type Operators struct {
	// Concat joins any number of values, as ".." does.
	Concat *lua.LFunction
	// Mod and Pow are "%" and "^".
	Mod, Pow *lua.LFunction
	// Length is "#".
	Length *lua.LFunction
	// Clear(t, k) is t[k] = nil.
	Clear *lua.LFunction
}

// Options are what a compilation needs beside the source.
type Options struct {
	// Name is the chunk's name as load takes it, such as "@main.lua".
	Name      string
	Operators *Operators
	// Stop, if set, is polled, and its error ends the compilation.
	Stop func() error

	// Outer are variables that enclose the chunk. Those that it uses become its upvalues.
	Outer []string
	// Keep, if set, is called after each top-level local statement, with a
	// closure whose upvalues are the new variables.
	Keep *lua.LFunction
}

// ErrIncomplete marks a syntax error that more source might mend.
var ErrIncomplete = errors.New("incomplete source")

// Error is a syntax error, or a chunk past a limit.
type Error struct {
	File    string
	Line    int
	Message string
	cause   error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Unwrap returns [ErrIncomplete], the error of Options.Stop, or nil.
func (e *Error) Unwrap() error { return e.cause }

// Chunk compiles source text. The error is an [*Error].
func Chunk(source string, options Options) (*lua.FunctionProto, error) {
	return newUnit(source, 1, options).compile(bytecode.Main)
}

// compile compiles the unit's source as a function of the given form. Every
// stage reports an error by panicking with it.
func (u *unit) compile(form bytecode.Form) (proto *lua.FunctionProto, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			proto, err = nil, cause
		default:
			panic(cause)
		}
	}()
	root := newParser(u).root(form)
	(&rewriter{unit: u}).root(root)

	// The root is wrapped in a function that declares the outer variables.
	outer := &ast.LocalAssignStmt{Names: append(renamed(u.Outer), guardName)}
	wrapper, err := lua.Compile([]ast.Stmt{outer, &ast.ReturnStmt{Exprs: []ast.Expr{root}}}, u.file)
	if failure, ok := errors.AsType[*lua.CompileError](err); ok {
		return nil, u.reword(failure)
	}
	proto = wrapper.FunctionPrototypes[0]
	u.link(proto)
	return proto, nil
}

var (
	mentionedLine = regexp.MustCompile(`line \d+`)
	outOfRoom     = regexp.MustCompile(`^(register overflow|too many local)`)
)

// reword turns the offsets in an error of lua.Compile into lines.
func (u *unit) reword(failure *lua.CompileError) *Error {
	e := u.errorAt(failure.Line, "%s", failure.Message)
	e.Message = mentionedLine.ReplaceAllStringFunc(e.Message, func(mention string) string {
		offset, _ := strconv.Atoi(mention[len("line "):])
		e.Line = u.line(offset)
		return "line " + strconv.Itoa(e.Line)
	})
	if outOfRoom.MatchString(e.Message) {
		e.Message = "function has more than 200 local variables and temporary values"
	}
	return e
}
