package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/blob"
	"github.com/wicklua/wick/vm/machine"
)

// uint16Name is the one type that Caffe2 has and a column does not.
const uint16Name = "uint16"

func toBlob(c *sig.Call) (err error) {
	o := options{table: c.Table(1)}
	b := blob.Blob{Name: c.String(1) + o.text("name")}
	if cursor := sig.Object[*dataset.Cursor](c, 0); cursor != nil {
		b.Cursor = &blob.Cursor{Fields: cursor.Dataset().Schema().Names(), Offsets: cursor.Offsets()}
	} else if b.Tensor, err = blobTensor(c, &o); err != nil {
		return err
	}
	if err := o.done(); err != nil {
		return err
	}
	message, err := b.Marshal(c.Env)
	if err != nil {
		return err
	}
	return c.ReturnString(string(message))
}

func blobTensor(c *sig.Call, o *options) (_ *blob.Tensor, err error) {
	t, typ := &blob.Tensor{Dims: o.sizes("shape")}, o.text("type")
	if t.Uint16 = typ == uint16Name; t.Uint16 {
		typ = "int"
	}
	if t.Values, err = columnOf(c.State, c.Value(0)); err != nil {
		return nil, err
	}
	if t.Dims == nil {
		t.Dims = append([]int{t.Values.Len()}, t.Values.Shape()...)
	}
	t.Values, err = recast(c, t.Values, typ, nil)
	return t, err
}

func fromBlob(c *sig.Call) error {
	texts, err := namesOf(c.Value(0))
	if err != nil {
		return errors.New("the segments of a BlobProto must be a list of strings")
	}
	messages := make([][]byte, len(texts))
	for i, text := range texts {
		messages[i] = []byte(text)
	}
	b, err := blob.Unmarshal(c.Env, messages...)
	if err != nil {
		return err
	}
	about := machine.NewTable(0, 0)
	about.SetString("name", machine.String(b.Name))
	if b.Cursor != nil {
		err = returnCursor(c, b.Cursor)
	} else {
		err = returnTensor(c, b.Tensor, about)
	}
	if err != nil {
		return err
	}
	return c.Return(about.Value())
}

// returnTensor adds to about what a Torch7 tensor cannot say: a type such as
// bool, and a shape with no dimensions or no elements.
func returnTensor(c *sig.Call, t *blob.Tensor, about *machine.Table) (err error) {
	column := t.Values
	about.SetString("shape", numbers(c.L, t.Dims).Value())
	if about.SetString("type", machine.String(typeName(column.Type()))); t.Uint16 {
		about.SetString("type", machine.String(uint16Name))
	}
	if len(t.Dims) > 1 && column.Type() != dataset.String {
		if column, err = dataset.FromBytes(column.Type(), column.Bytes(), t.Dims[0], t.Dims[1:]...); err != nil {
			return err
		}
	}
	return returnColumn(c, column)
}

// returnCursor moves the given cursor, or a new one on the given dataset.
func returnCursor(c *sig.Call, saved *blob.Cursor) error {
	cursor := sig.Object[*dataset.Cursor](c, 1)
	if d := sig.Object[*dataset.Dataset](c, 1); d != nil {
		cursor = d.Cursor()
	}
	if cursor == nil {
		return fmt.Errorf("the BlobProto holds a cursor over the fields %.40q, but no records: give their dataset too", saved.Fields)
	}
	if schema := cursor.Dataset().Schema(); !slices.Equal(schema.Names(), saved.Fields) {
		return fmt.Errorf("the cursor is over the fields %.40q, but the dataset has %s", saved.Fields, schema)
	}
	return c.ReturnObject(cursor, cursor.Seek(saved.Offsets))
}
