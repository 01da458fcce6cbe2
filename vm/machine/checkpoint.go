package machine

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/wicklua/wick/vm/internal/memory"
)

// reuse is what a VM needs to serve one request after another.
type reuse struct {
	preparing bool  // it is being set up for a checkpoint
	tracked   []any // see [Runtime.Track]
	// handed are the objects that Go code gave the VM while it was set up. They stay the application's.
	handed map[any]bool
	// closing are the Locals that have something to do when the VM closes.
	closing map[any]bool

	saved *checkpoint
	era   atomic.Int64 // how many rollbacks there have been
	// spoiled says that something has happened that a rollback would not undo.
	spoiled bool
	// exposed are the objects that Go code has had from the VM, or given it, since the last rollback.
	exposed map[any]bool
}

// checkpoint is a copy of all that scripts can change in a VM.
//
// Nothing watches for writes, which would slow every script. A rollback compares
// memory with the copy, and writes back what differs.
type checkpoint struct {
	tables    []savedTable
	functions []savedFunction
	cells     []savedCell
	others    []func() bool // of userdata, coroutines and diverted tables
	objects   []*savedObject
	owned     map[any]bool // the Go objects among them
	runtime   func()
	closers   int // how many of the VM's OnClose hooks came before
}

// Prepare says that the VM is being set up for [Runtime.Checkpoint].
func (r *Runtime) Prepare() {
	r.reuse.preparing, r.reuse.handed, r.reuse.closing = true, map[any]bool{}, map[any]bool{}
}

// Track has a rollback restore a variable that only a Go closure knows of. state points to it.
func (r *Runtime) Track(state any) {
	if r.reuse.preparing {
		r.reuse.tracked = append(r.reuse.tracked, state)
	}
}

// spoil says that the VM has changed in a way that no rollback undoes.
func (r *Runtime) spoil() { r.reuse.spoiled = r.reuse.spoiled || !r.reuse.preparing }

// Lease returns a test of whether the VM still serves whom it does now. What is
// made during set-up serves all. Any goroutine may call the test.
func (r *Runtime) Lease() (holds func() bool) {
	era, always := r.reuse.era.Load(), r.reuse.era.Load() == 0 && r.reuse.saved == nil
	return func() bool { return always || r.reuse.era.Load() == era }
}

// NewIterator is [NewFunction] for a call that keeps its place in Go variables.
// A VM is not rolled back once it has called one that is older than the checkpoint.
func NewIterator(call Native) *Function { return Builtin{Call: call, Data: keepsPlace{}}.Function() }

type keepsPlace struct{}

// Checkpoint ends the set-up, and records the state that [Runtime.Rollback] returns to.
func (r *Runtime) Checkpoint(ctx context.Context) error {
	c := &checkpoint{owned: map[any]bool{}}
	err := r.Do(ctx, func(L *Thread) error {
		L.tidy()
		r.reuse.preparing, r.reuse.spoiled = false, r.hook != nil
		w := &walker{runtime: r, objects: &objectSaver{runtime: r, checkpoint: c}, value: func(v Value) { c.save(r, v) }}
		w.everything()
		// These come last, since walking a table that has crossed makes twins.
		for _, object := range c.objects {
			if object.restorer != nil {
				object.custom = object.restorer.Checkpoint()
				r.reuse.spoiled = r.reuse.spoiled || object.custom == nil
			}
		}
		if r.meter != nil {
			r.count()
		}
		return nil
	})
	c.runtime, c.closers = r.saveRuntime(), len(r.onClose)
	r.reuse.saved = c
	return err
}

func (r *Runtime) saveRuntime() (restore func()) {
	metatables, annotator, wrapper, env, lateMode := r.metatables, r.annotator, r.wrapper, r.main.env, r.lateMode
	locals, weak, onInterrupt, onReturn := maps.Clone(r.locals), slices.Clone(r.weak), len(r.onInterrupt), len(r.onReturn)
	proxies, texts := r.proxies, maps.Clone(r.namedTexts.at)
	var total int64
	var share *census
	if m := r.meter; m != nil {
		m.mu.Lock()
		share, total = m.shares[m], m.share
		m.mu.Unlock()
	}
	return func() {
		r.metatables, r.annotator, r.wrapper, r.main.env, r.lateMode = metatables, annotator, wrapper, env, lateMode
		r.proxies, r.namedTexts.at = proxies, maps.Clone(texts)
		if len(r.locals) != len(locals) {
			r.locals, r.lastLocal = maps.Clone(locals), nil
		}
		r.weak = append(r.weak[:0], weak...)
		r.onInterrupt = slices.Delete(r.onInterrupt, onInterrupt, len(r.onInterrupt))
		r.onReturn = slices.Delete(r.onReturn, onReturn, len(r.onReturn))
		r.guard.twins, r.failed = nil, false
		r.raised, r.exported.err, r.exported.failure = Failure{}, nil, nil
		if m := r.meter; m != nil {
			m.record(m, share)
			m.allocated, _ = memory.Allocated()
			m.share, m.granted, m.excess = total, 0, 0
			m.asked.Store(0)
		}
	}
}

// Rollback ends all that has been started since the checkpoint, and undoes all
// that has been changed. If it reports false, the VM is fit only to be closed.
// The error is that of [Runtime.Close], for what it has closed.
func (r *Runtime) Rollback() (restored bool, err error) {
	c, u := r.reuse.saved, &r.reuse
	u.era.Add(1)
	if c == nil || r.closed || u.spoiled {
		return false, nil
	}
	r.SetHook(nil)
	for _, stop := range r.onInterrupt {
		stop()
	}
	r.closeFrom(c.closers)
	// Whether an object can be restored is known before any is, so that those which
	// Go code holds are left alone.
	for _, object := range c.objects {
		u.spoiled = u.spoiled || !object.check()
	}
	for object := range u.exposed {
		u.spoiled = u.spoiled || r.leadsToSaved(object)
	}
	for _, restore := range c.others {
		u.spoiled = u.spoiled || !restore()
	}
	if u.spoiled || r.hook != nil || r.sampler != nil {
		return false, nil
	}
	for _, object := range c.objects {
		if !object.restore() {
			return false, nil
		}
	}
	c.restoreValues()
	c.runtime()
	u.exposed = nil
	r.main.empty()
	r.errands.Lock()
	r.errands.list = nil
	r.errands.Unlock()
	r.Lost(r.stdout.Flush())
	if lost := r.lost.Swap(nil); lost != nil {
		err = *lost
	}
	return true, err
}

// empty lets go of what the main thread's stacks hold between runs, and of the room that a deep call took.
func (t *Thread) empty() {
	const usual = 4096
	if len(t.stack) > usual || cap(t.frames) > usual {
		t.stack, t.frames = make([]Value, usual/16), make([]frame, 0, usual/64)
	}
	clear(t.stack)
	clear(t.frames[:cap(t.frames)])
}

func (c *checkpoint) restoreValues() {
	for i := range c.tables {
		c.tables[i].restore()
	}
	for i := range c.functions {
		f := &c.functions[i]
		restore(f.at, &f.was)
		restoreAll(f.was.cells, f.cells)
	}
	for i := range c.cells {
		restore(c.cells[i].at, &c.cells[i].was)
	}
}

type savedFunction struct {
	at    *Function
	was   Function
	cells []*Cell
}

type savedCell struct {
	at  *Cell
	was Cell
}

func (c *checkpoint) save(r *Runtime, v Value) {
	switch v.u {
	case tagTable:
		c.saveTable(v.table())
	case tagClosure, tagNative:
		f := v.function()
		c.functions = append(c.functions, savedFunction{f, *f, slices.Clone(f.cells)})
		if f.builtin != nil && f.builtin.Data == (keepsPlace{}) {
			call := f.builtin.Call
			f.builtin.Call = func(L *Thread) int {
				r.spoil()
				return call(L)
			}
		}
	case tagCell:
		c.cells = append(c.cells, savedCell{v.cell(), *v.cell()})
	case tagUserdata:
		c.others = append(c.others, saveUserdata(v.userdata()))
	case tagThread:
		if t := v.Thread(); t != r.main {
			c.others = append(c.others, saveCoroutine(t))
		}
	}
}

func saveUserdata(u *Userdata) func() bool {
	was, extra := *u, userdataExtra{}
	if u.more != nil {
		extra = *u.more
	}
	return func() bool {
		if restore(u, &was); u.more != nil {
			restore(u.more, &extra)
		}
		return true
	}
}

func saveCoroutine(t *Thread) func() bool {
	was, stack, frames := *t, slices.Clone(t.stack), slices.Clone(t.frames)
	// A built-in that waits for a call has Go variables of its own.
	waiting := slices.ContainsFunc(frames, func(f frame) bool { return f.then&^confining == toNative && f.finisher != nil })
	if waiting {
		t.budget = -1 << 30 // which a resume replaces
	}
	return func() bool {
		if waiting {
			return t.budget == -1<<30 && t.env == was.env && same(t.stack, stack)
		}
		restore(t, &was)
		restoreAll(t.stack, stack)
		restoreAll(t.frames, frames)
		return true
	}
}

type savedTable struct {
	at      *Table
	was     Table
	items   []Value
	entries []entry
	extra   *tableExtra
	buckets []int32
}

func (c *checkpoint) saveTable(t *Table) {
	if w, ok := t.Store().(*watched); ok {
		w.fire()
	}
	s := savedTable{at: t, was: *t, items: slices.Clone(t.items), entries: slices.Clone(t.entries)}
	if t.more != nil {
		s.extra, s.buckets = new(*t.more), slices.Clone(t.more.buckets)
	}
	c.tables = append(c.tables, s)
	switch store := t.Store().(type) {
	case nil:
	case *weakStore:
		c.saveTable(store.Table)
		was, pairs, free := *store, slices.Clone(store.pairs), slices.Clone(store.free)
		c.others = append(c.others, func() bool {
			restore(store, &was)
			restoreAll(store.pairs, pairs)
			restoreAll(store.free, free)
			return true
		})
	default:
		// Go code holds these contents, and would see them change back.
		was := contentsOf(t)
		c.others = append(c.others, func() bool {
			return slices.EqualFunc(contentsOf(t), was, func(a, b Value) bool { return a.Is(b) || a.u == theNaN && b.u == theNaN })
		})
	}
}

func contentsOf(t *Table) []Value {
	contents := []Value{t.Metatable().Value()}
	for key, value := range t.All() {
		contents = append(contents, key, value)
	}
	return contents
}

func (s *savedTable) restore() {
	t := s.at
	if !same(unsafe.Slice(t, 1), unsafe.Slice(&s.was, 1)) {
		*t = s.was
		clear(t.items[len(t.items):cap(t.items)])
		clear(t.entries[len(t.entries):cap(t.entries)])
	}
	restoreAll(t.items, s.items)
	restoreAll(t.entries, s.entries)
	if s.extra != nil {
		restore(t.more, s.extra)
		restoreAll(t.more.buckets, s.buckets)
	}
}

// same reports whether two runs of values have the same bytes.
func same[T any](a, b []T) bool {
	size := int(unsafe.Sizeof(*new(T)))
	return bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(a))), len(a)*size),
		unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(b))), len(b)*size))
}

func restore[T any](at, was *T) { restoreAll(unsafe.Slice(at, 1), unsafe.Slice(was, 1)) }

// restoreAll compares first, which is quicker than writing pointers.
func restoreAll[T any](at, was []T) {
	if !same(at, was) {
		copy(at, was)
	}
}
