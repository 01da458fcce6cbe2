package tds

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"weak"

	"github.com/wicklua/wick/core/elem"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/work"
)

// palette returns n distinct values of every kind but nil.
func palette(n int) []elem.Value {
	values := []elem.Value{
		elem.Bool(false), elem.Bool(true), elem.String(""), elem.String("\x00"),
		elem.Number(math.Inf(-1)), elem.String(strings.Repeat("long", maxShared)),
	}
	for i := len(values); i < n; i++ {
		switch i % 4 {
		case 0:
			values = append(values, elem.Number(float64(i)/3))
		case 1:
			values = append(values, elem.Ref(new(AtomicCounter)))
		default:
			values = append(values, elem.String(strings.Repeat("x", i%150)+fmt.Sprint(i)))
		}
	}
	return values
}

func pick(random *rand.Rand, values []elem.Value) elem.Value {
	return values[random.IntN(len(values))]
}

// hashModel is the plain equivalent of a Hash with one cursor.
type hashModel struct {
	values  map[elem.Value]elem.Value
	order   []elem.Value
	pending []elem.Value // the keys that the cursor has yet to visit
}

func (m *hashModel) set(key, value elem.Value) {
	_, present := m.values[key]
	if value.IsNil() {
		isKey := func(v elem.Value) bool { return v == key }
		delete(m.values, key)
		m.order, m.pending = slices.DeleteFunc(m.order, isKey), slices.DeleteFunc(m.pending, isKey)
		return
	}
	if !present {
		m.order = append(m.order, key)
	}
	m.values[key] = value
}

func TestHashAgainstMap(t *testing.T) {
	for name, blind := range map[string]uint64{"good hash": 0, "weak hash": ^uint64(3), "useless hash": math.MaxUint64} {
		t.Run(name, func(t *testing.T) {
			for seed, size := range []int{8, 40, 300} {
				runHashModel(t, &Hash{blind: blind}, rand.New(rand.NewPCG(uint64(seed), 1)), palette(size))
			}
		})
	}
}

func runHashModel(t *testing.T, h *Hash, random *rand.Rand, values []elem.Value) {
	model := hashModel{values: map[elem.Value]elem.Value{}}
	cursor := h.Cursor()
	for step := range 6000 {
		key, value := pick(random, values), pick(random, values)
		if shrinking := step/1000%2 == 1; random.IntN(4) == 0 != shrinking {
			value = elem.Value{}
		}
		Succeed(t, h.Set(nil, key, value))
		model.set(key, value)

		key = pick(random, values)
		if got := h.Get(key); got != model.values[key] || h.Len() != len(model.order) {
			t.Fatalf("step %d: %v is %v among %d, want %v among %d", step, key, got, h.Len(), model.values[key], len(model.order))
		}
		if step%5 != 0 {
			continue
		}
		key, value, ok := cursor.Next()
		if ok != (len(model.pending) > 0) || ok && (key != model.pending[0] || value != model.values[key]) {
			t.Fatalf("step %d: the cursor gave %v, %v, with %d keys to go", step, key, ok, len(model.pending))
		}
		if ok {
			model.pending = model.pending[1:]
		} else {
			h.check()
			cursor, model.pending = h.Cursor(), slices.Clone(model.order)
		}
	}
}

func TestHashOddKeys(t *testing.T) {
	var h Hash
	one := elem.Number(1)
	if !errors.Is(h.Set(nil, elem.Value{}, one), ErrNilKey) || !errors.Is(h.Set(nil, elem.Number(math.NaN()), one), ErrNaNKey) {
		t.Error("nil or NaN was taken as a key")
	}
	Succeed(t, h.Set(nil, elem.Number(math.Copysign(0, -1)), one))
	if h.Get(elem.Number(0)) != one || !h.Get(elem.Value{}).IsNil() || !h.Get(elem.Bool(false)).IsNil() {
		t.Error("0 is not the same key as -0, and as nothing else")
	}
	Succeed(t, h.Set(nil, one, elem.Number(math.Float64frombits(uint64(stringTag)))))
	if !math.IsNaN(h.Get(one).Number()) {
		t.Error("a NaN with the bits of a tag did not stay a NaN")
	}
}

func TestHashReclaimsMemory(t *testing.T) {
	if invariants {
		t.Skip("checking after every change makes this quadratic")
	}
	var h Hash
	const n = 5 * pageSize
	word := func(i int) elem.Value { return elem.String(fmt.Sprint("word", i)) }
	for i := range n {
		Succeed(t, h.Set(nil, word(i), word(-i)))
	}
	kept := h.Get(word(7)).Text()
	visited := 0
	for key := range h.All() {
		Succeed(t, h.Set(nil, key, elem.Value{}))
		visited++
	}
	Succeed(t, h.Set(nil, word(0), word(0)))
	h.check()
	if visited != n || len(h.index) != minSlots || len(h.entries.pages) != 1 || h.store.strings.dead > 3*n {
		t.Errorf("after %d deletions: %d slots, %d pages, %d dead bytes", visited, len(h.index), len(h.entries.pages), h.store.strings.dead)
	}
	if kept != "word-7" {
		t.Errorf("a string that was handed out became %q", kept)
	}
}

func TestRefusedAllocationChangesNothing(t *testing.T) {
	full := errors.New("full")
	random := rand.New(rand.NewPCG(2, 2))
	env := &work.Env{Reserve: func(int64) error {
		if random.IntN(2) == 0 {
			return full
		}
		return nil
	}}
	var h Hash
	var v Vec
	values, refused := palette(200), 0
	for range 2000 {
		key, value := pick(random, values), pick(random, values)
		want, length := h.Get(key), v.Len()
		if h.Set(env, key, value) == nil {
			want = value
		} else {
			refused++
		}
		if v.Append(env, value) == nil {
			length++
		}
		if h.Get(key) != want || v.Len() != length {
			t.Fatal("the outcome does not match the error")
		}
	}
	h.check()
	v.store.check(v.eachCell)
	if refused == 0 {
		t.Error("nothing was refused")
	}
}

func TestCyclesAreCollected(t *testing.T) {
	h, v := new(Hash), new(Vec)
	Succeed(t, h.Set(nil, elem.Ref(h), elem.Ref(v)))
	Succeed(t, v.Append(nil, elem.Ref(h)))
	watched := weak.Make(h)
	runtime.GC()
	if watched.Value() != nil {
		t.Error("a cycle outlived its last reference")
	}
}

func TestConcurrentWriters(t *testing.T) {
	const writers, each = 4, 300
	var (
		h       Hash
		v       Vec
		tickets AtomicCounter
		group   sync.WaitGroup
	)
	for range writers {
		group.Go(func() {
			for range each {
				key := elem.String(fmt.Sprint(tickets.Inc()))
				if err := errors.Join(h.Set(nil, key, key), v.Append(nil, key)); err != nil || h.Get(key) != key {
					t.Errorf("lost %v: %v", key, err)
				}
				h.Cursor().Next()
			}
		})
	}
	group.Wait()
	if h.Len() != writers*each || v.Len() != writers*each {
		t.Errorf("got %d and %d elements, want %d", h.Len(), v.Len(), writers*each)
	}
}

func TestHashAccessDoesNotAllocate(t *testing.T) {
	if invariants {
		t.Skip("checking allocates")
	}
	var h Hash
	keys := palette(20)
	allocs := testing.AllocsPerRun(10, func() {
		for _, key := range keys {
			Succeed(t, h.Set(nil, key, elem.Number(h.Get(key).Number()+1)))
		}
	})
	if allocs != 0 {
		t.Errorf("updating known keys allocates %v times", allocs)
	}
}

func TestGrowthCanBeStopped(t *testing.T) {
	if invariants {
		t.Skip("checking after each change takes quadratic time")
	}
	var h Hash
	stopped, n := &work.Env{Stop: func() error { return context.Canceled }}, 0
	for ; h.Set(stopped, elem.Number(float64(n)), elem.Bool(true)) == nil; n++ {
		if n > 4*pollEvery {
			t.Fatal("a large index was built without a look at the Env")
		}
	}
	if h.Len() != n || !h.Get(elem.Number(float64(n-1))).Bool() {
		t.Errorf("of %d pairs, %d are left", n, h.Len())
	}
}

// Integers choose their first slot, so these are the keys that could pile up.
func TestPatternedKeysAreFoundQuickly(t *testing.T) {
	const n, mostSteps = 3000, 3 * neighbours
	for name, key := range map[string]func(i int) float64{
		"one first slot":       func(i int) float64 { return float64(i << 16) },
		"two runs on one":      func(i int) float64 { return float64(i/2 + i%2<<20) },
		"fractions amid a run": func(i int) float64 { return float64(i) / 2 },
	} {
		var h Hash
		for i := range n {
			Succeed(t, h.Set(nil, elem.Number(key(i)), elem.Bool(true)))
		}
		steps := 0
		for i := range n {
			var k sought
			k.describe(new(elem.Number(key(i))))
			slot, _ := h.find(&k, h.hash(&k))
			for p, _ := newProbe(h.index, h.hash(&k)); p.slot != slot; p = p.next() {
				steps++
			}
		}
		if steps > n*mostSteps {
			t.Errorf("%s: a search takes %d steps on average", name, steps/n)
		}
	}
}
