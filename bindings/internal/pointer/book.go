package pointer

import (
	"fmt"
	"sync"
	"unsafe"
	"weak"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// A Book lists the tensors and storages whose addresses scripts have taken, so
// that a number can lead back to a live object, and never to raw memory. A VM
// shares one with its threads, and with no other VM. It is safe for concurrent use.
//
// Being listed keeps nothing alive, as an address does not in C.
type Book struct {
	mu      sync.Mutex
	entries map[int]entry
	sweepAt int // the count of entries at which the dead are next dropped
}

type entry struct {
	tensor  weak.Pointer[tensor.Tensor]
	storage weak.Pointer[tensor.Storage]

	retained elem.Object // set while retains is not 0
	retains  int
}

func (e entry) object() elem.Object {
	if t := e.tensor.Value(); t != nil {
		return t
	}
	if s := e.storage.Value(); s != nil {
		return s
	}
	return nil
}

type shelf struct{ book *Book }

func shelfOf(r *machine.Runtime) *shelf {
	return machine.Local(r, func() *shelf { return &shelf{&Book{entries: map[int]entry{}}} })
}

// BookOf returns a VM's book.
func BookOf(r *machine.Runtime) *Book { return shelfOf(r).book }

// ShareWith makes b the book of a new thread's VM.
func (b *Book) ShareWith(r *machine.Runtime) { shelfOf(r).book = b }

// Note lists a tensor or a storage, and returns its address. For any other
// object it returns 0.
func (b *Book) Note(object elem.Object) int { return b.update(object, 0) }

// Retain keeps a tensor or a storage alive until [Book.Free] is called as often.
func (b *Book) Retain(object elem.Object) { b.update(object, 1) }

// Free undoes one Retain, if there is any to undo.
func (b *Book) Free(object elem.Object) { b.update(object, -1) }

// NoteData returns the address of an element, and lists its storage.
func (b *Book) NoteData(p *Pointer) int {
	b.Note(p.Storage)
	return p.Address()
}

func (b *Book) update(object elem.Object, retains int) (address int) {
	var fresh entry
	switch object := object.(type) {
	case *tensor.Tensor:
		address, fresh.tensor = int(uintptr(unsafe.Pointer(object))), weak.Make(object)
	case *tensor.Storage:
		address, fresh.storage = int(uintptr(unsafe.Pointer(object))), weak.Make(object)
	default:
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// An entry that retains its object cannot be that of an earlier one at this address.
	if fresh.retains = max(b.entries[address].retains+retains, 0); fresh.retains > 0 {
		fresh.retained = object
	}
	b.entries[address] = fresh
	if len(b.entries) > b.sweepAt {
		for at, e := range b.entries {
			if e.object() == nil {
				delete(b.entries, at)
			}
		}
		b.sweepAt = 2*len(b.entries) + 64
	}
	return address
}

// Object returns the tensor or the storage at an address.
func (b *Book) Object(address int) (elem.Object, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if object := b.entries[address].object(); object != nil {
		return object, nil
	}
	return nil, fmt.Errorf("%#x is not the address of a live tensor or storage", address)
}

// Data returns a pointer for the address of an element. Of storages that
// overlap there, it takes the one that goes on longest.
func (b *Book) Data(address int, element *Element) (*Pointer, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var best *Pointer
	for _, e := range b.entries {
		if s := e.storage.Value(); s != nil {
			p := Pointer{Storage: s, Element: element}
			p.Offset = address - p.Address()
			if p.Offset >= 0 && p.Remaining() > 0 && (best == nil || p.Remaining() > best.Remaining()) {
				best = new(p)
			}
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%#x is not an address inside a live storage; one that has grown has moved", address)
	}
	return best, nil
}
