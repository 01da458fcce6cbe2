package machine

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// check verifies the rules in Table's comment.
func (t *Table) check() error {
	if n := len(t.items); n > 0 && t.items[n-1].IsNil() {
		return fmt.Errorf("the last of %d items is nil", n)
	}
	if t.more != nil && (t.more.firstItem > len(t.items) || slices.ContainsFunc(t.items[:t.more.firstItem], Value.Truth)) {
		return fmt.Errorf("an item lies before the first, %d", t.more.firstItem)
	}
	removed := 0
	for slot, e := range t.entries {
		n, whole := e.key.index()
		switch {
		case e.value.IsNil():
			removed++
		case whole && 1 <= n && n <= len(t.items)+1:
			return fmt.Errorf("the entry %d lies among %d items", n, len(t.items))
		case whole && n > 0 && !t.sparse, !t.mayHold(e.hash), t.find(e.key, uint32(e.key.hash())) != slot:
			return fmt.Errorf("the entry %v cannot be found", e.key)
		case t.more != nil && slot < t.more.first:
			return fmt.Errorf("the entry %v lies before the first", e.key)
		}
	}
	if cap(t.entries) > fewEntries && removed != t.more.removed {
		return fmt.Errorf("%d entries are removed, and %d are counted", removed, t.more.removed)
	}
	return nil
}

// randomKeys returns a source of keys that collide, cluster and creep as programs' do.
func randomKeys(r *rand.Rand) func(step int) Value {
	others := []Value{True, False, Number(0.5), Number(math.Copysign(0, -1)), Number(1 << 60), Integer(1 << 60), Integer(1<<60 + 1), String("")}
	for range 8 {
		others = append(others, NewTable(0, 0).Value(), String(strings.Repeat("long", 20)+fmt.Sprint(r.IntN(4))))
	}
	spread, mix := 1<<r.IntN(9), 2+r.IntN(5)
	return func(step int) Value {
		switch r.IntN(mix) {
		case 0:
			return Int(r.IntN(spread))
		case 1:
			return Int(step/3 - r.IntN(spread))
		case 2:
			return String(fmt.Sprint("k", r.IntN(spread)))
		case 3:
			return others[r.IntN(len(others))]
		}
		return Int(r.IntN(spread) * 1000)
	}
}

// modelKey is equal for keys that a table takes for one.
func modelKey(v Value) any {
	if f, _ := v.ToNumber(); v.Kind() == WideKind && Number(f).Is(v) {
		return f
	}
	return v.Comparable()
}

func TestTableAgainstMap(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		table, model, nextKey, removals := NewTable(r.IntN(6), r.IntN(12)), map[any]float64{}, randomKeys(r), r.IntN(70)
		set := func(key, value Value) {
			if table.Set(key, value); value.IsNil() {
				delete(model, modelKey(key))
			} else {
				model[modelKey(key)] = value.Float()
			}
		}
		for step := range 1200 {
			key := nextKey(step)
			if want, held := model[modelKey(key)]; held == table.Get(key).IsNil() || table.Get(key).Float() != want {
				t.Fatalf("seed %d: t[%v] is %v, want %v", seed, key, table.Get(key), want)
			}
			if r.IntN(100) < removals {
				set(key, Nil)
			} else {
				set(key, Int(step+1))
			}
			if step%100 != 99 {
				continue
			}
			// A traversal sees each key once, though it removes keys as it goes.
			unseen := len(model)
			for key, value := range table.All() {
				if unseen--; model[modelKey(key)] != value.Float() {
					t.Fatalf("seed %d: next gives %v for %v", seed, value, key)
				}
				if r.IntN(100) < removals {
					set(key, Nil)
				}
			}
			_, past := model[float64(table.Len()+1)]
			if err := table.check(); err != nil || unseen != 0 || past {
				t.Fatalf("seed %d, step %d: %v; %d keys were missed; length %d", seed, step, err, unseen, table.Len())
			}
		}
	}
}

func TestAListFilledInAnyOrderIsWalkedInOrder(t *testing.T) {
	for n := 1; n < 200; n += 7 {
		table := new(Table)
		for _, i := range rand.New(rand.NewPCG(uint64(n), 0)).Perm(n) {
			table.SetInt(i+1, True)
		}
		var keys []float64
		for key := range table.All() {
			keys = append(keys, key.Float())
		}
		if table.Len() != n || len(keys) != n || !slices.IsSorted(keys) {
			t.Errorf("%d keys have the length %d and the order %v", n, table.Len(), keys)
		}
	}
}

func TestRoomFollowsContents(t *testing.T) {
	room := func(t *Table) int { return cap(t.items) + cap(t.entries) }
	queue, stack, cache, doubling := new(Table), new(Table), new(Table), new(Table)
	for i := 1; i <= 20000; i++ {
		queue.SetInt(i, True)
		queue.SetInt(i-10, Nil)
		stack.Append(True)
		cache.SetInt(-i, True)
	}
	for i := 20000; i > 0; i-- {
		stack.SetInt(i, Nil)
		cache.SetInt(-i, Nil)
	}
	cache.SetString("again", True)
	for i := 1; i < 1<<40; i = 2*i + 1 {
		doubling.SetInt(i, True)
	}
	for name, table := range map[string]*Table{"queue": queue, "stack": stack, "cache": cache, "doubling": doubling} {
		if room(table) > 128 {
			t.Errorf("the %s has room for %d", name, room(table))
		}
	}
}

func TestRemovedKeysLeaveChainsShort(t *testing.T) {
	table, object := NewTable(0, 4096), new(Table).Value()
	for range 1000 {
		table.Set(object, True)
		table.Set(object, Nil)
		for _, value := range []Value{True, Nil} {
			table.SetInt(2, value) // an entry, which the next key makes an item
			table.SetInt(1, value)
		}
		table.SetInt(-table.Len()-len(table.entries), True)
	}
	for _, key := range []Value{object, Int(2)} {
		length := 0
		for link := *table.bucket(uint32(key.hash())); link != 0; link = table.entries[link-1].next {
			length++
		}
		if length > 20 {
			t.Errorf("a search for %v passes %d entries", key, length)
		}
	}
}

func TestNextSkipsAnEmptiedStartAtOnce(t *testing.T) {
	table := new(Table)
	for range 500 {
		table.Append(True)
	}
	for i := 1; i <= 400; i++ {
		key, _ := table.Next(Nil)
		table.Set(key, Nil)
	}
	if table.more.firstItem != 399 {
		t.Errorf("next starts at item %d", table.more.firstItem)
	}
	table.Move(7, 450, 1)
	if key, _ := table.Next(Nil); !key.Is(Int(7)) {
		t.Errorf("the first key is %v", key)
	}
}

func TestStacksShrink(t *testing.T) {
	r := New(Config{Stdout: io.Discard, Stderr: io.Discard})
	err := r.Do(t.Context(), func(L *Thread) error {
		deep, err := L.Load("local function f(n) if n > 0 then f(n - 1) end end f(150000)", "deep")
		L.CallFirst(deep.Value())
		if L.Collect(); len(L.stack) > 2*slack || cap(L.frames) > 100 {
			t.Errorf("there is room for %d values and %d frames", len(L.stack), cap(L.frames))
		}
		L.CallFirst(deep.Value())
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestWatchFiresOnceBeforeAWrite(t *testing.T) {
	table, fired := NewList(Int(1), Int(2)), 0
	table.SetString("name", True)
	table.Watch(func() { fired += table.Len() })
	if table.GetInt(2).Float() != 2 || !table.GetString("name").Truth() || fired != 0 {
		t.Fatal("a watched table reads wrongly")
	}
	table.Append(True)
	table.Append(True)
	if fired != 2 || table.Len() != 4 || table.check() != nil {
		t.Errorf("fired %d, length %d, %v", fired, table.Len(), table.check())
	}
}

func TestNoFloatPassesForATag(t *testing.T) {
	for _, bits := range []uint64{tagNil, tagTable, tagClosure, tagCell, tagString | 8, 0x7ff0000000000001, 0xfff8000000000001} {
		if v := Number(math.Float64frombits(bits)); v.Kind() != NumberKind || !math.IsNaN(v.Float()) {
			t.Errorf("%#x became %#x", bits, v.u)
		}
	}
}
