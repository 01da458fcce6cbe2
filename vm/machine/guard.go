package machine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
)

// Capability is a set of ways to reach outside the VM.
type Capability uint

// The capabilities that a VM can be denied.
const (
	Files       Capability = 1 << iota // reading, writing and listing files
	Processes                          // starting programs
	Environment                        // environment variables
)

// Permit returns nil if the running code has all the capabilities in c, and otherwise
// an error that wraps [fs.ErrPermission]. Any goroutine may call it.
func (r *Runtime) Permit(c Capability) error {
	for i, name := range []string{"files", "processes", "the environment"} {
		if c&r.config.Denied&(1<<i) != 0 {
			return fmt.Errorf("%w: this VM has no access to %s", fs.ErrPermission, name)
		} else if c&(1<<i) != 0 && r.Confined() {
			return Untrusted("reach " + name)
		}
	}
	return nil
}

// errUntrusted is the cause of what a function from a file is refused.
var errUntrusted = errors.New("a function from a file")

// Untrusted returns the error for an action that confined code may not take.
func Untrusted(action string) error {
	return fmt.Errorf("%w: %w may not %s; if you trust the file, load it with {trusted = true}, or run wick --trust",
		fs.ErrPermission, errUntrusted, action)
}

// guard says whether a VM is confined: whether the running code is an untrusted
// function, or has been called or resumed by one. Protected tables point to it.
type guard struct {
	confined atomic.Bool
	twins    map[*Function]*Function // see [Runtime.confinedTwin]
}

// confinement is a thread's part in that.
type confinement struct {
	confinedFrom int  // the depth of its outermost untrusted call, or 0
	born         bool // confined code made it
	inherited    bool // that, or confined code has resumed it
}

func (c *confinement) isConfined() bool { return c.confinedFrom > 0 || c.inherited }

// confine lasts until the running call returns, even if a tail call takes its place.
func (t *Thread) confine() {
	if t.confinedFrom == 0 {
		t.confinedFrom = len(t.frames)
		t.frames[len(t.frames)-1].then |= confining
		t.rt.guard.confined.Store(true)
	}
}

func (t *Thread) release() {
	t.confinedFrom = 0
	t.rt.guard.confined.Store(t.inherited)
}

// Confined reports whether an untrusted function is running, itself or through
// what it has called. Any goroutine may call it.
func (r *Runtime) Confined() bool { return r.guard.confined.Load() }

// Unconfined runs body with the program's own rights, as when it loads a built-in module.
func (t *Thread) Unconfined(body func()) {
	defer func(c confinement) {
		t.confinement = c
		t.rt.guard.confined.Store(t.rt.running.isConfined())
	}(t.confinement)
	t.confinement = confinement{}
	t.rt.guard.confined.Store(false)
	body()
}

// Distrust marks a Lua function that has just been loaded. It, and every function
// that it makes, then runs confined.
func (f *Function) Distrust() {
	f.routine = newRoutine(f.routine.proto)
	f.routine.untrusted = true
}

// Seal makes calling a Lua function an error, until [Function.Unseal].
func (f *Function) Seal() {
	f.Distrust()
	f.routine.sealed = true
}

// Unseal lets a function be called, with the program's rights or without.
func (f *Function) Unseal(trusted bool) { f.routine.sealed, f.routine.untrusted = false, !trusted }

// IsUntrusted reports whether the function runs confined.
func (f *Function) IsUntrusted() bool { return f.routine != nil && f.routine.untrusted }

// Protect marks a table that belongs to the program as a whole: the globals, a
// library or a class. Confined code cannot change it.
func (r *Runtime) Protect(t *Table) { t.protected, t.extra().guard = true, &r.guard }

// ProtectLibrary protects a module's table, the tables of functions up to two levels
// inside it, and their metatables. An object of a class is data, and is left alone.
func (r *Runtime) ProtectLibrary(t *Table) { r.protectLibrary(t, libraryDepth, map[*Table]bool{}) }

const libraryDepth = 2

func (r *Runtime) protectLibrary(t *Table, depth int, seen map[*Table]bool) {
	meta := t.Metatable()
	if meta != nil && meta.isClass {
		return
	}
	if depth == libraryDepth || slices.ContainsFunc(t.entries, func(e entry) bool { return e.value.Function() != nil }) {
		if r.Protect(t); meta != nil {
			r.Protect(meta)
		}
	}
	if depth == 0 || seen[t] {
		return
	}
	seen[t] = true
	for _, holder := range []*Table{t, cmp.Or(meta, new(Table))} {
		for _, e := range holder.entries {
			if inner := e.value.Table(); inner != nil && !inner.protected {
				r.protectLibrary(inner, depth-1, seen)
			}
		}
	}
}

// IsProtected reports whether [Runtime.Protect] has marked the table.
func (t *Table) IsProtected() bool { return t.protected }

func (t *Table) checkWrite() {
	if t.protected && t.more.guard.confined.Load() {
		refuseWrite()
	}
}

func refuseWrite() { Abort(Untrusted("change globals, libraries or classes")) }
