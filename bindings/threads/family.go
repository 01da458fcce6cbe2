package threads

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
)

// A family is what a VM and all its workers have in common. It is safe for
// concurrent use.
type family struct {
	// parcels holds what threads.sharedserialize saved, under a weak pointer to
	// the storage that stands for it.
	parcels sync.Map

	ids     atomic.Int64 // how many have been given out
	workers atomic.Int64 // in all crews that are not closed
	unbuilt atomic.Int64 // those of them that have yet to make their VMs

	mu   sync.Mutex // also guards every listing
	byID map[int]public
}

// firstID is too large to be taken for the size of a queue.
const firstID = 1 << 30

// public is an object that other threads can find by its id.
type public interface {
	elem.Object
	listed() *listing
}

// A listing is the id of an object, and how long it stays valid.
type listing struct {
	id       int // 0 until a script asks
	retained int // calls of free to come, besides the first
}

func (l *listing) listed() *listing { return l }

func (f *family) newID() int { return firstID + int(f.ids.Add(1)) }

func (f *family) id(object public) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	l := object.listed()
	if l.id == 0 {
		if f.byID == nil {
			f.byID = map[int]public{}
		}
		l.id = f.newID()
		f.byID[l.id] = object
	}
	return l.id
}

func (f *family) retain(object public) {
	f.mu.Lock()
	defer f.mu.Unlock()
	object.listed().retained++
}

// free ends an id. The object itself lasts while anything refers to it.
func (f *family) free(object public) {
	f.mu.Lock()
	defer f.mu.Unlock()
	l := object.listed()
	if l.retained--; l.retained < 0 {
		delete(f.byID, l.id)
		*l = listing{}
	}
}

// returnByID returns the object whose id is the call's first parameter.
func returnByID[O public](c *sig.Call) error {
	f := homeOf(c.State).family
	f.mu.Lock()
	defer f.mu.Unlock()
	object, ok := f.byID[c.Int(0)].(O)
	if !ok {
		return fmt.Errorf("no %s has the id %d; it may have been freed", object.TypeName(), c.Int(0))
	}
	object.listed().retained++
	return c.ReturnObject(object, nil)
}

// publicClass adds what every class of public objects has.
func publicClass(class sig.Class) sig.Class {
	body := func(do func(*sig.Call, *family, public) error) []sig.Form {
		return sig.One("self:"+class.Name, sig.On(func(c *sig.Call, object public) error { return do(c, homeOf(c.State).family, object) }))
	}
	class.Type = &elem.Type{Name: class.Name}
	class.Methods = append(class.Methods,
		sig.Func{Name: "id", Doc: "Returns a number that gives the same object when any thread passes it to the constructor.",
			Forms: body(func(c *sig.Call, f *family, object public) error { return c.ReturnInt(f.id(object)) })},
		sig.Func{Name: "retain", Doc: "Keeps the id valid through one more call of free.",
			Forms: body(func(_ *sig.Call, f *family, object public) error {
				f.retain(object)
				return nil
			})},
		sig.Func{Name: "free", Doc: "Ends the id, once it has been called for each call of the constructor.",
			Forms: body(func(_ *sig.Call, f *family, object public) error {
				f.free(object)
				return nil
			})},
		sig.Func{Name: "__tostring__", Doc: "Returns the class and the id as text.",
			Forms: body(func(c *sig.Call, f *family, object public) error {
				return c.ReturnString(fmt.Sprintf("%s <%x>", class.Name, f.id(object)))
			})},
	)
	return class
}
