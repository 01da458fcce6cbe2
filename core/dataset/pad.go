package dataset

import (
	"fmt"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Padding says how [Dataset.Pad] makes lists equally long.
type Padding struct {
	// Value fills the places that a list leaves free.
	Value tensor.Scalar

	// Width is the length of a row, at which longer lists are cut. Zero means
	// the longest list, and at least 1.
	Width int

	// Left puts the filling before each list, and cuts a long one at its start.
	Left bool
}

// Pad copies a field that lies in lists into a matrix, with a row for each
// list, and returns the lengths that the rows hold. "x" stands for "x:values".
func (d *Dataset) Pad(env *work.Env, name string, p Padding) (matrix, lengths Column, err error) {
	c := d.contents()
	i, ok := c.schema.byName[name+":values"]
	if _, exact := c.schema.byName[name]; exact || !ok {
		if i, err = c.schema.Index(name); err != nil {
			return matrix, lengths, err
		}
	}
	values, domain := &c.columns[i], c.schema.fields[i].Domain
	switch {
	case domain == 0:
		return matrix, lengths, fmt.Errorf("cannot pad %q, which is not in a list", name)
	case values.typ == String:
		return matrix, lengths, fmt.Errorf("cannot pad %q, which holds strings", name)
	case p.Width < 0:
		return matrix, lengths, fmt.Errorf("invalid width %d", p.Width)
	}
	lists := c.lists[domain-1]
	rows, width := len(lists)-1, p.Width
	if width == 0 {
		width = max(lists.longest(), 1)
	}
	if matrix, err = filled(env, values, rows, width, p.Value); err != nil {
		return matrix, lengths, err
	}
	kept, size := make([]int32, rows), values.itemBytes()
	for row := range rows {
		if err := poll(env, row); err != nil {
			return matrix, lengths, err
		}
		from, to := lists.start(row), lists.start(row+1)
		n, at := min(to-from, width), row*width
		if p.Left {
			from, at = to-n, at+width-n
		}
		copy(matrix.data[at*size:], values.data[from*size:(from+n)*size])
		kept[row] = int32(n)
	}
	return matrix, FromSlice(kept), nil
}

func (b boundaries) longest() int {
	var longest int64
	for i, end := range b[1:] {
		longest = max(longest, end-b[i])
	}
	return int(longest)
}

// filled returns rows of width items like those of a column, all set to value.
func filled(env *work.Env, like *Column, rows, width int, value tensor.Scalar) (Column, error) {
	shape := append([]int{width}, like.shape...)
	if rows == 0 || like.width == 0 {
		return like.blank().Reshape(rows, shape...)
	}
	t, err := tensor.New(env, like.typ.stored(), append([]int{rows}, shape...)...)
	if err == nil {
		err = tensor.Fill(env, t, value)
	}
	if err != nil {
		return Column{}, err
	}
	matrix, err := FromTensor(env, t)
	if err != nil {
		return Column{}, err
	}
	if f := value.Float(); !like.typ.IsFloat() && matrix.At(0).Float() != f {
		return Column{}, fmt.Errorf("cannot pad a column of %v with %v", like.typ, f)
	}
	matrix.typ, matrix.logical = like.typ, like.logical
	return matrix, nil
}
