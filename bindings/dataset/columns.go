package dataset

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/record"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/vm/machine"
)

// columnOf returns a tensor or a Utf8Buffer as a column that shares it.
func columnOf(state *luat.State, v machine.Value) (dataset.Column, error) {
	if t, ok := luat.Unwrap[*tensor.Tensor](v); ok {
		return dataset.FromTensor(state.Env, t)
	}
	if buffer, ok := luat.Unwrap[*utf8buf.Buffer](v); ok {
		strings, err := buffer.Strings(state.Env)
		return dataset.FromStrings(strings), err
	}
	return dataset.Column{}, fmt.Errorf("a tensor or a tds.Utf8Buffer expected, got %s", state.Type(v))
}

// valueOf returns a column as a tensor or a Utf8Buffer that shares it.
func valueOf(L *machine.Thread, state *luat.State, column dataset.Column) (machine.Value, error) {
	if column.Type() == dataset.String {
		return state.Wrap(L, utf8buf.NewBuffer(column.Strings())).Value(), nil
	}
	t, err := column.Tensor()
	if err != nil {
		return machine.Nil, err
	}
	return state.Wrap(L, t).Value(), nil
}

func returnColumn(c *sig.Call, column dataset.Column) error {
	value, err := valueOf(c.L, c.State, column)
	if err != nil {
		return err
	}
	return c.Return(value)
}

func typeName(typ dataset.Type) string { return strings.ToLower(typ.String()) }

func newDataset(c *sig.Call) error {
	if !c.Has(0) {
		return c.ReturnObject(new(dataset.Dataset), nil)
	}
	return c.ReturnObject(fromFields(c, c.Table(0)))
}

func fromFields(c *sig.Call, fields *machine.Table) (*dataset.Dataset, error) {
	if !isList(fields) {
		return nil, errors.New("the fields must be a list of {name, column} pairs, since their order matters")
	}
	names, columns := make([]string, fields.Len()), make([]dataset.Column, fields.Len())
	for i := range names {
		pair, ok := fields.GetInt(i + 1).AsTable()
		if !ok || !pair.GetInt(1).IsString() {
			return nil, fmt.Errorf("field %d is not a {name, column} pair", i+1)
		}
		var err error
		names[i] = pair.GetInt(1).String()
		if columns[i], err = fieldColumn(c, names[i], pair); err != nil {
			return nil, fmt.Errorf("field %q: %w", names[i], err)
		}
	}
	return dataset.New(c.Env, names, columns)
}

// fieldColumn reads {name, column [, type = ...] [, shape = ...]}.
func fieldColumn(c *sig.Call, name string, pair *machine.Table) (column dataset.Column, err error) {
	o := options{table: pair, asked: []string{"1", "2"}}
	typ, shape := o.text("type"), o.sizes("shape")
	if err := o.done(); err != nil {
		return column, err
	}
	if list, ok := pair.GetInt(2).AsTable(); !ok {
		column, err = columnOf(c.State, pair.GetInt(2))
	} else if column, err = listColumn(c, list); typ == "" && strings.HasSuffix(":"+name, ":lengths") {
		typ = "int"
	}
	if err != nil {
		return column, err
	}
	return recast(c, column, typ, shape)
}

// recast gives a column another type, and its items another shape, where those are set.
func recast(c *sig.Call, column dataset.Column, name string, shape []int) (dataset.Column, error) {
	if name != "" {
		sort, err := dataset.ParseSort(name)
		if err == nil {
			column, err = column.Cast(c.Env, sort, dataset.Casting{})
		}
		if err != nil {
			return column, err
		}
	}
	if shape == nil || len(shape) == 0 && column.Type() == dataset.String {
		return column, nil
	}
	empty, err := dataset.FromBytes(column.Type(), nil, 0, shape...)
	if err != nil {
		return column, err
	}
	return column.Reshape(column.Len()*column.Width()/max(empty.Width(), 1), shape...)
}

// listColumn returns a Lua list of numbers, booleans or strings as a column.
func listColumn(c *sig.Call, list *machine.Table) (dataset.Column, error) {
	const name = "values"
	if list.Len() == 0 {
		return dataset.FromSlice[float64](nil), nil
	}
	reader := newRowReader(c)
	d, err := build(c, list.Len(), dataset.ReadOptions{}, nil, func(i int) (record.Row, error) {
		reader.row = append(reader.row[:0], record.Token{Kind: record.Struct, Len: 1})
		err := reader.value([]byte(name), list.GetInt(i+1), 0)
		return reader.row, err
	})
	if err != nil {
		return dataset.Column{}, err
	}
	if names := d.Schema().Names(); len(names) != 1 || names[0] != name {
		return dataset.Column{}, errors.New("a table of tables is not a column: use a tensor, or dataset.fromRecords")
	}
	return d.Column(name)
}
