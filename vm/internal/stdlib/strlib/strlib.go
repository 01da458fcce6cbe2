// Package strlib is Lua's string library. Strings are bytes: no function here
// knows of UTF-8 or of a locale.
package strlib

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// Open returns the string table, and makes its functions the methods of every
// string.
func Open(L *lua.LState) *lua.LTable {
	p := &patterns{runtime: host.Of(L)}
	library := args.Library(L, "string", []args.Func{
		{Name: "byte", Forms: "s [, i [, j]]", Fn: stringByte, Doc: "Returns the codes of the bytes s[i] to s[j]."},
		{Name: "char", Forms: "...", Fn: stringChar, Doc: "Returns the string of the bytes with the given codes."},
		{Name: "dump", Forms: "f", Fn: stringDump, Doc: "Returns a Lua function as a string for load, without the values of its upvalues."},
		{Name: "find", Forms: "s, pattern [, init [, plain]]", Fn: p.find, Doc: "Returns where the first match of pattern starts and ends, and its captures."},
		{Name: "format", Forms: "format, ...", Fn: stringFormat, Doc: "Formats its arguments as C's printf does."},
		{Name: "gmatch", Forms: "s, pattern", Fn: p.gmatch, Doc: "Returns an iterator over the captures of each match of pattern."},
		{Name: "gsub", Forms: "s, pattern, replacement [, n]", Fn: p.gsub, Doc: "Replaces the first n matches by way of a string, table or function, and counts them."},
		{Name: "len", Forms: "s", Fn: stringLen, Doc: "Returns the number of bytes in s."},
		{Name: "lower", Forms: "s", Fn: stringLower, Doc: "Returns s with its ASCII letters in lower case."},
		{Name: "match", Forms: "s, pattern [, init]", Fn: p.match, Doc: "Returns the captures of the first match of pattern, or nil."},
		{Name: "rep", Forms: "s, n [, separator]", Fn: stringRep, Doc: "Returns n copies of s, joined by separator."},
		{Name: "reverse", Forms: "s", Fn: stringReverse, Doc: "Returns the bytes of s in reverse order."},
		{Name: "sub", Forms: "s, i [, j]", Fn: stringSub, Doc: "Returns the bytes from i to j, where negative positions count from the end."},
		{Name: "upper", Forms: "s", Fn: stringUpper, Doc: "Returns s with its ASCII letters in upper case."},
	})

	metatable, ok := L.GetMetatable(lua.LString("")).(*lua.LTable)
	if !ok {
		metatable = L.CreateTable(0, 1)
		L.SetMetatable(lua.LString(""), metatable)
	}
	metatable.RawSetString("__index", library)
	return library
}

// offset turns a script's position, which may count from the end, into the
// number of bytes before it.
func offset(s string, position int) int {
	if position < 0 {
		return len(s) + position
	}
	return position - 1
}

// slice returns the bytes of s between two of a script's positions.
func slice(s string, first, last int) string {
	start, end := max(offset(s, first), 0), min(offset(s, last)+1, len(s))
	if start >= end {
		return ""
	}
	return s[start:end]
}

func stringLen(L *lua.LState) int {
	return args.Return(L, lua.LNumber(len(args.String(L, 1))))
}

func stringSub(L *lua.LState) int {
	return args.Return(L, lua.LString(slice(args.String(L, 1), args.Int(L, 2), args.OptInt(L, 3, -1))))
}

// maxBytes is the most results that string.byte returns.
const maxBytes = 1_000_000

func stringByte(L *lua.LState) int {
	s, first := args.String(L, 1), args.OptInt(L, 2, 1)
	s = slice(s, first, args.OptInt(L, 3, first))
	if len(s) > maxBytes {
		args.Errorf(L, "string slice too long")
	}
	for i := range len(s) {
		L.Push(lua.LNumber(s[i]))
	}
	return len(s)
}

func stringChar(L *lua.LState) int {
	text := make([]byte, L.GetTop())
	for i := range text {
		code := args.Int(L, i+1)
		if code < 0 || code > 255 {
			args.Error(L, i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return args.Return(L, lua.LString(text))
}

// piece is how many bytes a function handles between polls for cancellation.
const piece = 1 << 16

func stringRep(L *lua.LState) int {
	s, n, separator := args.String(L, 1), args.Int(L, 2), args.OptString(L, 3, "")
	unit := len(s) + len(separator)
	if n <= 0 || unit == 0 {
		return args.Return(L, lua.LString(""))
	}
	if n > args.MaxInt/unit {
		args.Errorf(L, "not enough memory: %d copies of %d bytes", n, unit)
	}
	size := n*unit - len(separator)
	b := args.Builder{L: L}
	b.Grow(size)
	b.Add(s)
	if n > 1 {
		b.Add(separator)
	}
	// The copies so far are the source of the next ones, until they make a
	// piece, which then stays in the cache.
	for source := ""; b.Len() < size; {
		if len(source) < piece {
			source = b.String()
		} else {
			args.Check(L, host.Of(L).Interrupted())
		}
		b.Add(source[:min(len(source), size-b.Len())])
	}
	return b.Return()
}

func stringLower(L *lua.LState) int { return flipCase(L, 'A') }
func stringUpper(L *lua.LState) int { return flipCase(L, 'a') }

// flipCase changes the case of the 26 letters from first on.
func flipCase(L *lua.LState, first byte) int {
	return rewrite(L, func(dst []byte, s string, done int) {
		for i := range dst {
			if dst[i] = s[done+i]; dst[i]-first < 26 {
				dst[i] ^= 'a' - 'A'
			}
		}
	})
}

func stringReverse(L *lua.LState) int {
	return rewrite(L, func(dst []byte, s string, done int) {
		copy(dst, s[len(s)-done-len(dst):])
		slices.Reverse(dst)
	})
}

// rewrite returns a string as long as the first argument, s. It has fill write
// each piece, given how many bytes are done.
func rewrite(L *lua.LState, fill func(dst []byte, s string, done int)) int {
	s := args.String(L, 1)
	b := args.Builder{L: L}
	b.Grow(len(s))
	room := make([]byte, min(len(s), piece))
	for b.Len() < len(s) {
		if b.Len() > 0 {
			args.Check(L, host.Of(L).Interrupted())
		}
		dst := room[:min(len(room), len(s)-b.Len())]
		fill(dst, s, b.Len())
		b.AddBytes(dst)
	}
	return b.Return()
}

func stringDump(L *lua.LState) int {
	dump, err := host.Dump(args.Function(L, 1))
	args.Check(L, err)
	return args.Return(L, lua.LString(dump))
}
