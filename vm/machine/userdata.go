package machine

import (
	"sync/atomic"
	"unsafe"
)

// Userdata is a Go value with a metatable.
type Userdata struct {
	Object any
	meta   *Table
	more   *userdataExtra
}

type userdataExtra struct {
	array Array
	env   *Table
	twin  any
}

// NewUserdata returns object as a userdata. meta may be nil.
func NewUserdata(object any, meta *Table) *Userdata { return &Userdata{Object: object, meta: meta} }

func (u *Userdata) extra() *userdataExtra {
	if u.more == nil {
		u.more = new(userdataExtra)
	}
	return u.more
}

// Metatable returns the userdata's metatable, or nil.
func (u *Userdata) Metatable() *Table { return u.meta }

// SetMetatable sets the userdata's metatable, or removes it.
func (u *Userdata) SetMetatable(meta *Table) { u.meta = meta }

func (u *Userdata) env() *Table {
	if u.more == nil {
		return nil
	}
	return u.more.env
}

// Twin returns what SetTwin gave, or nil.
func (u *Userdata) Twin() any {
	if u.more == nil {
		return nil
	}
	return u.more.twin
}

// SetTwin records what stands for the userdata in gopher-lua.
func (u *Userdata) SetTwin(twin any) { u.extra().twin = twin }

// Array is a run of floats, counted from 0, that the loop reads and writes itself.
// Whatever it cannot do goes to the metamethods.
type Array struct {
	// Length and Data are where the count of elements and their address are kept.
	// Another goroutine may change them, so long as the memory has room for that
	// many at every instant, and its address never returns to an earlier one.
	Length *atomic.Int64
	Data   *unsafe.Pointer
	// First is the element that has the index 0.
	First int
	// Bits is 32 or 64.
	Bits uint8
}

// SetArray lets the userdata be indexed as an array.
func (u *Userdata) SetArray(a Array) { u.extra().array = a }
