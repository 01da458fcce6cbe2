package machine

import (
	"io"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// A walk goes through the Go objects of wick's own types by reflection, so that a
// new class or a new [Local] is measured and restored with no code of its own. That
// rests on two habits: a struct that goroutines share has the mutex that guards it
// as a field, and one that is filled in lazily for the whole process has a sync.Once.
// A type for which that does not do is a [Holder] and a [Restorer].

// A Holder says for itself what a Go object consists of.
type Holder interface {
	// Footprint returns the object's own bytes, and passes to holds each Go
	// object, [Value], *[Table] or *[Function] that it keeps alive.
	Footprint(holds func(any)) int64
}

// An objectVisitor is told of the Go side of a walk.
type objectVisitor interface {
	// begin starts on an object, and reports whether to look at its parts. Until
	// the next, those are what the other methods are told of.
	begin(object any) bool
	// own is the answer of a Holder.
	own(bytes int64)
	// memory is a run of values, with room for more.
	memory(of reflect.Type, at unsafe.Pointer, length, capacity int)
	// opaque is a map, a channel, a *sync.Map, or a pointer to a type that is not wick's.
	opaque(v reflect.Value)
	// shared reports whether other goroutines may be at work on the objects.
	shared() bool
}

// classed is an object that has a class in Lua.
type classed interface{ TypeName() string }

// hold adds anything to the walk.
func (w *walker) hold(object any) {
	switch o := object.(type) {
	case nil, *Runtime, *Output, *guard:
	case Value:
		w.reach(o)
	case *Table:
		w.reach(o.Value())
	case *Function:
		w.reach(o.Value())
	case *Userdata:
		w.reach(o.Value())
	case *Thread:
		w.reach(o.Value())
	case *Cell:
		w.reach(Value{u: tagCell, p: unsafe.Pointer(o)})
	default:
		if v := reflect.ValueOf(object); v.Kind() != reflect.Pointer || w.meet(v.Type(), v.UnsafePointer()) {
			w.queued = append(w.queued, object)
		}
	}
}

// meet reports whether some memory is new to the walk.
func (w *walker) meet(t reflect.Type, at unsafe.Pointer) bool {
	if at == nil || w.met[place{t, at}] {
		return false
	} else if w.met == nil {
		w.met = map[place]bool{}
	}
	w.met[place{t, at}] = true
	return true
}

func (w *walker) enterObject(object any) {
	if !w.objects.begin(object) {
		return
	}
	switch v := reflect.ValueOf(object); {
	case v.Type().Implements(holderType):
		w.objects.own(object.(Holder).Footprint(w.hold))
	case v.Kind() == reflect.Pointer:
		w.pointee(v)
	default:
		w.scanCopy(v)
	}
}

func (w *walker) pointee(pointer reflect.Value) {
	switch t := pointer.Type().Elem(); {
	case shapeOf(t).foreign:
		w.objects.opaque(pointer)
	case !shapeOf(t).global:
		w.objects.memory(t, pointer.UnsafePointer(), 1, 1)
		w.scan(t, pointer.UnsafePointer())
	}
}

func (w *walker) scanCopy(v reflect.Value) {
	if !shapeOf(v.Type()).flat {
		held := reflect.New(v.Type())
		held.Elem().Set(v)
		w.scan(v.Type(), held.UnsafePointer())
	}
}

// scan follows all that leads out of one Go value.
func (w *walker) scan(t reflect.Type, at unsafe.Pointer) {
	s := shapeOf(t)
	if s.flat {
		return
	}
	switch v := reflect.NewAt(t, at).Elem(); v.Kind() {
	case reflect.String:
		w.reachText(v.String())
	case reflect.Interface:
		if !v.IsNil() {
			w.follow(v.Elem())
		}
	case reflect.Pointer:
		w.follow(v)
	case reflect.Array:
		w.scanEach(t.Elem(), at, t.Len())
	case reflect.Slice:
		if v.Cap() > 0 && w.meet(t, v.UnsafePointer()) {
			w.objects.memory(t.Elem(), v.UnsafePointer(), v.Len(), v.Cap())
			w.scanEach(t.Elem(), v.UnsafePointer(), v.Len())
		}
	case reflect.Map, reflect.Chan:
		if w.meet(t, v.UnsafePointer()) {
			w.scanOpaque(reflect.ValueOf(v.Interface()))
		}
	case reflect.Struct:
		w.scanStruct(t, s, at)
	}
}

func (w *walker) scanOpaque(v reflect.Value) {
	if w.objects.opaque(v); v.Kind() == reflect.Map {
		for entries := v.MapRange(); entries.Next(); {
			w.scanCopy(entries.Key())
			w.scanCopy(entries.Value())
		}
	}
}

func (w *walker) follow(v reflect.Value) {
	switch t := v.Type(); {
	case t.Kind() != reflect.Pointer:
		w.scanCopy(v)
	case v.IsNil():
	case shapeOf(t).object:
		w.hold(v.Interface())
	case w.meet(t, v.UnsafePointer()):
		w.pointee(v)
	}
}

func (w *walker) scanEach(t reflect.Type, first unsafe.Pointer, count int) {
	if !shapeOf(t).flat {
		for i := range count {
			w.scan(t, unsafe.Add(first, uintptr(i)*t.Size()))
		}
	}
}

func (w *walker) scanStruct(t reflect.Type, s *shape, at unsafe.Pointer) {
	switch t {
	case valueType:
		w.reach(*(*Value)(at))
		return
	case syncMapType:
		w.objects.opaque(reflect.NewAt(t, at))
		return
	}
	if s.lock != nil && w.objects.shared() {
		lock := reflect.NewAt(s.lock.Type, unsafe.Add(at, s.lock.Offset)).Interface().(mutex)
		if !acquire(lock) {
			return
		}
		defer lock.Unlock()
	}
	for i := range s.fields {
		w.scan(s.fields[i].Type, unsafe.Add(at, s.fields[i].Offset))
	}
}

type mutex interface {
	TryLock() bool
	Unlock()
}

// acquire gives up on a lock that stays held, since that may be by the caller.
func acquire(lock mutex) bool {
	for range 1000 {
		if lock.TryLock() {
			return true
		}
		runtime.Gosched()
	}
	return false
}

// shape is what a walk needs to know of a Go type.
type shape struct {
	flat    bool // nothing in it is followed
	foreign bool // it is not wick's
	global  bool // it belongs to the process
	object  bool // it is a pointer to what is an object in its own right

	fields []reflect.StructField // those that are not flat
	lock   *reflect.StructField
}

var (
	shapes sync.Map

	valueType, syncMapType = reflect.TypeFor[Value](), reflect.TypeFor[sync.Map]()
	holderType             = reflect.TypeFor[Holder]()
	ownPackages            = strings.TrimSuffix(valueType.PkgPath(), "vm/machine")
)

func shapeOf(t reflect.Type) *shape {
	if s, known := shapes.Load(t); known {
		return s.(*shape)
	}
	path := t.PkgPath()
	s := &shape{foreign: path != "" && (!strings.HasPrefix(path, ownPackages) || strings.HasSuffix(path, "_test"))}
	switch t.Kind() {
	case reflect.Pointer:
		s.object = t.Implements(holderType) || t.Implements(reflect.TypeFor[Restorer]()) ||
			t.Implements(reflect.TypeFor[classed]()) || t.Elem().PkgPath() == valueType.PkgPath()
	case reflect.String, reflect.Interface, reflect.Slice, reflect.Map, reflect.Chan:
	case reflect.Array:
		s.flat = shapeOf(t.Elem()).flat
	case reflect.Struct:
		s.describeFields(t)
		s.flat = len(s.fields) == 0 && t != valueType && t != syncMapType
	default:
		s.flat = true
	}
	shapes.Store(t, s)
	return s
}

func (s *shape) describeFields(t reflect.Type) {
	if s.foreign {
		return
	}
	s.global = t == reflect.TypeFor[Proto]()
	for field := range t.Fields() {
		switch field.Type {
		case reflect.TypeFor[sync.Mutex](), reflect.TypeFor[sync.RWMutex]():
			s.lock = &field
		case reflect.TypeFor[sync.Once]():
			s.global = true
		}
		if !shapeOf(field.Type).flat {
			s.fields = append(s.fields, field)
		}
	}
}

// isStream reports whether a value leads out of the process, as a file does.
func isStream(v reflect.Value) bool {
	switch v.Interface().(type) {
	case io.Reader, io.Writer, io.Closer:
		return true
	}
	return false
}
