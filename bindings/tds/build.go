package tds

import (
	"errors"
	"fmt"
	"math"

	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/vm/machine"
)

const (
	// maxNesting is how deep the tables given to a constructor may go.
	maxNesting = 20_000
	// containerBytes is roughly what an empty container costs.
	containerBytes = 256
	// pollInterval is how many elements pass between checks for cancellation.
	pollInterval = 1 << 12
)

// A builder turns nested tables into containers. A table that occurs twice is
// copied twice, unless it lies inside itself, which makes a cycle.
type builder struct {
	c     *sig.Call
	open  map[*machine.Table]elem.Object // the tables being converted
	steps int
}

func newBuilder(c *sig.Call) *builder {
	return &builder{c: c, open: map[*machine.Table]elem.Object{}}
}

func (b *builder) hash(table *machine.Table) (elem.Object, error) {
	h := new(tds.Hash)
	return h, b.fill(h, table, func(key, value elem.Value) error { return h.Set(b.c.Env, key, value) })
}

func (b *builder) vec(table *machine.Table) (elem.Object, error) {
	v := new(tds.Vec)
	return v, b.fill(v, table, func(key, value elem.Value) error {
		if key.Kind() != elem.NumberKind {
			return errors.New("lua table with number keys expected")
		}
		i, err := position(key.Number())
		if err != nil {
			return err
		}
		return v.Set(b.c.Env, i, value)
	})
}

func (b *builder) fill(container elem.Object, table *machine.Table, set func(key, value elem.Value) error) error {
	if len(b.open) == maxNesting {
		return fmt.Errorf("tables are nested more than %d deep", maxNesting)
	}
	if err := b.c.Env.Allow(1, containerBytes); err != nil {
		return err
	}
	b.open[table] = container
	defer delete(b.open, table)
	for key, value := range table.All() {
		k, err := b.convert(key)
		if err != nil {
			return err
		}
		v, err := b.convert(value)
		if err != nil {
			return err
		}
		if err := set(k, v); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) convert(value machine.Value) (elem.Value, error) {
	if b.steps++; b.steps%pollInterval == 0 {
		if err := b.c.Env.Err(); err != nil {
			return elem.Value{}, err
		}
	}
	table, ok := b.plainTable(value)
	if !ok {
		return fromLua(b.c, value)
	}
	if container, ok := b.open[table]; ok {
		return elem.Ref(container), nil
	}
	build := b.hash
	if isList(table) {
		build = b.vec
	}
	container, err := build(table)
	return elem.Ref(container), err
}

// plainTable returns value as a table, unless tds.elem can store it as it is.
func (b *builder) plainTable(value machine.Value) (*machine.Table, bool) {
	table, ok := value.AsTable()
	return table, ok && !stored.Of(b.c.State).Added(b.c.L, table.Value())
}

// isList reports whether every key of a table is a position in a Vec.
func isList(table *machine.Table) bool {
	list := true
	for key := range table.All() {
		n := key.Float()
		list = list && n >= 1 && n == math.Floor(n)
	}
	return list
}
