package dataset

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/jsonl"
	"github.com/wicklua/wick/core/dataset/record"
	"github.com/wicklua/wick/vm/machine"
)

// null holds dataset.null, which stands for a null where nil would cut a list short.
type null struct{ value *machine.Userdata }

func nullOf(L *machine.Thread) machine.Value {
	return machine.Local(L.Runtime(), func() *null {
		value, behaviour := machine.NewUserdata(nil, nil), machine.NewTable(0, 0)
		behaviour.SetString("__tostring", machine.NewFunction(func(L *machine.Thread) int {
			L.Push(machine.String("null"))
			return 1
		}).Value())
		value.SetMetatable(behaviour)
		return &null{value}
	}).value.Value()
}

// A rowReader turns Lua values into tokens.
type rowReader struct {
	*luat.State
	null machine.Value
	row  record.Row
}

func newRowReader(c *sig.Call) *rowReader { return &rowReader{State: c.State, null: nullOf(c.L)} }

func (r *rowReader) value(key []byte, v machine.Value, depth int) error {
	if len(r.row) == cap(r.row) {
		// Tables that share their parts can be far larger as a tree than in memory.
		const tokenBytes = 80
		if err := errors.Join(r.Env.Err(), r.Env.Allow(2*len(r.row), tokenBytes)); err != nil {
			return err
		}
	}
	token := record.Token{Key: key}
	switch v.Kind() {
	case machine.BoolKind:
		if token.Kind = record.Bool; v.Truth() {
			token.Int = 1
		}
	case machine.StringKind:
		token.Kind, token.Text = record.Text, []byte(v.Text())
	case machine.TableKind:
		return r.table(key, v.Table(), depth+1)
	default:
		if !v.IsNil() && !v.Is(r.null) && !setNumber(&token, v) {
			return r.column(key, v)
		}
	}
	r.row = append(r.row, token)
	return nil
}

func (r *rowReader) column(key []byte, v machine.Value) error {
	column, err := columnOf(r.State, v)
	if err != nil {
		return fmt.Errorf("a record cannot hold a %s", r.Type(v))
	}
	r.row, err = record.AppendColumn(r.Env, r.row, key, column)
	return err
}

func (r *rowReader) table(key []byte, table *machine.Table, depth int) error {
	if depth > dataset.MaxDepth {
		return fmt.Errorf("tables are nested more than %d deep, or contain themselves", dataset.MaxDepth)
	}
	self := len(r.row)
	r.row = append(r.row, record.Token{Kind: record.Empty, Key: key})
	for k, v := range table.All() {
		token := &r.row[self]
		token.Len++
		var name []byte
		switch {
		case k.IsString() && token.Kind != record.List:
			token.Kind, name = record.Struct, []byte(k.String())
		case k.IsNumber() && token.Kind != record.Struct && !table.GetInt(token.Len).IsNil():
			token.Kind, v = record.List, table.GetInt(token.Len)
		default:
			return fmt.Errorf("a table with the key %.40s is neither a list nor a struct (dataset.null marks a gap in a list)", k.String())
		}
		if err := r.value(name, v, depth); err != nil {
			return err
		}
	}
	return nil
}

// build returns a dataset of n rows. It takes its fields from a model, or else
// goes through the rows once more to infer them.
func build(c *sig.Call, n int, options dataset.ReadOptions, model *dataset.Dataset, row func(i int) (record.Row, error)) (*dataset.Dataset, error) {
	each := func(take func(record.Row) error) error {
		for i := range n {
			r, err := row(i)
			if err == nil {
				err = errors.Join(c.Env.Err(), take(r))
			}
			if err != nil {
				return fmt.Errorf("record %d: %w", i+1, err)
			}
		}
		return nil
	}
	var builder *record.Builder
	var err error
	if model != nil {
		builder, err = record.Like(c.Env, model)
	} else {
		shape := record.NewShape(c.Env, options)
		if err = each(shape.Observe); err == nil {
			builder, err = shape.Builder()
		}
	}
	if err == nil {
		err = each(builder.Add)
	}
	if err != nil {
		return nil, err
	}
	return builder.Flush()
}

func fromRecords(c *sig.Call) error {
	records, o := c.Table(0), options{table: c.Table(1)}
	model, hasModel := luat.Unwrap[*dataset.Dataset](o.get("like"))
	var reading dataset.ReadOptions
	var prune bool
	var notes *notes
	if !hasModel {
		if reading, prune, notes = o.reading(); !o.get("like").IsNil() {
			o.fail("like", "a dataset")
		}
	}
	if err := o.done(); err != nil {
		return err
	}
	if !isList(records) {
		return errors.New("the records must be a list")
	}
	reader := newRowReader(c)
	d, err := build(c, records.Len(), reading, model, func(i int) (record.Row, error) {
		reader.row = reader.row[:0]
		err := reader.value(nil, records.GetInt(i+1), 0)
		return reader.row, err
	})
	if notes.deliver(); err == nil && prune {
		d, err = d.WithoutIdleMasks(c.Env)
	}
	return c.ReturnObject(d, err)
}

// A rowWriter turns tokens into Lua values.
type rowWriter struct {
	*luat.State
	exact bool // whether an integer beyond 2^53 becomes a string
	bytes int  // about what it has allocated
}

// records yields each record of d as a table.
func (w *rowWriter) records(L *machine.Thread, d *dataset.Dataset) iter.Seq2[machine.Value, error] {
	return func(yield func(machine.Value, error) bool) {
		for row, err := range record.Rows(w.Env, d) {
			value := machine.Nil
			if err == nil {
				value, _, err = w.value(L, row)
			}
			if !yield(value, err) || err != nil {
				return
			}
		}
	}
}

// value returns the first value of row, and the rest.
func (w *rowWriter) value(L *machine.Thread, row record.Row) (_ machine.Value, rest record.Row, err error) {
	t, rest := &row[0], row[1:]
	if w.bytes += 32 + 64*t.Len + len(t.Text); w.bytes > 1<<20 {
		if err := w.Env.Allow(w.bytes, 1); err != nil {
			return machine.Nil, nil, err
		}
		w.bytes = 0
	}
	var table *machine.Table
	switch t.Kind {
	case record.Null:
		return nullOf(L), rest, nil
	case record.Bool:
		return machine.Bool(t.Int != 0), rest, nil
	case record.Int:
		return w.integer(t.Int, t.Unsigned), rest, nil
	case record.Float:
		switch integer, isInteger, held := t.Exact(); {
		case held:
			return machine.Number(t.Float), rest, nil
		case isInteger:
			return w.integer(integer, false), rest, nil
		}
		return machine.String(string(t.Text)), rest, nil // a decimal that no Lua value holds
	case record.Text:
		return machine.String(string(t.Text)), rest, nil
	case record.List:
		table = machine.NewTable(t.Len, 0)
	default:
		table = machine.NewTable(0, t.Len)
	}
	for range t.Len {
		member := &rest[0]
		var value machine.Value
		if value, rest, err = w.value(L, rest); err != nil {
			return machine.Nil, nil, err
		}
		if t.Kind == record.List {
			table.Append(value)
		} else if member.Kind != record.Null {
			table.SetString(string(member.Key), value)
		}
	}
	return table.Value(), rest, nil
}

// at returns record i of d.
func (w *rowWriter) at(L *machine.Thread, d *dataset.Dataset, i int) (value machine.Value, err error) {
	one, err := d.Slice(i, i+1)
	if err != nil {
		return machine.Nil, &dataset.RecordError{Index: int64(i), Records: d.Len()}
	}
	for value, err = range w.records(L, one) {
		break
	}
	return value, err
}

// newRowWriter reads the options in parameter i.
func newRowWriter(c *sig.Call, i int) (*rowWriter, error) {
	o := options{table: c.Table(i)}
	w := &rowWriter{State: c.State, exact: o.flag("exact", false)}
	return w, o.done()
}

func oneRecord(c *sig.Call, d *dataset.Dataset) error {
	w, err := newRowWriter(c, 2)
	if err != nil {
		return err
	}
	value, err := w.at(c.L, d, c.Int(1))
	if err != nil {
		return err
	}
	return c.Return(value)
}

func toRecords(c *sig.Call, d *dataset.Dataset) error {
	w, err := newRowWriter(c, 1)
	if err != nil {
		return err
	}
	list := machine.NewTable(0, 0)
	for value, err := range w.records(c.L, d) {
		if err != nil {
			return err
		}
		list.Append(value)
	}
	return c.Return(list.Value())
}

func eachRecord(c *sig.Call, d *dataset.Dataset) error {
	w, i := &rowWriter{State: c.State}, 0
	return c.Return(machine.NewIterator(func(L *machine.Thread) int {
		if i >= d.Len() {
			return 0
		}
		value, err := w.at(L, d, i)
		if err != nil {
			L.Raise(err)
		}
		i++
		L.Push(machine.Int(i))
		L.Push(value)
		return 2
	}).Value())
}

func toJSON(c *sig.Call, d *dataset.Dataset) error {
	out := allowedText{state: c.State}
	if err := jsonl.Format().Write(c.Env, &out, d.Snapshot(), dataset.WriteOptions{}); err != nil {
		return err
	}
	return c.ReturnString(out.text.String())
}

// allowedText gathers text within the VM's allowance.
type allowedText struct {
	state *luat.State
	text  strings.Builder
}

func (a *allowedText) Write(p []byte) (int, error) {
	if size := a.text.Len() + len(p); size > a.text.Cap() {
		if err := a.state.Env.Allow(size, 2); err != nil {
			return 0, err
		}
	}
	return a.text.Write(p)
}
