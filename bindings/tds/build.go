package tds

import (
	"errors"
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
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
	open  map[*lua.LTable]elem.Object // the tables being converted
	steps int
}

func newBuilder(c *sig.Call) *builder {
	return &builder{c: c, open: map[*lua.LTable]elem.Object{}}
}

func (b *builder) hash(table *lua.LTable) (elem.Object, error) {
	h := new(tds.Hash)
	return h, b.fill(h, table, func(key, value elem.Value) error { return h.Set(b.c.Env, key, value) })
}

func (b *builder) vec(table *lua.LTable) (elem.Object, error) {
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

func (b *builder) fill(container elem.Object, table *lua.LTable, set func(key, value elem.Value) error) error {
	if len(b.open) == maxNesting {
		return fmt.Errorf("tables are nested more than %d deep", maxNesting)
	}
	if err := b.c.Env.Allow(1, containerBytes); err != nil {
		return err
	}
	b.open[table] = container
	defer delete(b.open, table)
	for key, value := table.Next(lua.LNil); key != lua.LNil; key, value = table.Next(key) {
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

func (b *builder) convert(value lua.LValue) (elem.Value, error) {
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
func (b *builder) plainTable(value lua.LValue) (*lua.LTable, bool) {
	table, ok := value.(*lua.LTable)
	return table, ok && !stored.Of(b.c.State).Added(b.c.L, table)
}

// isList reports whether every key of a table is a position in a Vec.
func isList(table *lua.LTable) bool {
	list := true
	table.ForEach(func(key, _ lua.LValue) {
		n, _ := key.(lua.LNumber)
		list = list && n >= 1 && float64(n) == math.Floor(float64(n))
	})
	return list
}
