package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/vm/machine"
)

// options reads a table of options. It keeps its first error for done, which
// also refuses any key that nobody asked for, so that a misspelling is noticed.
type options struct {
	table *machine.Table // nil if the script gave none
	asked []string
	err   error
}

func (o *options) get(name string) machine.Value {
	if o.table == nil {
		return machine.Nil
	}
	o.asked = append(o.asked, name)
	return o.table.GetString(name)
}

func (o *options) fail(name, want string) {
	if o.err == nil {
		o.err = fmt.Errorf("the option %s must be %s", name, want)
	}
}

func (o *options) done() error {
	if o.table == nil || o.err != nil {
		return o.err
	}
	for key := range o.table.All() {
		if !slices.Contains(o.asked, key.Text()) {
			slices.Sort(o.asked)
			return fmt.Errorf("unknown option %.40q: the options are %s", key.String(), strings.Join(slices.Compact(o.asked), ", "))
		}
	}
	return nil
}

// choice returns a boolean option, or nil if it is absent.
func (o *options) choice(name string) *bool {
	switch v := o.get(name); v.Kind() {
	case machine.BoolKind:
		return new(v.Truth())
	case machine.NilKind:
	default:
		o.fail(name, "true or false")
	}
	return nil
}

func (o *options) flag(name string, fallback bool) bool {
	if choice := o.choice(name); choice != nil {
		return *choice
	}
	return fallback
}

func (o *options) text(name string) string {
	v := o.get(name)
	if !v.IsNil() && !v.IsString() {
		o.fail(name, "a string")
	}
	return v.Text()
}

// character returns an option that is one of the allowed bytes, or 0 if it is absent.
func (o *options) character(name, allowed string) byte {
	text := o.text(name)
	if text == "" {
		return 0
	}
	if len(text) > 1 || !strings.Contains(allowed, text) {
		o.fail(name, fmt.Sprintf("one of the characters %q", allowed))
	}
	return text[0]
}

func whole(v machine.Value) (int, bool) {
	n, ok := v.AsNumber()
	f := n
	return int(max(min(f, 1<<53), -1<<53)), ok && f == math.Trunc(f)
}

// count returns an integer option, which may not be below least.
func (o *options) count(name string, least, fallback int) int {
	v := o.get(name)
	if v.IsNil() {
		return fallback
	}
	n, ok := whole(v)
	if !ok || n < least {
		o.fail(name, fmt.Sprintf("an integer of at least %d", least))
	}
	return n
}

// sizes returns a list of sizes, or nil if it is absent.
func (o *options) sizes(name string) []int {
	v := o.get(name)
	list, ok := v.AsTable()
	if !ok {
		if !v.IsNil() {
			o.fail(name, "a list of integers")
		}
		return nil
	}
	sizes := make([]int, list.Len())
	for i := range sizes {
		if sizes[i], ok = whole(list.GetInt(i + 1)); !ok || sizes[i] < 0 {
			o.fail(name, "a list of integers")
		}
	}
	return sizes
}

// names returns an option that is a name or a list of them.
func (o *options) names(name string) []string {
	v := o.get(name)
	if v.IsNil() {
		return nil
	}
	names, err := namesOf(v)
	if err != nil {
		o.fail(name, "a list of field names")
	}
	return names
}

func namesOf(v machine.Value) ([]string, error) {
	if name, ok := v.AsString(); ok {
		return []string{name}, nil
	}
	list, ok := v.AsTable()
	if !ok || !isList(list) {
		return nil, fmt.Errorf("a list of field names expected, got %s", v.Kind())
	}
	names := make([]string, list.Len())
	for i := range names {
		name, ok := list.GetInt(i + 1).AsString()
		if !ok {
			return nil, fmt.Errorf("name %d is a %s, not a string", i+1, list.GetInt(i+1).Kind())
		}
		names[i] = name
	}
	return names, nil
}

// isList reports whether a table has the key 1, or else no key at all.
func isList(table *machine.Table) bool {
	key, _ := table.Next(machine.Nil)
	return key.IsNil() || table.Len() > 0
}

// byField visits an option that is a table from field names to values.
func (o *options) byField(name, want string, visit func(field string, value machine.Value) bool) {
	v := o.get(name)
	table, ok := v.AsTable()
	if ok {
		for key, value := range table.All() {
			ok = ok && key.IsString() && visit(key.String(), value)
		}
	}
	if !ok && !v.IsNil() {
		o.fail(name, want)
	}
}

func (o *options) shard() dataset.Shard {
	pair := o.sizes("shard")
	if pair == nil {
		return dataset.Shard{}
	}
	if len(pair) != 2 || pair[0] < 1 || pair[0] > pair[1] {
		o.fail("shard", "{i, n}, with i from 1 to n")
		return dataset.Shard{}
	}
	return dataset.Shard{Index: pair[0] - 1, Count: pair[1]}
}

func (o *options) batching() dataset.Batching {
	return dataset.Batching{Enforce: o.flag("enforce", false), Loop: o.flag("loop", false)}
}

func (o *options) dialect() dataset.Dialect {
	return dataset.Dialect{Separator: o.character("separator", ",;\t| :^~\x01\x1f"), Verbatim: o.flag("verbatim", false)}
}

// notes takes the notes of a reading or a writing, which may come from another
// goroutine, to the list that the script gave. It may be nil.
type notes struct {
	list    *machine.Table
	mu      sync.Mutex
	pending []string
}

func (o *options) notes() (*notes, dataset.Notes) {
	list, ok := o.get("notes").AsTable()
	if !ok {
		if !o.get("notes").IsNil() {
			o.fail("notes", "a list, to which they are added")
		}
		return nil, nil
	}
	n := &notes{list: list}
	return n, func(note string) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.pending = append(n.pending, note)
	}
}

func (n *notes) deliver() {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, note := range n.pending {
		n.list.Append(machine.String(note))
	}
	n.pending = nil
}

// writing returns the options of save and of a writer.
func (o *options) writing() (format string, w dataset.WriteOptions, n *notes) {
	n, w.Notes = o.notes()
	w.Dialect = o.dialect()
	return o.text("format"), w, n
}

// reading returns the options that say how records become fields. Prune says
// that the masks are wanted only where there are nulls.
func (o *options) reading() (r dataset.ReadOptions, prune bool, n *notes) {
	r.Fields, r.Round, r.Fill = o.names("fields"), o.flag("round", false), map[string]dataset.Fill{}
	r.Types, r.Logicals = map[string]dataset.Type{}, map[string]dataset.Logical{}
	n, r.Notes = o.notes()
	o.byField("types", "a table from field names to types", func(field string, name machine.Value) bool {
		sort, err := dataset.ParseSort(name.String())
		if r.Types[field], r.Logicals[field] = sort.Type, sort.Logical; o.err == nil {
			o.err = err
		}
		return true
	})
	fill := func(field string, value machine.Value) bool {
		switch value.Kind() {
		case machine.WideKind:
			n, ok := value.AsInt64()
			r.Fill[field] = dataset.Fill{Number: float64(n), Integer: n}
			return ok
		case machine.NumberKind:
			r.Fill[field] = dataset.Fill{Number: value.Float()}
		case machine.StringKind:
			r.Fill[field] = dataset.Fill{Text: value.Text()}
		case machine.BoolKind:
			if r.Fill[field] = (dataset.Fill{}); value.Truth() {
				r.Fill[field] = dataset.Fill{Number: 1}
			}
		default:
			return false
		}
		return true
	}
	if v := o.get("fill"); v.Kind() == machine.BoolKind || !fill("", v) {
		o.byField("fill", "a number, a string, or a table from field names to those", fill)
	}
	switch v := o.get("mask"); {
	case v.Is(machine.False):
	case v.Is(machine.True), v.Is(machine.String("auto")):
		r.Mask, prune = []string{""}, !v.Is(machine.True)
	default:
		r.Mask = o.names("mask")
	}
	return r, prune, n
}
