// Package strlib is Lua's string library. Strings are bytes: no function here
// knows of UTF-8 or of a locale.
package strlib

import (
	"slices"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

// Open returns the string table, and makes its functions the methods of every
// string.
func Open(L *machine.Thread) *machine.Table {
	p := &patterns{runtime: L.Runtime()}
	library := args.Library("string", []args.Func{
		{Name: "byte", Forms: "s [, i [, j]]", Fn: stringByte, Quick: quickByte, Doc: "Returns the codes of the bytes s[i] to s[j]."},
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

	metatable := machine.NewTable(0, 1)
	L.SetMetatable(machine.String(""), metatable)
	L.Runtime().Protect(metatable)
	metatable.SetString("__index", library.Value())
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

// span returns the offsets of the bytes of s between two of a script's positions.
func span(s string, first, last int) (start, end int) {
	if start, end = max(offset(s, first), 0), min(offset(s, last)+1, len(s)); start >= end {
		return 0, 0
	}
	return start, end
}

func stringLen(L *machine.Thread) int {
	return L.Return(machine.Int(len(L.CheckString(1))))
}

func stringSub(L *machine.Thread) int {
	s := L.CheckString(1)
	start, end := span(s, L.CheckInt(2), L.OptInt(3, -1))
	return L.Return(machine.Piece(s, start, end))
}

// maxBytes is the most results that string.byte returns.
const maxBytes = 1_000_000

func stringByte(L *machine.Thread) int {
	s, first := L.CheckString(1), L.OptInt(2, 1)
	start, end := span(s, first, L.OptInt(3, first))
	if s = s[start:end]; len(s) > maxBytes {
		L.Errorf("string slice too long")
	}
	for i := range len(s) {
		L.Push(machine.Number(float64(s[i])))
	}
	return len(s)
}

func quickByte(s, position machine.Value) (machine.Value, bool) {
	text, _ := s.AsString()
	if i := position.Float(); i >= 1 && i <= float64(len(text)) {
		return machine.Int(int(text[int(i)-1])), true
	}
	return machine.Nil, false
}

func stringChar(L *machine.Thread) int {
	if code, ok := L.Get(1).AsNumber(); ok && L.Top() == 1 && code >= 0 && code < 256 {
		return L.Return(machine.Byte(byte(code)))
	}
	text := make([]byte, L.Top())
	for i := range text {
		code := L.CheckInt(i + 1)
		if code < 0 || code > 255 {
			L.ArgError(i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return L.Return(machine.String(string(text)))
}

// piece is how many bytes a function handles between polls for cancellation.
const piece = 1 << 16

func stringRep(L *machine.Thread) int {
	s, n, separator := L.CheckString(1), L.CheckInt(2), L.OptString(3, "")
	unit := len(s) + len(separator)
	if n <= 0 || unit == 0 {
		return L.Return(machine.String(""))
	}
	if n > machine.MaxInt/unit {
		L.Errorf("not enough memory: %d copies of %d bytes", n, unit)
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
			L.Check(L.Runtime().Interrupted())
		}
		b.Add(source[:min(len(source), size-b.Len())])
	}
	return b.Return()
}

func stringLower(L *machine.Thread) int { return flipCase(L, 'A') }
func stringUpper(L *machine.Thread) int { return flipCase(L, 'a') }

// flipCase changes the case of the 26 letters from first on.
func flipCase(L *machine.Thread, first byte) int {
	return rewrite(L, func(dst []byte, s string, done int) {
		for i := range dst {
			if dst[i] = s[done+i]; dst[i]-first < 26 {
				dst[i] ^= 'a' - 'A'
			}
		}
	})
}

func stringReverse(L *machine.Thread) int {
	return rewrite(L, func(dst []byte, s string, done int) {
		copy(dst, s[len(s)-done-len(dst):])
		slices.Reverse(dst)
	})
}

// rewrite returns a string as long as the first argument, s. It has fill write
// each piece, given how many bytes are done.
func rewrite(L *machine.Thread, fill func(dst []byte, s string, done int)) int {
	s := L.CheckString(1)
	b := args.Builder{L: L}
	b.Grow(len(s))
	room := make([]byte, min(len(s), piece))
	for b.Len() < len(s) {
		if b.Len() > 0 {
			L.Check(L.Runtime().Interrupted())
		}
		dst := room[:min(len(room), len(s)-b.Len())]
		fill(dst, s, b.Len())
		b.AddBytes(dst)
	}
	return b.Return()
}

func stringDump(L *machine.Thread) int {
	dump, err := L.CheckFunction(1).Dump()
	L.Check(err)
	return L.Return(machine.String(string(dump)))
}
