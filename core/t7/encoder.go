package t7

import (
	"fmt"
	"io"

	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
)

// Save writes a value to a binary file. If it fails, any file that was there
// stays whole. The registry may be nil.
func Save(env *work.Env, path string, registry *elem.Registry, v elem.Value) error {
	return atomicfile.Save(env, path, func(sink io.Writer) error {
		return Encode(env, sink, registry, v)
	})
}

// Encode is [Save] for any sink.
func Encode(env *work.Env, sink io.Writer, registry *elem.Registry, v elem.Value) error {
	w := NewWriter(env, sink)
	if err := NewEncoder(w, registry).WriteValue(v); err != nil {
		return err
	}
	return w.Flush()
}

// An Encoder writes a sequence of values, each object only once. It is an
// [elem.Writer], and belongs to one goroutine.
type Encoder struct {
	*Writer
	registry *elem.Registry
	seen     map[elem.Object]int32
	count    int32
}

// NewEncoder returns an Encoder that writes to w. The registry may be nil.
func NewEncoder(w *Writer, registry *elem.Registry) *Encoder {
	return &Encoder{Writer: w, registry: registry, seen: make(map[elem.Object]int32)}
}

// WriteValue writes the next value.
func (e *Encoder) WriteValue(v elem.Value) error {
	object := v.Object()
	if object == nil {
		return e.WriteScalar(v)
	}
	tag := TagObject
	switch object := object.(type) {
	case *Table:
		tag = TagTable
	case *Function:
		tag = object.Tag
	}
	index, seen := e.seen[object]
	if !seen && tag != TagOldestFunction {
		e.count++
		index, e.seen[object] = e.count, e.count
	}
	if err := e.WriteHead(tag, index); err != nil || seen {
		return err
	}
	if err := e.enter(); err != nil {
		return err
	}
	defer e.leave()
	return e.writeBody(object)
}

func (e *Encoder) writeBody(object elem.Object) error {
	switch object := object.(type) {
	case *Table:
		return e.writePairs(object.Pairs)
	case *Function:
		if err := e.WriteString(object.Bytecode); err != nil {
			return err
		}
		return e.writeTable(object.Upvalues)
	case *Instance:
		if err := e.WriteClass(object.Class, object.Version); err != nil {
			return err
		}
		return e.writeTable(object.Fields)
	}
	t, ok := Lookup(e.registry, object.TypeName())
	if !ok {
		return fmt.Errorf("a %s cannot be saved", object.TypeName())
	}
	if err := e.WriteClass(t.Name, t.Version); err != nil {
		return err
	}
	return t.Write(object, e)
}

// writeTable takes nil for an empty table.
func (e *Encoder) writeTable(table *Table) error {
	if table == nil {
		table = new(Table)
	}
	return e.WriteValue(elem.Ref(table))
}

func (e *Encoder) writePairs(pairs []Pair) error {
	if err := e.WriteLength(len(pairs)); err != nil {
		return err
	}
	for _, pair := range pairs {
		if err := e.WriteValue(pair.Key); err != nil {
			return err
		}
		if err := e.WriteValue(pair.Value); err != nil {
			return err
		}
	}
	return nil
}
