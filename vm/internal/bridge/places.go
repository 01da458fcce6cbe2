package bridge

import (
	"bytes"
	"maps"
	"reflect"
	"sync"
	"unsafe"
	"weak"

	"github.com/wicklua/wick/vm/machine"
)

// A struct, slice, array or map that lies inside another Go value is shown by a
// proxy for its place, so that o.Items[1].Qty = 2 writes through. But a script's
// author takes it for a table, which keeps its contents when the field that held it is
// given another. So each place has one proxy, and before a script overwrites the
// place, that proxy and those of its parts move out with the old value.

// place is the object of such a proxy. Any other holds its Go value as it is.
type place struct {
	reflect.Value
	// stored is where a script last assigned the value. The proxy moves there, if it must move.
	stored reflect.Value
	// adrift says that the value has moved out, and so is no part of the application's.
	adrift bool
}

type address struct {
	at uintptr
	of reflect.Type
}

func addressOf(v reflect.Value) address { return address{v.UnsafeAddr(), v.Type()} }

// places finds proxies. Each keeps its place alive, so an address means the same while it lives.
type places struct {
	proxies map[address]weak.Pointer[machine.Userdata]
	pruneAt int
}

func (b *bridge) proxyAt(v reflect.Value) machine.Value {
	u := b.proxies[addressOf(v)].Value()
	if u == nil {
		u = machine.NewUserdata(place{Value: v}, b.metatable)
		b.list(u, v)
	}
	return u.Value()
}

func (p *places) list(u *machine.Userdata, at reflect.Value) {
	if p.proxies == nil {
		p.proxies = map[address]weak.Pointer[machine.Userdata]{}
	} else if len(p.proxies) > p.pruneAt {
		maps.DeleteFunc(p.proxies, func(_ address, u weak.Pointer[machine.Userdata]) bool { return u.Value() == nil })
		p.pruneAt = 2*len(p.proxies) + 1024
	}
	p.proxies[addressOf(at)] = weak.Make(u)
}

// eachPlace calls f with a value and each of its parts that can have a proxy, by offset.
func eachPlace(t reflect.Type, offset uintptr, f func(t reflect.Type, offset uintptr)) {
	if !hasPlace(t) {
		return
	}
	switch f(t, offset); t.Kind() {
	case reflect.Struct:
		for _, field := range placedFields(t) {
			eachPlace(field.Type, offset+field.Offset, f)
		}
	case reflect.Array:
		for i := 0; i < t.Len() && hasPlace(t.Elem()); i++ {
			eachPlace(t.Elem(), offset+uintptr(i)*t.Elem().Size(), f)
		}
	}
}

func hasPlace(t reflect.Type) bool {
	kind := t.Kind()
	return (kind == reflect.Struct || kind == reflect.Array || kind == reflect.Slice || kind == reflect.Map) && t != timeType
}

var knownFields sync.Map

func placedFields(t reflect.Type) (fields []reflect.StructField) {
	if known, ok := knownFields.Load(t); ok {
		return known.([]reflect.StructField)
	}
	for field := range t.Fields() {
		if hasPlace(field.Type) {
			fields = append(fields, field)
		}
	}
	knownFields.Store(t, fields)
	return fields
}

// inhabited reports whether a variable, or any part of it, has a proxy.
func (p *places) inhabited(v reflect.Value) (found bool) {
	eachPlace(v.Type(), 0, func(t reflect.Type, offset uintptr) {
		found = found || p.proxies[address{v.UnsafeAddr() + offset, t}].Value() != nil
	})
	return found
}

// move gives the proxies of one variable to another of its type.
func (p *places) move(from, to reflect.Value, adrift bool) {
	eachPlace(from.Type(), 0, func(t reflect.Type, offset uintptr) {
		key := address{from.UnsafeAddr() + offset, t}
		if u := p.proxies[key].Value(); u != nil {
			delete(p.proxies, key)
			at := reflect.NewAt(t, unsafe.Add(to.Addr().UnsafePointer(), offset)).Elem()
			u.Object = place{Value: at, adrift: adrift && offset == 0 && t == from.Type()}
			p.list(u, at)
		}
	})
}

// vacate moves the proxies out of a variable that is about to be overwritten.
func (p *places) vacate(v reflect.Value) {
	if !p.inhabited(v) {
		return
	}
	if u := p.proxies[addressOf(v)].Value(); u != nil {
		if to := u.Object.(place).stored; to.IsValid() && bytes.Equal(memoryOf(to), memoryOf(v)) && !p.inhabited(to) {
			p.move(v, to, false)
			return
		}
	}
	old := reflect.New(v.Type()).Elem()
	old.Set(v)
	p.move(v, old, true)
}

func memoryOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// store sets a variable to v, which is what the script's value was decoded as.
func (p *places) store(target, v reflect.Value, value machine.Value) {
	source, isPlace := value.Object().(place)
	if isPlace && addressOf(source.Value) == addressOf(target) {
		return
	}
	p.vacate(target)
	target.Set(v)
	if source, isPlace = value.Object().(place); !isPlace || source.Type() != target.Type() {
		return
	} else if source.adrift {
		p.move(source.Value, target, false)
	} else {
		source.stored = target
		value.Userdata().Object = source
	}
}
