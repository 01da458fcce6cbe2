package parquet

import (
	"bytes"

	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// room is the memory of an element's node, which serves again if chunks are transient.
type room struct {
	valid, data []byte
	bounds      []int64
}

// assemble turns the levels and values that the leaves hold into a node.
func (e *element) assemble(env *work.Env, transient bool) (_ *nested.Node, err error) {
	n, c := &nested.Node{Name: e.name, Kind: e.kind, Size: e.size, Map: e.isMap, Traits: e.traits}, e.leaf
	if !transient {
		e.room = room{}
	}
	if e.kind == nested.List {
		err = e.findLists(env, n)
	} else {
		err = e.findItems(env, n)
	}
	if err != nil {
		return nil, err
	}
	if e.kind == nested.Leaf {
		if n.Len-bytes.Count(n.Valid, []byte{0}) != c.values.count {
			return nil, c.blame(corrupt("its levels do not agree with its values"))
		}
		return n, c.blame(c.typ.fill(env, n, &c.values, &e.room.data))
	}
	n.Children = make([]*nested.Node, len(e.children))
	for i := 0; i < len(e.children) && err == nil; i++ {
		n.Children[i], err = e.children[i].assemble(env, transient)
	}
	return n, err
}

// count returns how many entries have a definition level from one up to another.
func (c *cursor) count(from, to uint8) (n int) {
	for level := from; level < to; level++ {
		n += bytes.Count(c.definitions, []byte{level})
	}
	return n
}

// findItems counts the items of an element, and marks their nulls if there are any.
func (e *element) findItems(env *work.Env, n *nested.Node) (err error) {
	c := e.leaf
	deeper := c.repetition > e.repetition // whether an item may have several entries
	if !deeper && c.count(e.exists, e.present) == 0 {
		n.Len = c.entries - c.count(0, e.exists)
		return nil
	}
	if e.room.valid, err = sized(env, e.room.valid, c.entries); err != nil {
		return err
	}
	valid, exists, present := e.room.valid, e.exists, e.present
	for i, definition := range c.definitions {
		if definition >= exists && (!deeper || c.repetitions[i] <= e.repetition) {
			valid[n.Len] = truth(definition >= present)
			n.Len++
		}
	}
	n.Valid = valid[:n.Len]
	return nil
}

func truth(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// findLists is findItems for lists, which have bounds too.
func (e *element) findLists(env *work.Env, n *nested.Node) (err error) {
	c, inner := e.leaf, e.inList()
	most := c.entries - bytes.Count(c.repetitions, []byte{inner.repetition})
	if e.room.bounds, err = sized(env, e.room.bounds, most+1); err != nil {
		return err
	}
	if e.room.valid, err = sized(env, e.room.valid, most); err != nil {
		return err
	}
	bounds, valid, items := e.room.bounds, e.room.valid, int64(0)
	repetitions, definitions := c.repetitions, c.definitions[:len(c.repetitions)]
	for i := 0; i < len(repetitions); i++ {
		repetition, definition := repetitions[i], definitions[i]
		if repetition <= e.repetition && definition >= e.exists {
			bounds[n.Len], valid[n.Len] = items, truth(definition >= e.present)
			n.Len++
		}
		if repetition <= inner.repetition && definition >= inner.exists {
			items++
		}
		if c.repetition == 1 { // the usual list, whose other items can be leapt over
			rest := bytes.IndexByte(repetitions[i+1:], 0)
			if rest < 0 {
				rest = len(repetitions) - i - 1
			}
			i, items = i+rest, items+int64(rest)
		}
	}
	bounds[n.Len] = items
	n.Bounds, n.Valid = bounds[:n.Len+1], valid[:n.Len]
	return nil
}
