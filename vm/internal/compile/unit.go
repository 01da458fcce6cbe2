package compile

import (
	"fmt"
	"sort"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// unit is what the stages of one compilation share.
type unit struct {
	Options
	source string
	file   string // the name in messages

	firstLine  int
	lineStarts []int // the offsets of the lines after the first
	lastLookup int   // how many of them lay before the offset that was looked up last

	late      []late
	functions map[int]*function // by position
	work      int               // tokens and nodes so far
}

// late is a value that the linker puts in place of a global.
type late struct {
	offset int
	value  lua.LValue
}

// function is what the linker needs to know about one.
type function struct {
	tree    *ast.FunctionExpr
	form    bytecode.Form
	loops   bool
	hasGoto bool
}

func newUnit(source string, firstLine int, options Options) *unit {
	return &unit{
		Options: options, source: source, file: bytecode.ShortName(options.Name),
		firstLine: firstLine, functions: map[int]*function{},
	}
}

// postpone returns the position that stands for a late value at an offset.
func (u *unit) postpone(value lua.LValue, offset int) int {
	u.late = append(u.late, late{u.offset(offset), value})
	return len(u.source) + 1 + len(u.late)
}

// lateAt returns the late value that a position stands for, if it is such a position.
func (u *unit) lateAt(position int) (late, bool) {
	if i := position - len(u.source) - 2; i >= 0 && i < len(u.late) {
		return u.late[i], true
	}
	return late{}, false
}

// offset returns the place in the source of any position.
func (u *unit) offset(position int) int {
	if late, ok := u.lateAt(position); ok {
		return late.offset
	}
	return position
}

// line returns the line of any position.
func (u *unit) line(position int) int {
	offset, starts, i := u.offset(position), u.lineStarts, u.lastLookup
	if i > 0 && offset < starts[i-1] || i < len(starts) && offset >= starts[i] {
		u.lastLookup = sort.SearchInts(starts, offset+1)
	}
	return u.firstLine + u.lastLookup
}

func (u *unit) errorAt(position int, format string, a ...any) *Error {
	return &Error{File: u.file, Line: u.line(position), Message: fmt.Sprintf(format, a...)}
}

// limit fails if a function or chunk has too many of something.
func (u *unit) limit(position, count, limit int, what string) {
	if count > limit {
		panic(u.errorAt(position, "more than %d %s", limit, what))
	}
}

// tick counts a small piece of work, and now and then asks whether to go on.
func (u *unit) tick(position int) {
	if u.work++; u.work%(1<<14) != 0 || u.Stop == nil {
		return
	}
	if err := u.Stop(); err != nil {
		stopped := u.errorAt(position, "%v", err)
		stopped.cause = err
		panic(stopped)
	}
}

// span gives a node its first and last position.
func span[N ast.PositionHolder](node N, first, last int) N {
	node.SetLine(first)
	node.SetLastLine(last)
	return node
}

// at gives a node the positions of another.
func at[N ast.PositionHolder](node N, other ast.PositionHolder) N {
	return span(node, other.Line(), other.LastLine())
}
