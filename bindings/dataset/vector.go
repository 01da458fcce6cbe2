package dataset

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

func vectorClass() sig.Class {
	const self, offered = "v:dataset.TensorVector", " x:Tensor|tds.Utf8Buffer"
	return sig.Class{
		Name: "dataset.TensorVector",
		Doc:  "Makes an empty list of tensors, which can keep a fair sample of all that it is offered.",
		New:  []sig.Form{{Body: func(c *sig.Call) error { return c.ReturnObject(new(dataset.TensorVector), nil) }}},
		Methods: []sig.Func{
			sig.Method("append", "*"+self+offered, "Adds a copy of x.", func(c *sig.Call, v *dataset.TensorVector) error {
				column, err := columnOf(c.State, c.Value(1))
				if err != nil {
					return err
				}
				return v.Append(c.Env, column)
			}),
			sig.Method("collect", "*"+self+offered+" limit:int", "Offers a copy of x to a reservoir sample of up to limit tensors.",
				func(c *sig.Call, v *dataset.TensorVector) error {
					return collect(c, []*dataset.TensorVector{v}, []machine.Value{c.Value(1)})
				}),
			sig.Method("concat", self, "Joins the tensors along their first dimension.", func(c *sig.Call, v *dataset.TensorVector) error {
				whole, err := v.Concat(c.Env)
				if err != nil {
					return err
				}
				return returnColumn(c, whole)
			}),
			sig.Method("__len__", self, "Returns the number of tensors: #v.",
				func(c *sig.Call, v *dataset.TensorVector) error { return c.ReturnInt(v.Len()) }),
		},
		Get:  getTensor,
		Type: new(dataset.TensorVectorType()),
	}
}

func getTensor(c *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
	i, ok := whole(key)
	if !ok {
		return machine.Nil, nil
	}
	column, ok := self.(*dataset.TensorVector).At(i - 1)
	if !ok {
		return machine.Nil, nil
	}
	return valueOf(c.L, c.State, column)
}

func collectAll(c *sig.Call) error {
	vectors, err := objectsOf[*dataset.TensorVector](c, 0)
	if err != nil {
		return err
	}
	values := make([]machine.Value, c.Table(1).Len())
	for i := range values {
		values[i] = c.Table(1).GetInt(i + 1)
	}
	return collect(c, vectors, values)
}

// collect takes its limit from the third parameter.
func collect(c *sig.Call, vectors []*dataset.TensorVector, values []machine.Value) (err error) {
	columns := make([]dataset.Column, len(values))
	for i, value := range values {
		if columns[i], err = columnOf(c.State, value); err != nil {
			return fmt.Errorf("element %d: %w", i+1, err)
		}
	}
	return dataset.Collect(c.Env, randomOf(c), c.Int(2), vectors, columns)
}
