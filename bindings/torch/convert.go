package torch

import (
	"fmt"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

const (
	// bytesPerNumber is what a number costs in a Lua table.
	bytesPerNumber = 24
	// bytesPerTable is what an empty Lua table costs.
	bytesPerTable = 128
	// pollInterval is how many elements pass between checks for cancellation.
	pollInterval = 1 << 14
)

func conversionFunctions() []sig.Func {
	return []sig.Func{
		{Name: "totable", Doc: "Returns the elements of a tensor as nested tables, or those of a storage as a list.", Forms: []sig.Form{
			{Params: "x:Tensor", Body: tensorToTable},
			{Params: "s:Storage", Body: storageToTable},
		}},
	}
}

func conversionMethods() []sig.Func {
	funcs := []sig.Func{
		{Name: "copy", Doc: "Copies y into x, converting its type. They need the same number of elements, not the same shape.",
			Forms: sig.One("*x:T y:Tensor", func(c *sig.Call) error { return tensor.Copy(c.Env, c.Tensor(0), c.Tensor(1)) })},
		{Name: "clone", Doc: "Returns a contiguous copy.",
			Forms: sig.One("x:T", func(c *sig.Call) error { return c.ReturnObject(tensor.Clone(c.Env, c.Tensor(0))) })},
		{Name: "contiguous", Doc: "Returns x if it is contiguous, and otherwise a copy that is.",
			Forms: sig.One("x:T", func(c *sig.Call) error { return c.ReturnObject(tensor.Contiguous(c.Env, c.Tensor(0))) })},
		{Name: "type", Doc: "Returns the name of x's class or, given a name, x as that type.",
			Forms: sig.One("x:T [name:string]", func(c *sig.Call) error {
				if !c.Has(1) {
					return c.ReturnString(c.Tensor(0).TypeName())
				}
				typ, err := tensorType(c, c.String(1))
				if err != nil {
					return err
				}
				return convertTo(c, typ)
			})},
		{Name: "typeAs", Doc: "Returns x as the type of y: itself if it has that type, and otherwise a copy.",
			Forms: sig.One("x:T y:Tensor", func(c *sig.Call) error { return convertTo(c, c.Tensor(1).Type()) })},
		{Name: "real", Doc: "Returns x as the default type: itself if it has that type, and otherwise a copy.",
			Forms: sig.One("x:T", func(c *sig.Call) error { return convertTo(c, c.DefaultType) })},
		{Name: "totable", Doc: "Returns the elements as nested tables.", Forms: sig.One("x:T", tensorToTable)},
		{Name: "__tostring__", Doc: "Returns the elements laid out as text, then the type and sizes.",
			Forms: sig.One("x:T", func(c *sig.Call) error { return returning(c.ReturnString)(tensor.Format(c.Env, c.Tensor(0))) })},
	}
	for typ := range tensor.NumTypes {
		funcs = append(funcs, sig.Func{
			Name:  strings.ToLower(typ.String()),
			Doc:   "Returns x as a " + typ.TensorName() + ": itself if it is one, and otherwise a copy.",
			Forms: sig.One("x:T", func(c *sig.Call) error { return convertTo(c, typ) }),
		})
	}
	return forAllTypes(funcs)
}

func convertTo(c *sig.Call, typ tensor.Type) error {
	if c.Tensor(0).Type() == typ {
		return c.Return(c.Value(0))
	}
	return c.ReturnObject(tensor.Convert(c.Env, c.Tensor(0), typ))
}

// toScalar reads a number or, as Lua's arithmetic would, a numeric string.
func toScalar(value machine.Value) (tensor.Scalar, bool) {
	if !value.IsString() {
		return luat.Scalar(value)
	}
	number, ok := value.ToNumber()
	return tensor.Number(number), ok
}

// nesting walks a tensor's elements alongside nested Lua tables.
type nesting struct {
	c      *sig.Call
	cursor tensor.Cursor
	steps  int
}

func (n *nesting) step() error {
	if n.steps++; n.steps%pollInterval == 0 {
		return n.c.Env.Err()
	}
	return nil
}

func tensorToTable(c *sig.Call) error  { return returnTable(c, c.Tensor(0)) }
func storageToTable(c *sig.Call) error { return returnTable(c, c.Storage(0).Tensor()) }

func returnTable(c *sig.Call, x *tensor.Tensor) error {
	if x.Dim() == 0 {
		return c.Return(machine.NewTable(0, 0).Value())
	}
	tablesPerRow := (x.Dim() - 1) * bytesPerTable / max(x.Size(x.Dim()-1), 1)
	if err := c.Env.Allow(x.Len(), bytesPerNumber+tablesPerRow); err != nil {
		return err
	}
	cursor, err := x.Cursor()
	if err != nil {
		return err
	}
	table, err := (&nesting{c: c, cursor: cursor}).gather(x.Sizes())
	if err != nil {
		return err
	}
	return c.Return(table)
}

func (n *nesting) gather(sizes []int) (machine.Value, error) {
	if len(sizes) == 0 {
		n.cursor.Next()
		return machine.Number(n.cursor.Get().Float()), n.step()
	}
	table := machine.NewTable(sizes[0], 0)
	for i := range sizes[0] {
		value, err := n.gather(sizes[1:])
		if err != nil {
			return machine.Nil, err
		}
		table.SetInt(i+1, value)
	}
	return table.Value(), nil
}

// tensorFromTable takes its sizes from the first entry at each depth.
func tensorFromTable(c *sig.Call, typ tensor.Type, table *machine.Table) (*tensor.Tensor, error) {
	var sizes []int
	for row := table; row != nil && row.Len() > 0 && len(sizes) <= tensor.MaxDim; row = row.GetInt(1).Table() {
		sizes = append(sizes, row.Len())
	}
	x, err := tensor.New(c.Env, typ, sizes...)
	if err != nil || len(sizes) == 0 {
		return x, err
	}
	return x, fillFromTable(c, x, table)
}

func fillFromTable(c *sig.Call, x *tensor.Tensor, table *machine.Table) error {
	cursor, err := x.Cursor()
	if err != nil {
		return err
	}
	n := nesting{c: c, cursor: cursor}
	if place, err := n.scatter(table.Value(), x.Sizes()); err != nil {
		return fmt.Errorf("values%s: %w", place, err)
	}
	return nil
}

// scatter also returns where in value an error lies, as in "[2][3]".
func (n *nesting) scatter(value machine.Value, sizes []int) (place string, err error) {
	if len(sizes) == 0 {
		number, ok := toScalar(value)
		if !ok {
			return "", fmt.Errorf("invalid element (not a number): a %s", n.c.State.Type(value))
		}
		n.cursor.Next()
		n.cursor.Set(number)
		return "", n.step()
	}
	row, ok := value.AsTable()
	if !ok {
		return "", fmt.Errorf("invalid tensor definition: a %s where a table is expected", n.c.State.Type(value))
	}
	if row.Len() != sizes[0] {
		return "", fmt.Errorf("invalid tensor sizes: %d entries where the first has %d", row.Len(), sizes[0])
	}
	for i := 1; i <= sizes[0]; i++ {
		if place, err := n.scatter(row.GetInt(i), sizes[1:]); err != nil {
			return fmt.Sprintf("[%d]%s", i, place), err
		}
	}
	return "", nil
}
