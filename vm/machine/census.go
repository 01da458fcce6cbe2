package machine

import (
	"reflect"
	"unsafe"

	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/syntax"
)

// A census is the bytes that one VM holds. Go's collector cannot tell them from
// another VM's, so they are added up by a walk.
type census struct {
	private int64
	// large has, by address, the Go objects that are worth counting only once among threads.
	large map[uintptr]int64

	walker  *walker
	object  uintptr // the one being added up
	subject int64   // its bytes so far
}

const largeObject = 4 << 10

func newCensus(r *Runtime) *census {
	c := &census{large: map[uintptr]int64{}}
	c.walker = &walker{runtime: r, strong: true, objects: c, value: c.value, text: func(s string) { c.private += block16(len(s)) }}
	return c
}

func (c *census) end() *census {
	c.begin(nil)
	c.walker = nil
	return c
}

func (c *census) total() int64 {
	total := c.private
	for _, bytes := range c.large {
		total += bytes
	}
	return total
}

// SizeOf returns the bytes of a Go object, without the objects with a class that it refers to.
func (r *Runtime) SizeOf(object any) int64 {
	c := newCensus(r)
	c.walker.enterObject(object)
	return c.end().total()
}

// block16 rounds a size up, roughly as the allocator does.
func block16(bytes int) int64 { return int64(bytes+15) &^ 15 }

func sizeOf[T any](count int) int64 { return block16(count * int(unsafe.Sizeof(*new(T)))) }

func (c *census) value(v Value) {
	switch v.u {
	case tagTable:
		c.private += tableBytes(v.table())
	case tagClosure:
		c.private += sizeOf[Function](1) + sizeOf[*Cell](cap(v.function().cells))
		c.routine(v.function().routine)
	case tagNative:
		c.private += sizeOf[Function](1) + sizeOf[Builtin](1)
	case tagCell:
		c.private += sizeOf[Cell](1)
	case tagWide:
		c.private += sizeOf[wide](1)
	case tagUserdata:
		c.private += sizeOf[Userdata](1)
	case tagThread:
		c.private += sizeOf[Thread](1) + sizeOf[Value](cap(v.Thread().stack)) + sizeOf[frame](cap(v.Thread().frames))
	}
}

func tableBytes(t *Table) int64 {
	bytes := sizeOf[Table](1) + sizeOf[Value](cap(t.items)) + sizeOf[entry](cap(t.entries))
	if t.more != nil {
		bytes += sizeOf[tableExtra](1) + sizeOf[int32](cap(t.more.buckets))
	}
	switch store := t.Store().(type) {
	case nil:
	case *watched:
		bytes += tableBytes(store.Table)
	case *weakStore:
		bytes += tableBytes(store.Table) + sizeOf[weakPair](cap(store.pairs))
	default:
		for key := range t.All() {
			// An LTable keeps an item in a slice, and any other key in two maps and a slice.
			if bytes += 32; !key.IsNumber() {
				bytes += 96
			}
		}
	}
	return bytes
}

func (c *census) routine(code *routine) {
	if c.walker.seen.add(unsafe.Pointer(code)) {
		c.private += sizeOf[routine](1) + sizeOf[instruction](len(code.code))
		c.proto(code.proto)
		for _, child := range code.children {
			c.routine(child)
		}
	}
}

func (c *census) proto(p *Proto) {
	if !c.walker.seen.add(unsafe.Pointer(p)) {
		return
	}
	c.private += sizeOf[Proto](1) + sizeOf[compile.Instruction](len(p.Code)) + sizeOf[syntax.Literal](len(p.Constants))
	if p.Chunk != nil {
		c.walker.reachText(p.Chunk.Source)
	}
	for i := range p.Constants {
		c.walker.reachText(p.Constants[i].Text)
	}
	for _, child := range p.Protos {
		c.proto(child)
	}
}

func (c *census) begin(object any) bool {
	if c.subject >= largeObject && c.object != 0 {
		c.large[c.object] += c.subject
	} else {
		c.private += c.subject
	}
	c.object, c.subject = 0, 0
	if v := reflect.ValueOf(object); v.Kind() == reflect.Pointer {
		c.object = v.Pointer()
	}
	return true
}

func (c *census) own(bytes int64) { c.subject += bytes }

func (c *census) memory(of reflect.Type, _ unsafe.Pointer, _, capacity int) {
	c.subject += block16(capacity * int(of.Size()))
}

func (c *census) opaque(v reflect.Value) {
	switch t := v.Type(); t.Kind() {
	case reflect.Map:
		c.subject += block16(v.Len() * int(t.Key().Size()+t.Elem().Size()) * 3 / 2)
	case reflect.Chan:
		c.subject += block16(v.Cap() * int(t.Elem().Size()))
	default:
		c.subject += int64(t.Elem().Size())
	}
}

func (*census) shared() bool { return true }
