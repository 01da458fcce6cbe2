package machine

import (
	"reflect"
	"unsafe"
)

// A rollback must not change what Go code has been given. So an object that it
// would touch leaves the VM as a copy, and if there can be none, the VM is not rolled back.

// A Copier is an object, such as a tensor, that can leave or enter a VM as a copy.
type Copier interface {
	// Detached returns a copy that shares no memory with the object, and a
	// function that gives the object whatever has been written to the copy.
	Detached(reserve func(bytes int64) error) (copied any, writeBack func() error, err error)
}

// maxExposed is how many objects a rollback looks through.
const maxExposed = 4096

// Admit returns an object that Go code gives the VM, in the form that the VM is to hold.
func (t *Thread) Admit(object any) any {
	u := &t.rt.reuse
	if _, hasClass := object.(classed); !hasClass || !u.preparing {
		t.rt.expose(object)
	} else if copier, ok := object.(Copier); ok {
		copied, _, err := copier.Detached(t.rt.Reserve)
		t.Check(err)
		return copied
	}
	return object
}

// Borrow notes that an object is the application's, so that a rollback leaves it alone.
func (r *Runtime) Borrow(object any) {
	if _, copyable := object.(Copier); !copyable && r.reuse.preparing && isPointer(object) {
		r.reuse.handed[object] = true
	}
}

func (r *Runtime) expose(object any) {
	u := &r.reuse
	if _, hasClass := object.(classed); u.saved == nil || u.spoiled || !hasClass || !isPointer(object) || u.handed[object] {
		return
	} else if u.exposed == nil {
		u.exposed = map[any]bool{}
	}
	if u.exposed[object] = true; len(u.exposed) > maxExposed {
		u.spoiled, u.exposed = true, nil
	}
}

// Release returns the object of a userdata in the form that Go code may keep. If
// that is a copy, writeBack is not nil.
func (r *Runtime) Release(object any) (kept any, writeBack func() error) {
	copier, copyable := object.(Copier)
	if !copyable {
		r.expose(object)
	} else if r.reuse.saved != nil && r.leadsToSaved(object) {
		copied, writeBack, err := copier.Detached(r.Reserve)
		if err == nil {
			return copied, writeBack
		}
		r.spoil()
	}
	return object, nil
}

// leadsToSaved reports whether a rollback would write to an object, or to one that it holds.
func (r *Runtime) leadsToSaved(object any) bool {
	s := &search{sought: r.reuse.saved.owned}
	w := &walker{runtime: r, objects: s}
	for w.hold(object); len(w.queued) > 0 && !s.found; {
		next := w.queued[len(w.queued)-1]
		w.queued = w.queued[:len(w.queued)-1]
		w.enterObject(next)
	}
	return s.found || len(w.pending) > 0
}

// search looks for any of some objects.
type search struct {
	sought map[any]bool
	found  bool
}

func (s *search) begin(object any) bool {
	s.found = s.found || isPointer(object) && s.sought[object]
	return !s.found
}

func (*search) own(int64)                                     {}
func (*search) memory(reflect.Type, unsafe.Pointer, int, int) {}
func (*search) opaque(reflect.Value)                          {}
func (*search) shared() bool                                  { return true }
