package arrow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// absent is the pick of an item that is null, or lies in a null struct.
const absent = -1

// gather copies the items of an array at the given indices. One mechanism thus
// cuts batches, expands dictionaries, and drops what lies under a null list.
func gather(env *work.Env, a arrow.Array, picks []int) (_ *nested.Node, err error) {
	n, copied := &nested.Node{Len: len(picks)}, false
	mayBeNull, allNull := a.NullN() != 0, a.DataType().ID() == arrow.NULL
	for k, i := range picks {
		if i >= a.Len() {
			return nil, errOutside
		}
		if i != absent && !allNull && (!mayBeNull || !a.IsNull(i)) {
			continue
		}
		if !copied {
			picks, n.Valid, copied = slices.Clone(picks), slices.Repeat([]byte{1}, len(picks)), true
		}
		picks[k], n.Valid[k] = absent, 0
	}
	switch a := a.(type) {
	case array.ExtensionArray:
		return gather(env, a.Storage(), picks)
	case *array.Dictionary:
		entries := slices.Clone(picks)
		for k, i := range picks {
			if i == absent {
				continue
			}
			if entries[k] = a.GetValueIndex(i); entries[k] < 0 {
				return nil, errOutside
			}
		}
		return gather(env, a.Dictionary(), entries)
	case *array.Struct:
		n.Kind, n.Children = nested.Struct, make([]*nested.Node, a.NumField())
		for i, field := range a.DataType().(*arrow.StructType).Fields() {
			if n.Children[i], err = gather(env, a.Field(i), picks); err != nil {
				return nil, err
			}
			n.Children[i].Name = field.Name
		}
		return n, env.Err()
	case array.ListLike:
		return n, gatherLists(env, n, a, picks)
	case interface{ Value(int) string }:
		return n, gatherStrings(env, n, picks, a.Value)
	case interface{ Value(int) []byte }:
		return n, gatherStrings(env, n, picks, func(i int) string { return string(a.Value(i)) })
	}
	return n, gatherNumbers(env, n, a, picks)
}

var errOutside = errors.New("corrupt: an offset or an index is outside its array")

func gatherLists(env *work.Env, n *nested.Node, a array.ListLike, picks []int) error {
	n.Kind, n.Bounds = nested.List, make([]int64, len(picks)+1)
	for k, i := range picks {
		var from, to int64
		if i != absent {
			from, to = a.ValueOffsets(i)
		}
		if from < 0 || from > to || to > int64(a.ListValues().Len()) || n.Bounds[k]+to-from < 0 {
			return errOutside
		}
		n.Bounds[k+1] = n.Bounds[k] + to - from
	}
	items, err := work.Make[int](env, n.Start(n.Len))
	if err != nil {
		return err
	}
	for k, i := range picks {
		if list := items[n.Start(k):n.Start(k+1)]; len(list) > 0 {
			from, _ := a.ValueOffsets(i)
			for j := range list {
				list[j] = int(from) + j
			}
		}
	}
	item, err := gather(env, a.ListValues(), items)
	if err != nil {
		return err
	}
	switch typ := a.DataType().(type) {
	case *arrow.FixedSizeListType:
		n.Size = int(typ.Len())
	case *arrow.MapType:
		n.Map, item = true, nested.Pair(item.Children[0], item.Children[1])
	}
	n.Children = []*nested.Node{item}
	return nil
}

func gatherStrings(env *work.Env, n *nested.Node, picks []int, value func(int) string) error {
	var texts utf8buf.Builder
	for _, i := range picks {
		var text string
		if i != absent {
			text = value(i)
		}
		if err := texts.AddString(env, text); err != nil {
			return err
		}
	}
	n.Values = dataset.FromStrings(texts.Strings())
	return nil
}

// plainTypes are those whose bytes are taken as they are. Dates and times are
// counts of their unit.
var plainTypes = map[arrow.Type]dataset.Type{
	arrow.UINT8: dataset.Byte, arrow.INT8: dataset.Char, arrow.INT16: dataset.Short, arrow.INT32: dataset.Int,
	arrow.INT64: dataset.Long, arrow.UINT64: dataset.Long,
	arrow.FLOAT16: dataset.Half, arrow.FLOAT32: dataset.Float, arrow.FLOAT64: dataset.Double,
	arrow.DATE32: dataset.Int, arrow.TIME32: dataset.Int,
	arrow.DATE64: dataset.Long, arrow.TIME64: dataset.Long, arrow.TIMESTAMP: dataset.Long, arrow.DURATION: dataset.Long,
}

func gatherNumbers(env *work.Env, n *nested.Node, a arrow.Array, picks []int) (err error) {
	if err := env.Allow(len(picks), 8); err != nil {
		return err
	}
	switch a := a.(type) {
	case *array.Null:
		n.Values = dataset.FromSlice(make([]float64, len(picks)))
	case *array.Boolean:
		bytes := pick(picks, func(i int) (b uint8) {
			if a.Value(i) {
				b = 1
			}
			return b
		})
		n.Values, err = dataset.FromBytes(dataset.Bool, bytes.Bytes(), len(picks))
	case *array.Uint16:
		n.Values = pick(picks, func(i int) int32 { return int32(a.Value(i)) })
	case *array.Uint32:
		n.Values = pick(picks, func(i int) int64 { return int64(a.Value(i)) })
	default:
		return gatherBytes(n, a, picks)
	}
	return err
}

// gatherBytes takes the numbers that are best read straight from their buffer.
func gatherBytes(n *nested.Node, a arrow.Array, picks []int) (err error) {
	typ, plain := plainTypes[a.DataType().ID()]
	decimal, isDecimal := a.DataType().(arrow.DecimalType)
	if !plain && !isDecimal {
		return fmt.Errorf("the type %v has no equal in a dataset: the option fields can leave it out", a.DataType())
	}
	size := a.DataType().(arrow.FixedWidthDataType).Bytes()
	var all []byte
	if buffer := a.Data().Buffers()[1]; buffer != nil {
		all = slices.Clip(buffer.Bytes())[a.Data().Offset()*size:]
	}
	if isDecimal {
		n.Values = pick(picks, func(i int) float64 {
			digits := slices.Clone(all[i*size:][:size])
			slices.Reverse(digits)
			return nested.Decimal(digits, decimal.GetScale())
		})
		return nil
	}
	data := make([]byte, len(picks)*size)
	for k := 0; k < len(picks); {
		i, run := picks[k], 1
		if i != absent {
			for k+run < len(picks) && picks[k+run] == i+run {
				run++
			}
			copy(data[k*size:], all[i*size:(i+run)*size])
		}
		k += run
	}
	n.Values, err = dataset.FromBytes(typ, data, len(picks))
	n.Unsigned = a.DataType().ID() == arrow.UINT64
	return err
}

func pick[E tensor.Element](picks []int, value func(int) E) dataset.Column {
	values := make([]E, len(picks))
	for k, i := range picks {
		if i != absent {
			values[k] = value(i)
		}
	}
	return dataset.FromSlice(values)
}
