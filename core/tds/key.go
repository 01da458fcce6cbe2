package tds

import (
	"hash/maphash"
	"math/bits"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
)

// sought is a key in the form that a search compares. It is worked out once,
// and passed by pointer, because an elem.Value is too large for registers.
type sought struct {
	cell   cell // the key itself, or the bare tag of a string or an object
	text   string
	object elem.Object
}

// describe fills a zero sought.
func (k *sought) describe(key *elem.Value) {
	switch key.Kind() {
	case elem.NumberKind:
		if n := key.Number(); n != 0 { // as in Lua, -0 is the key 0, whose cell is 0
			k.cell = numberCell(n)
		}
	case elem.StringKind:
		k.cell, k.text = stringTag, key.Text()
	case elem.ObjectKind:
		k.cell, k.object = objectTag, key.Object()
	case elem.BoolKind:
		k.cell = boolCell(key.Bool())
	default:
		k.cell = nilCell
	}
}

// recall is describe for a key that the Hash holds.
func (h *Hash) recall(k *sought, c cell) {
	switch k.cell = c; {
	case c.isString():
		k.cell, k.text = stringTag, h.store.strings.text(c.payload())
	case c.isObject():
		k.cell, k.object = objectTag, h.store.objects[c.payload()]
	}
}

func (h *Hash) hash(k *sought) uint64 {
	switch k.cell {
	case stringTag:
		return maphash.String(h.seed, k.text) &^ h.blind
	case objectTag:
		return maphash.Comparable(h.seed, k.object) &^ h.blind
	}
	hash := fold(fold(uint64(k.cell) ^ h.salt))
	// The low half chooses the first slot. Ids then never collide, and those
	// that are close lie in one cache line.
	if n := k.cell.number(); n >= 0 && n < 1<<32 && n == float64(uint32(n)) {
		hash = hash>>32<<32 | uint64(uint32(n))
	}
	return hash &^ h.blind
}

// fold mixes the bits of x. Twice is enough for floats, whose low bits are
// mostly zero, and takes a fraction of the time of package maphash.
func fold(x uint64) uint64 {
	const goldenRatio = 0x9E3779B97F4A7C15
	high, low := bits.Mul64(x, goldenRatio)
	return high ^ low
}

func (h *Hash) matches(c cell, k *sought) bool {
	switch k.cell {
	case stringTag:
		return c.isString() && h.store.strings.text(c.payload()) == k.text
	case objectTag:
		return c.isObject() && h.store.objects[c.payload()] == k.object
	default:
		return c == k.cell
	}
}

func (h *Hash) putKey(env *work.Env, k *sought) (cell, error) {
	switch k.cell {
	case stringTag:
		return h.store.put(env, elem.String(k.text))
	case objectTag:
		return h.store.put(env, elem.Ref(k.object))
	default:
		return k.cell, nil
	}
}
