package machine

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A Restorer is a Go object that sees to its own part in a rollback.
type Restorer interface {
	// Checkpoint returns what puts the object back as it is now, or reports that it
	// cannot. It returns nil if that is known already.
	Checkpoint() (restore func() bool)
}

// savedObject is a Go object, with all the memory that it alone leads to.
type savedObject struct {
	restorer Restorer
	// custom is the restorer's. An early one releases things, and is run with the checks.
	custom func() bool
	early  bool

	parts []savedPart
	// fixed says that the object has state that is out of sight, as a file has. It must not have changed.
	fixed   bool
	changed []func() // what the last check found to do
}

type savedPart struct {
	same    func() bool
	restore func() // nil if it must not have changed
}

// check reports false for an object that cannot be restored.
func (o *savedObject) check() bool {
	o.changed = o.changed[:0]
	for _, part := range o.parts {
		if !part.same() {
			if o.changed = append(o.changed, part.restore); o.fixed || part.restore == nil {
				return false
			}
		}
	}
	return !o.early || o.custom()
}

func (o *savedObject) restore() bool {
	for _, restore := range o.changed {
		restore()
	}
	return o.early || o.custom == nil || o.custom()
}

// objectSaver adds the Go objects of a walk to a checkpoint.
type objectSaver struct {
	runtime    *Runtime
	checkpoint *checkpoint
	current    *savedObject
}

func isPointer(object any) bool { return reflect.ValueOf(object).Kind() == reflect.Pointer }

func (s *objectSaver) begin(object any) bool {
	u, c := &s.runtime.reuse, s.checkpoint
	s.current = new(savedObject)
	if isPointer(object) {
		if u.handed[object] {
			return false
		}
		s.current.fixed = u.closing[object]
		if _, hasClass := object.(classed); hasClass {
			c.owned[object] = true
		}
	}
	c.objects = append(c.objects, s.current)
	if restorer, ok := object.(Restorer); ok {
		_, hasClass := object.(classed)
		s.current.restorer, s.current.early = restorer, !hasClass
		_, holds := object.(Holder)
		return holds
	}
	t := reflect.TypeOf(object)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	// What a script can do to an object of the application's is not known.
	immutable := !isPointer(object) && (t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String) || t.Size() == 0
	u.spoiled = u.spoiled || shapeOf(t).foreign && !immutable
	return true
}

func (*objectSaver) own(int64) {}

func (*objectSaver) shared() bool { return false }

func (s *objectSaver) memory(of reflect.Type, at unsafe.Pointer, length, capacity int) {
	// Strings may point into bytes, spare ones too, so those are never written back.
	isBytes := of.Kind() == reflect.Uint8
	if isBytes {
		length = capacity
	}
	live, was := reflect.SliceAt(of, at, length), reflect.MakeSlice(reflect.SliceOf(of), length, length)
	reflect.Copy(was, live)
	size := length * int(of.Size())
	now, then := unsafe.Slice((*byte)(at), size), unsafe.Slice((*byte)(was.UnsafePointer()), size)
	part := savedPart{same: func() bool { return same(now, then) }}
	if !isBytes {
		part.restore = func() { reflect.Copy(live, was) }
	}
	s.current.parts = append(s.current.parts, part)
}

func (s *objectSaver) opaque(v reflect.Value) {
	o := s.current
	if m, ok := v.Interface().(*sync.Map); ok {
		keys := func() (keys []any) {
			for key := range m.Range {
				keys = append(keys, key)
			}
			return keys
		}
		was := keys()
		o.fixed, o.parts = true, append(o.parts, savedPart{same: func() bool { return slices.Equal(keys(), was) }})
	} else if v.Kind() == reflect.Chan {
		o.fixed, o.parts = true, append(o.parts, savedPart{same: func() bool { return v.Len() == 0 }})
		s.runtime.reuse.spoiled = s.runtime.reuse.spoiled || v.Len() > 0
	} else if v.Kind() == reflect.Map {
		o.parts = append(o.parts, saveMap(v))
	} else if isStream(v) {
		o.fixed = true
	}
}

func saveMap(m reflect.Value) savedPart {
	t, count := m.Type(), m.Len()
	keys, values := reflect.MakeSlice(reflect.SliceOf(t.Key()), count, count), reflect.MakeSlice(reflect.SliceOf(t.Elem()), count, count)
	for i, entries := 0, m.MapRange(); entries.Next(); i++ {
		keys.Index(i).SetIterKey(entries)
		values.Index(i).SetIterValue(entries)
	}
	found := reflect.New(t.Elem()).Elem()
	bytesOf := func(v reflect.Value) []byte { return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()) }
	return savedPart{
		same: func() bool {
			for i := 0; i < count && m.Len() == count; i++ {
				value := m.MapIndex(keys.Index(i))
				if !value.IsValid() {
					return false
				} else if found.Set(value); !same(bytesOf(found), bytesOf(values.Index(i))) {
					return false
				}
			}
			return m.Len() == count
		},
		restore: func() {
			m.Clear()
			for i := range count {
				m.SetMapIndex(keys.Index(i), values.Index(i))
			}
		},
	}
}
