package machine

import (
	"fmt"
	"math"
	"strings"
	"unsafe"
	"weak"

	"github.com/wicklua/wick/vm/internal/number"
)

// Value is any Lua value, in two words. The zero Value is the number 0, and not
// [Nil]. Compare values with [Value.Is].
//
// The first word is a float64, or else a tag in the space of NaNs:
//
//	0000…           to fff8…   a number; every NaN is the same one
//	fff9 ‖ length              a string, whose bytes the pointer points to
//	fffa ‖ hash                a key that was removed   ⎫ only inside
//	fffb ‖ address             a key that is held weakly ⎭ a table
//	ffff ffff ffff fff*        nil, a boolean, or the type of the pointer
//
// The second is a pointer that Go's collector sees. Memory safety rests on one
// rule: a tag that promises a pointer is only ever written together with it. So
// a float from outside enters only through [Number], which leaves no NaN a payload.
//
// A number's pointer means nothing. Arithmetic therefore writes one word, with
// no write barrier, and leaves the register's old pointer in place; [store] drops
// that on the way to the heap.
type Value struct {
	_ [0]func() // == would compare stale pointers, and strings by address
	u uint64
	p unsafe.Pointer
}

const (
	payload    = 1<<48 - 1
	tagString  = 0xfff9 << 48
	tagRemoved = 0xfffa << 48
	tagAddress = 0xfffb << 48
	theNaN     = 0x7ff8 << 48
)

const (
	tagNil = ^uint64(iota)
	tagFalse
	tagTrue
	tagTable    // *Table
	tagClosure  // *Function, written in Lua
	tagNative   // *Function, written in Go
	tagUserdata // *Userdata
	tagThread   // *Thread
	tagWide     // *wide
	tagCell     // *Cell, in the register of a captured local
	tagSpent    // an operand that ".." has used up
)

// The values that have no constructor.
var (
	Nil   = Value{u: tagNil}
	False = Value{u: tagFalse}
	True  = Value{u: tagTrue}
)

// Number returns f as a value.
func Number(f float64) Value {
	if f != f {
		return Value{u: theNaN}
	}
	return Value{u: math.Float64bits(f)}
}

// Int returns n as a number, which is exact up to 2^53. [Integer] is always exact.
func Int(n int) Value { return Value{u: math.Float64bits(float64(n))} }

// Bool returns b as a value.
func Bool(b bool) Value {
	if b {
		return Value{u: tagTrue}
	}
	return Value{u: tagFalse}
}

// String returns s as a value, without copying it.
func String(s string) Value {
	return Value{u: tagString | uint64(len(s)), p: unsafe.Pointer(unsafe.StringData(s))}
}

// Piece returns a part of a longer string as a value. A short part is copied, so
// that it does not keep the whole alive.
func Piece(whole string, from, to int) Value {
	switch length := to - from; {
	case length <= 0:
		return String("")
	case length == 1:
		return Byte(whole[from])
	case len(whole) > 2*length+32:
		return String(strings.Clone(whole[from:to]))
	}
	return String(whole[from:to])
}

// Byte returns the string of one byte, without allocating.
func Byte(b byte) Value { return String(everyByte[b:][:1]) }

var everyByte = func() string {
	var all [256]byte
	for i := range all {
		all[i] = byte(i)
	}
	return string(all[:])
}()

// object returns a pointer under its tag, or Nil for a nil one.
func object[T any](tag uint64, p *T) Value {
	if p == nil {
		return Value{u: tagNil}
	}
	return Value{u: tag, p: unsafe.Pointer(p)}
}

// Value returns the table as a value, or Nil if t is nil.
func (t *Table) Value() Value { return object(tagTable, t) }

// Value returns the userdata as a value, or Nil if u is nil.
func (u *Userdata) Value() Value { return object(tagUserdata, u) }

// Value returns the coroutine as a value.
func (t *Thread) Value() Value { return object(tagThread, t) }

// Value returns the function as a value, or Nil if f is nil.
func (f *Function) Value() Value {
	if f != nil && f.builtin != nil {
		return object(tagNative, f)
	}
	return object(tagClosure, f)
}

// These take the tag for granted.
func (v Value) float() float64      { return math.Float64frombits(v.u) }
func (v Value) text() string        { return unsafe.String((*byte)(v.p), int(v.u&payload)) }
func (v Value) table() *Table       { return (*Table)(v.p) }
func (v Value) function() *Function { return (*Function)(v.p) }
func (v Value) userdata() *Userdata { return (*Userdata)(v.p) }
func (v Value) cell() *Cell         { return (*Cell)(v.p) }
func (v Value) wide() *wide         { return (*wide)(v.p) }

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.u == tagNil }

// Truth reports whether v is anything but nil and false.
func (v Value) Truth() bool { return v.u < tagFalse }

// IsNumber reports whether v is a number that a float64 holds.
func (v Value) IsNumber() bool { return v.u < tagString }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.u>>48 == tagString>>48 }

// IsText reports whether v is a string or any number.
func (v Value) IsText() bool { return v.u < tagRemoved || v.u == tagWide }

// isObject reports whether v is a table, function, userdata or coroutine.
func (v Value) isObject() bool { return v.u-tagThread <= tagTable-tagThread }

// AsNumber returns the number that v is.
func (v Value) AsNumber() (float64, bool) {
	if v.u < tagString {
		return math.Float64frombits(v.u), true
	} else if v.u == tagWide {
		return (*wide)(v.p).small, (*wide)(v.p).isSmall
	}
	return 0, false
}

// AsString returns the string that v is.
func (v Value) AsString() (string, bool) {
	if !v.IsString() {
		return "", false
	}
	return v.text(), true
}

// AsBool returns the boolean that v is.
func (v Value) AsBool() (b, ok bool) { return v.u == tagTrue, v.u == tagTrue || v.u == tagFalse }

// AsTable returns the table that v is.
func (v Value) AsTable() (*Table, bool) { return v.Table(), v.u == tagTable }

// AsFunction returns the function that v is.
func (v Value) AsFunction() (*Function, bool) { return v.Function(), v.Function() != nil }

// AsUserdata returns the userdata that v is.
func (v Value) AsUserdata() (*Userdata, bool) { return v.Userdata(), v.u == tagUserdata }

// Float returns the number that v is, or 0.
func (v Value) Float() float64 {
	f, _ := v.AsNumber()
	return f
}

// Text returns a string or a number as ".." would take it, or "" for anything else.
func (v Value) Text() string {
	s, _ := v.ToText()
	return s
}

// Table returns the table that v is, or nil.
func (v Value) Table() *Table {
	if v.u != tagTable {
		return nil
	}
	return v.table()
}

// Function returns the function that v is, or nil.
func (v Value) Function() *Function {
	if v.u != tagClosure && v.u != tagNative {
		return nil
	}
	return v.function()
}

// Userdata returns the userdata that v is, or nil.
func (v Value) Userdata() *Userdata {
	if v.u != tagUserdata {
		return nil
	}
	return v.userdata()
}

// Thread returns the coroutine that v is, or nil.
func (v Value) Thread() *Thread {
	if v.u != tagThread {
		return nil
	}
	return (*Thread)(v.p)
}

// Object returns the Go value in a userdata, or nil for anything else.
func (v Value) Object() any {
	if v.u != tagUserdata {
		return nil
	}
	return v.userdata().Object
}

// ToNumber returns a number, or a string that spells one, as a float64. It rounds a wide integer.
func (v Value) ToNumber() (float64, bool) {
	switch {
	case v.IsNumber():
		return v.float(), true
	case v.IsString():
		return number.Parse(v.text())
	case v.u == tagWide:
		return v.wide().float(), true
	}
	return 0, false
}

// ToText returns a string or a number as a string.
func (v Value) ToText() (string, bool) {
	switch {
	case v.IsString():
		return v.text(), true
	case v.IsNumber():
		return number.Format(v.float()), true
	case v.u == tagWide && v.wide().isSmall:
		return number.Format(v.wide().small), true
	case v.u == tagWide:
		return v.wide().big().String(), true
	}
	return "", false
}

// index returns the int that v is, if it is a whole number.
func (v Value) index() (int, bool) {
	n := int(v.float()) // A tag is a NaN, and so equals nothing.
	return n, float64(n) == v.float()
}

// Is reports whether two values are equal without __eq, as rawequal does.
func (v Value) Is(w Value) bool {
	switch {
	case v.IsString():
		return v.u == w.u && v.text() == w.text()
	case v.u == tagWide || w.u == tagWide:
		order, comparable := compareNumbers(v, w)
		return comparable && order == 0
	case v.IsNumber():
		return v.float() == w.float()
	}
	return v.u == w.u && (v.p == w.p || !v.isObject())
}

// identical is a quick test that implies Is, for anything but a NaN.
func (v Value) identical(w Value) bool { return v.u == w.u && v.p == w.p }

// Address returns what identifies an object or a string while it lives, or 0.
func (v Value) Address() uintptr {
	if !v.isObject() && !v.IsString() {
		return 0
	}
	return uintptr(v.p)
}

// Comparable returns v in a form for Go's ==, and so for the key of a map.
func (v Value) Comparable() any {
	switch v = v.Plain(); {
	case v.IsString():
		return v.text()
	case v.IsNumber():
		return v.float()
	case v.u == tagWide:
		return *v.wide()
	case v.isObject():
		return v.p
	}
	return v.u
}

// store writes a value to the heap, where a number must not keep a register's old pointer alive.
func store(to *Value, v Value) {
	if to.u = v.u; v.IsNumber() {
		v.p = nil
	}
	if to.p != v.p {
		to.p = v.p
	}
}

// reference is a value that does not keep its object alive.
type reference struct {
	strong Value // only the tag, if the object is held weakly
	weak   weak.Pointer[byte]
}

func refer(v Value, weakly bool) (r reference) {
	if store(&r.strong, v); weakly && v.isObject() {
		r.strong.p, r.weak = nil, weak.Make((*byte)(v.p))
	}
	return r
}

// value returns Nil once the object has been collected.
func (r reference) value() Value {
	if r.strong.isObject() && r.strong.p == nil {
		return object(r.strong.u, r.weak.Value())
	}
	return r.strong
}

// Kind is the type of a value.
type Kind uint8

// The kinds. Lua calls both NumberKind and WideKind "number".
const (
	NilKind Kind = iota
	BoolKind
	NumberKind
	WideKind
	StringKind
	TableKind
	FunctionKind
	UserdataKind
	ThreadKind
	kinds
)

var (
	kindNames = [kinds]string{"nil", "boolean", "number", "number", "string", "table", "function", "userdata", "thread"}
	tagKinds  = [16]Kind{NilKind, BoolKind, BoolKind, TableKind, FunctionKind, FunctionKind, UserdataKind, ThreadKind, WideKind}
)

// String returns the name that Lua's type gives.
func (k Kind) String() string { return kindNames[k] }

// Kind returns the type of v.
func (v Value) Kind() Kind {
	switch {
	case v.IsNumber():
		return NumberKind
	case v.IsString():
		return StringKind
	case v.u == tagWide && (*wide)(v.p).isSmall:
		return NumberKind
	}
	return tagKinds[^v.u%16]
}

// String returns v as tostring does without __tostring.
func (v Value) String() string {
	switch v.u {
	case tagNil:
		return "nil"
	case tagFalse:
		return "false"
	case tagTrue:
		return "true"
	case tagNative:
		return fmt.Sprintf("function: builtin: %p", v.p) // By this word, Penlight knows LuaJIT's os.execute.
	}
	if s, ok := v.ToText(); ok {
		return s
	}
	return fmt.Sprintf("%s: %p", v.Kind(), v.p)
}
