package param

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

// A Dict holds a layer's parameters: values under the ids 0 to 31, in the order
// they came. The zero Dict is empty and ready. It is safe for concurrent use.
//
// A Dict that knows the type of its layer also knows the names of its ids, and
// which of them hold floats.
type Dict struct {
	mu      sync.Mutex
	entries []entry // replaced and never changed, so a reader needs the lock only to fetch it
	layer   *catalog.Type
	owned   bool // by a Layer
	// hinted, unless nil, is set whenever the dictionary may have gained shape hints.
	hinted *atomic.Bool
}

type entry struct {
	Value
	id uint8
	// These say how the text was written, for Check.
	repeated, misread bool
}

// NewDict returns an empty dictionary for a type of layer, or for none if that is "".
func NewDict(layerType string) *Dict { return &Dict{layer: typeNamed(layerType)} }

func typeNamed(layerType string) *catalog.Type {
	if layerType == "" {
		return nil
	}
	return catalog.Named(layerType)
}

func (d *Dict) view() ([]entry, *catalog.Type) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.entries, d.layer
}

func (d *Dict) list() []entry {
	entries, _ := d.view()
	return entries
}

func find(entries []entry, id int) int {
	for i := range entries {
		if int(entries[i].id) == id {
			return i
		}
	}
	return -1
}

// put adds an entry, or gives an id that is there already its new value.
func put(entries []entry, e entry) []entry {
	if i := find(entries, int(e.id)); i >= 0 {
		entries[i] = e
		return entries
	}
	return append(entries, e)
}

// Len returns the number of ids that have a value.
func (d *Dict) Len() int { return len(d.list()) }

// Get returns the value of an id, which is the zero Value if there is none.
func (d *Dict) Get(id int) Value {
	entries := d.list()
	if i := find(entries, id); i >= 0 {
		return entries[i].Value
	}
	return Value{}
}

// integer returns what a layer gets when it asks for an int: the bits of any number.
func (d *Dict) integer(id int, fallback int64) int64 {
	if v := d.Get(id); v.kind == KindInt || v.kind == KindFloat {
		return int64(int32(v.word))
	}
	return fallback
}

// All yields the ids and values that d has now, in order.
func (d *Dict) All() iter.Seq2[int, Value] {
	entries := d.list()
	return func(yield func(int, Value) bool) {
		for _, e := range entries {
			if !yield(int(e.id), e.Value) {
				return
			}
		}
	}
}

// Clone returns a copy.
func (d *Dict) Clone() *Dict {
	entries, layer := d.view()
	return &Dict{entries: entries, layer: layer}
}

// Clear removes every value.
func (d *Dict) Clear() { d.restore(nil) }

func (d *Dict) restore(entries []entry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entries = entries
	if d.hinted != nil && find(entries, catalog.ShapeHints) >= 0 {
		d.hinted.Store(true)
	}
}

// reportHints sets the flag that d is to raise, and returns the one that it had.
func (d *Dict) reportHints(flag *atomic.Bool) (old *atomic.Bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	old, d.hinted = d.hinted, flag
	return old
}

// Name returns the name of an id, such as "num_output", or "".
func (d *Dict) Name(id int) string {
	_, layer := d.view()
	return layer.Field(id).Name
}

// ID returns the id that has a name. The error lists the names that there are.
func (d *Dict) ID(name string) (int, error) {
	_, layer := d.view()
	if id, ok := layer.ID(name); ok {
		return id, nil
	}
	if layer == nil || !layer.Builtin() {
		return 0, fmt.Errorf("no parameter is called %s: only those of ncnn's own layers have names", quote(name))
	}
	var names []string
	for _, field := range layer.Fields {
		if field.Name != "" {
			names = append(names, field.Name)
		}
	}
	return 0, fmt.Errorf("%s has no parameter %s, only %s", layer.Name, quote(name), strings.Join(names, ", "))
}

// Set gives an id a value, of whatever kind. The zero Value removes the id.
func (d *Dict) Set(id int, v Value) error {
	return d.update(id, func(Value, catalog.Kind) (Value, error) {
		if v.kind == KindString && !spellable(v.data) {
			return v, errUnspellable
		}
		return v, v.checkSize()
	})
}

var errUnspellable = errors.New("a string cannot hold a quote, a line break or a NUL")

func (v Value) checkSize() error {
	if v.kind == KindString {
		return checkStringLen(len(v.data))
	}
	return checkArrayLen(v.Len())
}

func checkStringLen(n int) error {
	if n < 0 || n > maxString {
		return fmt.Errorf("a string of %d bytes, where the range is 0..%d", n, maxString)
	}
	return nil
}

func checkArrayLen(n int) error {
	if n < 0 || n > maxArray {
		return fmt.Errorf("an array of %d elements, where the range is 0..%d", n, maxArray)
	}
	return nil
}

// SetNumber gives an id a number, of the type that the layer expects. Where
// that is unknown, the number is an int if it is whole and replaces no float.
func (d *Dict) SetNumber(id int, number float64) error {
	return d.update(id, func(old Value, want catalog.Kind) (Value, error) {
		return numberAs(takesFloats(old, want, number), number)
	})
}

// SetNumbers is [Dict.SetNumber] for an array, whose elements all get one type.
func (d *Dict) SetNumbers(id int, numbers []float64) error {
	return d.update(id, func(old Value, want catalog.Kind) (Value, error) {
		floats := takesFloats(old, want, numbers...)
		var array arrayBuilder
		for _, number := range numbers {
			element, err := numberAs(floats, number)
			if err != nil {
				return Value{}, err
			}
			array.add(element)
		}
		if floats {
			return array.finish(KindFloats), checkArrayLen(len(numbers))
		}
		return array.finish(KindInts), checkArrayLen(len(numbers))
	})
}

func takesFloats(old Value, want catalog.Kind, numbers ...float64) bool {
	switch want {
	case catalog.Float, catalog.Floats:
		return true
	case catalog.Int, catalog.Ints:
		return false
	case catalog.FloatBits: // Numbers this large are the bits of floats already.
		return !slices.ContainsFunc(numbers, func(x float64) bool { return x >= 1<<23 })
	}
	// Past 2^53 every float64 is whole, so being whole says nothing.
	return old.kind == KindFloat || old.kind == KindFloats ||
		slices.ContainsFunc(numbers, func(x float64) bool { return x != math.Trunc(x) || math.Abs(x) > 1<<53 })
}

func numberAs(float bool, x float64) (Value, error) {
	const roundsToInfinity = 0x1.ffffffp127
	switch {
	case float && math.Abs(x) >= roundsToInfinity && !math.IsInf(x, 0):
		return Value{}, fmt.Errorf("%.14g is out of range for a 32-bit float", x)
	case float:
		return Float(float32(x)), nil
	case x != math.Trunc(x):
		return Value{}, fmt.Errorf("an integer is expected, not %.14g", x)
	case x < math.MinInt32 || x > math.MaxInt32:
		return Value{}, fmt.Errorf("%.14g is out of range for a 32-bit int", x)
	}
	return Int(int32(x)), nil
}

func (d *Dict) update(id int, compute func(old Value, want catalog.Kind) (Value, error)) error {
	if id < 0 || id >= catalog.IDs {
		return idRangeError(id)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var old Value
	i := find(d.entries, id)
	if i >= 0 {
		old = d.entries[i].Value
	}
	switch v, err := compute(old, d.layer.Field(id).Kind); {
	case err != nil:
		return fmt.Errorf("%s: %w", describeID(d.layer, id), err)
	case v.kind != KindNone:
		d.entries = put(slices.Clone(d.entries), entry{Value: v, id: uint8(id)})
		if d.hinted != nil && id == catalog.ShapeHints {
			d.hinted.Store(true)
		}
	case i >= 0:
		d.entries = slices.Delete(slices.Clone(d.entries), i, i+1)
	}
	return nil
}

func idRangeError(id int) error {
	return fmt.Errorf("id %d is outside the range 0..%d", id, catalog.IDs-1)
}

// describeID returns "id 0 (num_output)", or as much of that as is known.
func describeID(layer *catalog.Type, id int) string {
	if name := layer.Field(id).Name; name != "" {
		return fmt.Sprintf("id %d (%s)", id, name)
	}
	return fmt.Sprintf("id %d", id)
}
