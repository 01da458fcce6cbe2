// Package indices reads the lists of positions that scripts give to gather items.
package indices

import (
	"fmt"
	"math"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/machine"
)

// From returns the positions in a table or a vector, counted from 0. The result
// is not nil, even if there are none.
func From(state *luat.State, v machine.Value) ([]int64, error) {
	if t, ok := luat.Unwrap[*tensor.Tensor](v); ok {
		return fromTensor(state.Env, t)
	}
	list, ok := v.AsTable()
	if !ok {
		return nil, fmt.Errorf("indices must be a LongTensor or a table, not a %s", state.Type(v))
	}
	indices, err := work.Make[int64](state.Env, list.Len())
	for i := range indices {
		n, ok := list.GetInt(i + 1).AsNumber()
		if f := n; !ok || f != math.Trunc(f) || math.Abs(f) > 1<<53 {
			return nil, fmt.Errorf("entry %d of the indices is %.40s, not an integer", i+1, list.GetInt(i+1).String())
		}
		indices[i] = int64(n) - 1
	}
	return indices, err
}

// fromTensor takes any element type, since torch.randperm gives doubles.
func fromTensor(env *work.Env, t *tensor.Tensor) ([]int64, error) {
	if t.Dim() > 1 {
		return nil, fmt.Errorf("indices must be a vector, not a tensor of %d dimensions", t.Dim())
	}
	indices, err := work.Make[int64](env, t.Len())
	if err != nil || len(indices) == 0 {
		return indices, err
	}
	if err := tensor.Copy(env, tensor.From(indices), t); err != nil {
		return nil, err
	}
	for i := range indices {
		if t.Type().IsFloat() {
			if n, _ := t.At(i); n.Float() != float64(indices[i]) {
				return nil, fmt.Errorf("entry %d of the indices is %v, not an integer", i+1, n.Float())
			}
		}
		indices[i]--
	}
	return indices, nil
}
