package machine

import (
	"maps"
	"unsafe"
	"weak"
)

// This file is what the machine knows of an application's Go values.

// Proxies describes the userdata that stand for an application's values.
type Proxies struct {
	Metatable *Table
	// List returns the elements of a slice or array as the contents of a table, or nil.
	// Setting the last to nil shortens a slice.
	List func(L *Thread, proxy Value) Store
	// Data returns a proxy as a format such as JSON would have it: a string, or
	// else a new table. length is -1 unless that is a list.
	Data func(L *Thread, proxy Value) (data Value, length int)
}

// SetProxies says what proxies are.
func (r *Runtime) SetProxies(p *Proxies) { r.proxies = p }

// IsProxy reports whether a value stands for one of the application's.
func (r *Runtime) IsProxy(v Value) bool {
	return v.u == tagUserdata && r.proxies != nil && v.userdata().meta == r.proxies.Metatable
}

// ProxyData is [Proxies.Data] for a value of which [Runtime.IsProxy] holds.
func (t *Thread) ProxyData(proxy Value) (data Value, length int) { return t.rt.proxies.Data(t, proxy) }

// CheckList is [Thread.CheckTable], but also takes the proxy of a slice or an
// array. The table that it then returns is only for the running built-in.
func (t *Thread) CheckList(n int) *Table {
	if v := t.Get(n); v.u == tagTable {
		return v.table()
	} else if t.rt.IsProxy(v) {
		if store := t.rt.proxies.List(t, v); store != nil {
			view := new(Table)
			view.Divert(store)
			return view
		}
	}
	return t.CheckTable(n)
}

// A Named is a Go type of number or string that has methods, such as time.Duration.
// Its values are numbers and strings to a script in every way, and can be indexed too.
//
// A number is boxed, as a wide integer is. A string is known by the address of its bytes.
type Named struct {
	// Method returns the method of a name, or Nil.
	Method func(name string) Value
	// Holds reports whether the result of arithmetic is of the type too.
	Holds func(number Value) bool
	// Type is for whoever made it.
	Type any
}

// Number returns a number as one of the type.
func (n *Named) Number(v Value) Value {
	w := &wide{named: n}
	if v.u == tagWide {
		w.magnitude, w.negative = v.wide().magnitude, v.wide().negative
	} else {
		w.small, w.isSmall = v.float(), true
	}
	return object(tagWide, w)
}

// Plain returns a number without its [Named] type, and any other value as it is.
func (v Value) Plain() Value {
	if v.u != tagWide || v.wide().named == nil {
		return v
	} else if v.wide().isSmall {
		return Number(v.wide().small)
	}
	return signed(v.wide().magnitude, v.wide().negative)
}

// namedResult gives a sum, a difference, a multiple or a remainder the type of its operands.
func namedResult(symbol string, x, y, result Value) Value {
	var named *Named
	for _, operand := range [...]Value{x, y} {
		if operand.u == tagWide && operand.wide().named != nil {
			if named != nil && named != operand.wide().named {
				return result
			}
			named = operand.wide().named
		}
	}
	if named == nil || symbol == "/" || symbol == "^" || !named.Holds(result) {
		return result
	}
	return named.Number(result)
}

// namedTexts are the strings that have a Named type.
type namedTexts struct {
	at      map[uintptr]namedText
	pruneAt int
}

type namedText struct {
	bytes  weak.Pointer[byte] // which proves that the address has not passed to another
	length int
	named  *Named
}

// NamedString returns a string as one of a type.
func (r *Runtime) NamedString(n *Named, s string) Value {
	texts := &r.namedTexts
	if texts.at == nil {
		texts.at = map[uintptr]namedText{}
	} else if len(texts.at) > texts.pruneAt {
		maps.DeleteFunc(texts.at, func(_ uintptr, t namedText) bool { return t.bytes.Value() == nil })
		texts.pruneAt = 2*len(texts.at) + 1024
	}
	const ownBlock = 16 // Less would share an allocation.
	first := unsafe.SliceData(append(make([]byte, 0, max(len(s), ownBlock)), s...))
	v := String(unsafe.String(first, len(s)))
	texts.at[v.Address()] = namedText{weak.Make(first), len(s), n}
	return v
}

// NamedOf returns the type of a number or a string, or nil if it is a plain one.
func (r *Runtime) NamedOf(v Value) *Named {
	if v.u == tagWide {
		return v.wide().named
	} else if v.IsString() && r.namedTexts.at != nil {
		if text, ok := r.namedTexts.at[v.Address()]; ok && text.length == len(v.text()) && text.bytes.Value() != nil {
			return text.named
		}
	}
	return nil
}

// namedMethod returns the method of a value's Named type, or Nil. The string library comes first.
func (t *Thread) namedMethod(o, key Value) Value {
	named := t.rt.NamedOf(o)
	if named == nil || !key.IsString() || t.Metatable(o).indexer().Table().Field(NewKey(key.text())).u != tagNil {
		return Nil
	}
	return named.Method(key.text())
}
