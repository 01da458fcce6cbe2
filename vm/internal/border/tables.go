package border

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/machine"
)

// crossed holds the contents of a table in an LTable.
type crossed struct {
	border *Border
	table  *lua.LTable
	// order is how next walked the table before it crossed, if an LTable walks it
	// otherwise. It serves a traversal that was under way, until another starts.
	order *machine.Table
}

// maxGap is how many nils an LTable may need to reach a key. It keeps every small
// whole key in one slice, so t[20240301] = true would take a gigabyte.
const maxGap = 1 << 20

func checkGap(key, entries int) {
	if key-entries > maxGap {
		machine.Abort(fmt.Errorf("%w: a table that Go code holds cannot have the key %d beside so few others", machine.ErrMemory, key))
	}
}

// arrayIndex returns a key as a place in an LTable's slice, or 0.
func arrayIndex(key machine.Value) int {
	if f := key.Float(); f >= 1 && f < float64(lua.MaxArrayIndex) && f == float64(int(f)) {
		return int(f)
	}
	return 0
}

// outside returns the LTable that a table is already, or nil.
func (b *Border) outside(t *machine.Table) *lua.LTable {
	if c, ok := t.Store().(*crossed); ok {
		return c.table
	}
	for _, w := range b.windows {
		if w.behind == t {
			return w.table
		}
	}
	return nil
}

func (b *Border) inTable(table *lua.LTable) *machine.Table {
	if table == nil {
		return nil
	}
	if f := b.forwarded.find(addressOf(table)); f != nil {
		return f.original
	}
	t := b.tables.find(addressOf(table))
	if t == nil {
		t = b.tables.add(addressOf(table), new(machine.Table))
		t.Divert(&crossed{border: b, table: table})
	}
	return t
}

// outTable makes a table cross, with all that it holds. If one of them cannot, none does.
func (b *Border) outTable(root *machine.Table) *lua.LTable {
	if table := b.outside(root); table != nil {
		return table
	}
	type contents struct {
		of    *machine.Table
		pairs []machine.Value
		meta  *machine.Table
		store *crossed
	}
	found, seen := []contents{{of: root}}, map[*machine.Table]bool{root: true}
	reach := func(t *machine.Table) {
		if t != nil && !seen[t] && b.outside(t) == nil {
			seen[t], found = true, append(found, contents{of: t})
		}
	}
	for i := 0; i < len(found); i++ {
		c, last := contents{of: found[i].of, meta: found[i].of.Metatable()}, 0
		for key, value := range c.of.All() {
			c.pairs, last = append(c.pairs, key, value), max(last, arrayIndex(key))
			reach(key.Table())
			reach(value.Table())
		}
		if c.meta != nil && !c.meta.IsProtected() {
			reach(c.meta)
		}
		checkGap(last, len(c.pairs))
		if err := b.runtime.Reserve(int64(16*last + 32*len(c.pairs))); err != nil {
			machine.Abort(err)
		}
		c.store = &crossed{b, b.state.CreateTable(last, max(len(c.pairs)/2-last, 0)), c.of.Order()}
		found[i] = c
	}
	for _, c := range found {
		c.of.Divert(c.store)
		b.tables.add(addressOf(c.store.table), c.of)
	}
	for _, c := range found {
		for i := 0; i < len(c.pairs); i += 2 {
			c.store.table.RawSet(b.Out(c.pairs[i]), b.Out(c.pairs[i+1]))
		}
		c.store.table.Metatable = b.outMetatable(c.meta)
	}
	return found[0].store.table
}

// couldHold reports false for a key that has never crossed, so that asking for it does not make it.
func (c *crossed) couldHold(key machine.Value) bool {
	return key.Table() == nil || c.border.outside(key.Table()) != nil
}

func (c *crossed) Get(key machine.Value) machine.Value {
	if name, ok := key.AsString(); ok {
		return c.border.In(c.table.RawGetString(name))
	} else if !c.couldHold(key) {
		return machine.Nil
	}
	return c.border.In(c.table.RawGet(c.border.Out(key)))
}

func (c *crossed) Set(key, value machine.Value) {
	switch n := arrayIndex(key); {
	case value.IsNil() && c.Get(key).IsNil():
		return
	case value.IsNil() && n > 0 && c.table.RawGetInt(n+1) == lua.LNil && c.table.RawGetInt(max(n-1, 1)) != lua.LNil && n == c.table.Len():
		c.table.RawSetInt(n, lua.LNil)
		c.table.Remove(n) // or else LTable.Len would count back over every nil that a stack has left
		return
	case n > maxGap && c.table.RawGetInt(n) == lua.LNil:
		checkGap(n, c.table.Len())
	}
	c.table.RawSet(c.border.Out(key), c.border.Out(value))
}

func (c *crossed) Next(key machine.Value) (machine.Value, machine.Value) {
	if key.IsNil() {
		c.order = nil
	}
	if c.order != nil {
		for key, _ = c.order.Next(key); !key.IsNil() && c.Get(key).IsNil(); key, _ = c.order.Next(key) {
		}
		return key, c.Get(key)
	}
	after := c.border.Out(key)
	// From past the end of its slice, LTable.Next would skip an entry.
	if n := arrayIndex(key); n > 0 && c.table.RawGetInt(n) == lua.LNil {
		if after = lua.LNil; c.table.Len() > 0 {
			after = lua.LNumber(min(n, c.table.Len()))
		}
	}
	next, value := c.table.Next(after)
	return c.border.In(next), c.border.In(value)
}

func (c *crossed) Len() int { return c.table.Len() }

func (c *crossed) Metatable() *machine.Table { return c.border.In(c.table.Metatable).Table() }

func (c *crossed) SetMetatable(meta *machine.Table) {
	if meta != nil && !meta.IsProtected() {
		c.border.outTable(meta)
	}
	c.table.Metatable = c.border.outMetatable(meta)
}
