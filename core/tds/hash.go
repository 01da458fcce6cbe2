package tds

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/internal/hugepage"
	"github.com/wicklua/wick/core/work"
)

// MaxHashLen is the most pairs that a Hash holds.
const MaxHashLen = 1 << 30

// Errors for keys that could never be found again.
var (
	ErrNilKey = errors.New("hash index is nil")
	ErrNaNKey = errors.New("hash index is NaN")
)

// A Hash maps keys to values and remembers the order in which keys came, so
// loops and saved files are reproducible. Objects are keys by identity. The
// zero Hash is empty and ready. It is safe for concurrent use.
type Hash struct {
	// The pairs lie in entries, oldest first. The index finds them by
	// probing:
	//
	//	index    [     ][tag│2][ dead ][tag│1][tag│4][     ] ...
	//	                     │              │      │
	//	entries    1:(key, value)  2:(key, value)  3:deleted  4:(key, value)
	//
	// An index of 2^k slots needs k bits to number an entry. The other 32-k
	// hold more of the key's hash, so that a probe seldom touches an entry in
	// vain, at 4 bytes a slot. Deleting only leaves marks. They are swept when
	// an insertion rebuilds the index, the one time that entries move.
	mu      sync.Mutex
	index   []uint32
	entries entryList
	store   store
	count   int    // entries that are not deleted
	first   int    // every entry before this one is deleted
	era     *era   // set while a cursor may hold positions in entries
	blind   uint64 // bits to clear in every hash; tests force collisions with it
	seed    maphash.Seed
	salt    uint64 // the seed for numbers
}

const (
	emptySlot = 0
	deadSlot  = math.MaxUint32 // no entry has this number, as the index is never full
	minSlots  = 8
)

// capacity returns how many entries, deleted or not, an index may serve.
func capacity(slots int) int { return slots - slots/4 }

// TypeName returns "tds.Hash".
func (*Hash) TypeName() string { return "tds.Hash" }

// Len returns the number of pairs.
func (h *Hash) Len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.count
}

// Get returns the value of key, or nil. It does not allocate.
func (h *Hash) Get(key elem.Value) elem.Value {
	var k sought
	k.describe(&key)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.count == 0 {
		return elem.Value{}
	}
	if _, e := h.find(&k, h.hash(&k)); e != nil {
		return h.store.value(e.value)
	}
	return elem.Value{}
}

// Set gives key a value, or deletes key if the value is nil. After an error
// the Hash holds what it held before.
func (h *Hash) Set(env *work.Env, key, value elem.Value) error {
	var k sought
	switch k.describe(&key); k.cell {
	case nilCell:
		return ErrNilKey
	case nanCell:
		return ErrNaNKey
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if invariants {
		defer h.check()
	}
	if h.index == nil {
		if err := h.rebuild(env, 1); err != nil {
			return err
		}
	}
	hash := h.hash(&k)
	slot, e := h.find(&k, hash)
	switch {
	case e == nil && value.IsNil():
		return nil
	case e == nil:
		return h.insert(env, slot, hash, &k, value)
	}

	fresh, err := h.store.put(env, value)
	if err != nil {
		return err
	}
	h.store.release(e.value)
	e.value = fresh
	if value.IsNil() {
		h.delete(slot, e)
	}
	if h.store.wasteful(2 * h.entries.len) {
		h.store.compact(h.entries.cells)
	}
	return nil
}

// A probe walks the slots where a hash may lie: a few neighbours, which share a
// cache line, and then a few more a stride away. Integers start at their own
// value, so ids fill a long run of slots, and the stride leaps clear of that.
type probe struct {
	slot, stride uint32
	steps        uint32
	mask         uint32 // of the bits that number slots and entries
}

const neighbours = 8

// newProbe also returns the tag that the hash has in a slot.
func newProbe(index []uint32, hash uint64) (p probe, tag uint32) {
	mask, high := uint32(len(index)-1), uint32(hash>>32)
	// An odd stride reaches every slot.
	return probe{slot: uint32(hash) & mask, stride: high | 1, mask: mask}, high &^ mask
}

func (p probe) next() probe {
	p.slot++
	if p.steps++; p.steps%neighbours == 0 {
		p.slot += p.stride - neighbours
	}
	p.slot &= p.mask
	return p
}

// find returns the slot and entry of key. If key is absent, it returns no
// entry, and the slot where key belongs.
func (h *Hash) find(k *sought, hash uint64) (uint32, *entry) {
	reusable := -1
	for p, tag := newProbe(h.index, hash); ; p = p.next() {
		switch held := h.index[p.slot]; {
		case held == emptySlot && reusable >= 0:
			return uint32(reusable), nil
		case held == emptySlot:
			return p.slot, nil
		case held == deadSlot:
			if reusable < 0 {
				reusable = int(p.slot)
			}
		case held&^p.mask == tag:
			if e := h.entries.at(int(held&p.mask) - 1); h.matches(e.key, k) {
				return p.slot, e
			}
		}
	}
}

// insert adds a key that find did not find.
func (h *Hash) insert(env *work.Env, slot uint32, hash uint64, k *sought, value elem.Value) error {
	if h.count == MaxHashLen {
		return fmt.Errorf("a tds.Hash holds at most %d pairs", MaxHashLen)
	}
	mostlyDeleted := h.entries.len > pageSize && h.count < h.entries.len/4
	if h.entries.len == capacity(len(h.index)) || mostlyDeleted {
		if err := h.rebuild(env, h.count+h.count/2+1); err != nil {
			return err
		}
		slot, _ = h.find(k, hash)
	}
	if err := h.entries.makeRoom(env); err != nil {
		return err
	}
	keyCell, err := h.putKey(env, k)
	if err != nil {
		return err
	}
	valueCell, err := h.store.put(env, value)
	if err != nil {
		h.store.release(keyCell)
		return err
	}
	h.entries.push(entry{keyCell, valueCell})
	_, tag := newProbe(h.index, hash)
	h.index[slot] = tag | uint32(h.entries.len)
	h.count++
	return nil
}

// delete removes an entry whose value is already released.
func (h *Hash) delete(slot uint32, e *entry) {
	h.store.release(e.key)
	e.key = nilCell
	h.index[slot] = deadSlot
	h.count--
	for h.first < h.entries.len && h.entries.at(h.first).deleted() {
		h.first++
	}
}

// rebuild sweeps out what was deleted, and makes an index for n entries. It
// changes nothing until the index is whole, so it can be stopped.
func (h *Hash) rebuild(env *work.Env, n int) error {
	index, err := work.Make[uint32](env, max(minSlots, 1<<bits.Len(uint(n+n/3))))
	if err != nil {
		return err
	}
	hugepage.Prefer(index)
	if h.index == nil {
		h.seed, h.salt = maphash.MakeSeed(), rand.Uint64()
	}

	// Hashing a batch before placing it lets the cache misses overlap.
	var hashes [64]uint64
	var k sought
	placed := uint32(0)
	for start := 0; start < h.entries.len; start += len(hashes) {
		if start > 0 && start%pollEvery == 0 {
			if err := env.Err(); err != nil {
				return err
			}
		}
		batch := hashes[:0]
		for i := start; i < min(start+len(hashes), h.entries.len); i++ {
			if e := h.entries.at(i); !e.deleted() {
				h.recall(&k, e.key)
				batch = append(batch, h.hash(&k))
			}
		}
		for _, hash := range batch {
			p, tag := newProbe(index, hash)
			for index[p.slot] != emptySlot {
				p = p.next()
			}
			placed++
			index[p.slot] = tag | placed
		}
	}

	if h.count < h.entries.len {
		h.endEra()
		h.entries.squeeze()
		h.first = 0
	}
	h.index = index
	return nil
}
