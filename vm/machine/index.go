package machine

import (
	"errors"

	"github.com/wicklua/wick/vm/internal/compile"
)

// The fields of a metatable that the machine reads.
var (
	indexKey      = NewKey("__index")
	newIndexKey   = NewKey("__newindex")
	callKey       = NewKey("__call")
	lengthKey     = NewKey("__len")
	concatKey     = NewKey("__concat")
	equalKey      = NewKey("__eq")
	lessKey       = NewKey("__lt")
	atMostKey     = NewKey("__le")
	modeKey       = NewKey("__mode")
	protectionKey = NewKey("__metatable")
	tostringKey   = NewKey("__tostring")
)

// Metatable returns the metatable of any value, or nil. It does not heed __metatable.
func (t *Thread) Metatable(v Value) *Table {
	switch v.u {
	case tagTable:
		return v.table().Metatable()
	case tagUserdata:
		return v.userdata().meta
	}
	return t.rt.metatables[v.Kind()]
}

// SetMetatable sets the metatable of a table or userdata, or the one that all values of another kind share.
func (t *Thread) SetMetatable(v Value, meta *Table) {
	switch v.u {
	case tagTable:
		if v.table().SetMetatable(meta); meta != nil {
			meta.isMeta = true
		}
		t.rt.heedMode(v.table())
	case tagUserdata:
		v.userdata().meta = meta
	default:
		if meta != nil {
			t.rt.Protect(meta)
		}
		t.rt.metatables[v.Kind()] = meta
	}
}

// Metafield returns a field of a value's metatable, or Nil.
func (t *Thread) Metafield(v Value, name string) Value {
	if meta := t.Metatable(v); meta != nil {
		return meta.GetString(name)
	}
	return Nil
}

// remembered returns the value of a constant key, and notes its slot for the loop.
func (t *Table) remembered(key Key, slot *int32) Value {
	if !t.mayHold(key.hash) {
		return Nil
	}
	found := int(*slot)
	if uint(found) >= uint(len(t.entries)) || !t.entries[found].key.identical(key.value) {
		if found = t.find(key.value, key.hash); found < 0 {
			if t.diverted {
				return t.more.store.Get(key.value)
			}
			return Nil
		}
		*slot, t.entries[found].key = int32(found), key.value
	}
	return t.entries[found].value
}

// indexer returns a metatable's __index. The metatable may be nil.
func (t *Table) indexer() Value {
	if t == nil {
		return Nil
	}
	slot := int32(t.indexSlot)
	handler := t.remembered(indexKey, &slot)
	t.indexSlot = uint16(slot)
	return handler
}

// getField does an instruction that reads a constant name.
func (t *Thread) getField(i *instruction, r window) *Thread {
	o := r.function().env.Value()
	if i.plain != compile.GetGlobal {
		o = *r.at(i.b)
	}
	t.openTop()
	return t.deliver(i, o, i.k, &i.j)
}

// get does an instruction that reads any other key.
func (t *Thread) get(i *instruction, r window) *Thread {
	o, key := *r.at(i.b), i.k
	if i.plain == compile.Get {
		key = *r.at(i.c)
	}
	if o.u == tagTable && o.table().meta == nil && !o.table().diverted {
		*r.at(i.a) = o.table().Get(key)
		return t
	}
	t.openTop()
	return t.deliver(i, o, key, nil)
}

func (t *Thread) deliver(i *instruction, o, key Value, slot *int32) *Thread {
	value, handler := t.lookUp(o, key, i, slot)
	if handler.u != tagNil {
		return t.metamethod(t.register(i.a), 1, toLua, handler, value, key)
	}
	t.stack[t.register(i.a)] = value
	return t
}

// lookUp follows __index until it has the value, or else a function and the object
// to call it on. i is the instruction that asks, if any, and slot its guess, if it has one.
func (t *Thread) lookUp(o, key Value, i *instruction, slot *int32) (value, handler Value) {
	for depth := range maxAncestors {
		var meta *Table
		if o.u == tagTable {
			if slot != nil {
				value = o.table().remembered(Key{key, i.hash}, slot)
			} else {
				value = o.table().Get(key)
			}
			if value.u != tagNil {
				return value, Nil
			}
			meta = o.table().Metatable()
		} else if meta = t.Metatable(o); o.u != tagUserdata && t.rt.proxies != nil {
			if value = t.namedMethod(o, key); value.u != tagNil {
				return value, Nil
			}
		}
		switch handler = meta.indexer(); handler.u {
		case tagNil:
			if o.u != tagTable {
				t.cannotIndex(o, i, depth)
			}
			return Nil, Nil
		case tagNative:
			if get := handler.function().builtin.Get; get != nil {
				if value, answered := get(t, o, key); answered {
					return value, Nil
				}
			}
			return o, handler
		case tagClosure:
			return o, handler
		}
		o = handler
	}
	t.Raise(errors.New("loop in gettable"))
	return Nil, Nil
}

func (t *Thread) cannotIndex(o Value, i *instruction, depth int) {
	if i == nil || depth > 0 {
		t.misuse("index", compile.Name{}, o)
	}
	t.misuse("index", t.operand(i.b), o)
}

// set does an instruction that writes a key.
func (t *Thread) set(i *instruction, r window) *Thread {
	o, key, value := r.function().env.Value(), i.k, *r.at(i.a)
	if i.plain != compile.SetGlobal {
		o = *r.at(i.b)
	}
	if i.plain == compile.Set {
		key = *r.at(i.c)
	}
	if table := o.Table(); table != nil && table.meta == nil && table.plain() {
		t.write(table, key, value, i)
		return t
	}
	t.openTop()
	if o, handler := t.assign(o, key, value, i); handler.u != tagNil {
		return t.metamethod(t.top, 0, toLua, handler, o, key, value)
	}
	return t
}

// write does table[key] = value for an instruction, or for Go if i is nil.
func (t *Thread) write(table *Table, key, value Value, i *instruction) {
	if table.isMeta && key.Is(modeKey.value) {
		t.rt.lateMode = true
	}
	if i == nil || i.plain == compile.Set || table.diverted {
		table.Set(key, value)
		return
	}
	table.checkWrite()
	if slot := table.setEntry(key, i.hash, value); slot >= 0 && value.u != tagNil {
		i.j, table.entries[slot].key = int32(slot), key
	}
}

// assign follows __newindex until it has set the key, or else has a function and the object to call it on.
func (t *Thread) assign(o, key, value Value, i *instruction) (self, handler Value) {
	for depth := range maxAncestors {
		handler = t.Metatable(o).Field(newIndexKey)
		if o.u == tagTable && (handler.u == tagNil || o.table().Get(key).u != tagNil) {
			t.write(o.table(), key, value, i)
			return o, Nil
		}
		switch handler.u {
		case tagNil:
			t.cannotIndex(o, i, depth)
		case tagNative:
			if set := handler.function().builtin.Set; set != nil && set(t, o, key, value) {
				return o, Nil
			}
			return o, handler
		case tagClosure:
			return o, handler
		}
		o = handler
	}
	t.Raise(errors.New("loop in settable"))
	return Nil, Nil
}

// Index returns o[key], through metamethods.
func (t *Thread) Index(o, key Value) Value {
	value, handler := t.lookUp(o, key, nil, nil)
	if handler.u != tagNil {
		return t.CallFirst(handler, value, key)
	}
	return value
}

// SetIndex does o[key] = value, through metamethods.
func (t *Thread) SetIndex(o, key, value Value) {
	if o, handler := t.assign(o, key, value, nil); handler.u != tagNil {
		t.CallFirst(handler, o, key, value)
	}
}

// Field returns o[name], through metamethods.
func (t *Thread) Field(o Value, name string) Value { return t.Index(o, String(name)) }

// SetField does o[name] = value, through metamethods.
func (t *Thread) SetField(o Value, name string, value Value) { t.SetIndex(o, String(name), value) }

// Global returns a global variable, through metamethods.
func (t *Thread) Global(name string) Value { return t.Field(t.rt.globals.Value(), name) }

// SetGlobal sets a global variable, through metamethods.
func (t *Thread) SetGlobal(name string, value Value) { t.SetField(t.rt.globals.Value(), name, value) }

// VisibleMetatable returns what getmetatable does: the __metatable field, if there is one.
func (t *Thread) VisibleMetatable(v Value) Value {
	meta := t.Metatable(v)
	if shown := meta.Field(protectionKey); shown.u != tagNil {
		return shown
	}
	return meta.Value()
}
