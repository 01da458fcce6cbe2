package arrow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/encoded"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

const absent = nested.Absent

var errOutside = errors.New("corrupt: an offset or an index is outside its array")

// A gatherer copies the items of arrays at given indices. One mechanism thus cuts
// batches, expands dictionaries and runs, and drops what lies under a null list.
// An array is nil where there are no records to take.
type gatherer struct {
	env        *work.Env
	wants      func(path string) bool
	categories map[string]categories // by path
}

// categories are the entries of a dictionary, which many batches share.
type categories struct {
	of      arrow.ArrayData
	entries *utf8buf.Strings
}

func (g *gatherer) gather(field arrow.Field, path string, a arrow.Array, picks []int) (_ *nested.Node, err error) {
	n := &nested.Node{Len: len(picks)}
	var typ arrow.DataType
	n.Traits, typ = arrowmeta.Unwrap(field)
	a, picks, dictionary, err := resolve(n, a, picks)
	if err != nil {
		return nil, err
	}
	switch typ := typ.(type) {
	case *arrow.StructType:
		return n, g.members(n, typ, path, a, picks)
	case arrow.ListLikeType:
		return n, g.lists(n, typ, path, a, picks)
	}
	if parts := arrowmeta.IntervalParts[typ.ID()]; parts != nil {
		return n, g.intervals(n, parts, typ, a, picks)
	}
	sort, ok := arrowmeta.SortOf(typ, &n.Traits)
	if !ok {
		return nil, fmt.Errorf("the type %.200s has no equal in a dataset: the option fields can leave out %q", typ, path)
	}
	if dictionary == a && a != nil && a.Len() <= nested.MaxCategories {
		if n.Categories, err = g.categoriesOf(path, a, sort); err != nil {
			return nil, err
		}
	}
	return n, g.leaf(n, sort, a, picks)
}

// resolve follows the picks through whatever encodes a, to the array that has the
// values, and notes the nulls on the way. It also returns any dictionary that it met.
func resolve(n *nested.Node, a arrow.Array, picks []int) (_ arrow.Array, _ []int, dictionary arrow.Array, _ error) {
	for a != nil {
		mayBeNull, allNull := a.NullN() != 0, a.DataType().ID() == arrow.NULL
		for k, i := range picks {
			if i >= a.Len() {
				return nil, nil, nil, errOutside
			}
			if i != absent && !allNull && (!mayBeNull || !a.IsNull(i)) {
				continue
			}
			if n.Valid == nil {
				picks, n.Valid = slices.Clone(picks), slices.Repeat([]byte{1}, len(picks))
			}
			picks[k], n.Valid[k] = absent, 0
		}
		var follow func(int) int
		switch outer := a.(type) {
		case array.ExtensionArray:
			a = outer.Storage()
			continue
		case *array.Dictionary:
			a, follow, dictionary = outer.Dictionary(), outer.GetValueIndex, outer.Dictionary()
		case *array.RunEndEncoded:
			a, follow = outer.Values(), func(i int) int { return encoded.FindPhysicalIndex(outer.Data(), outer.Offset()+i) }
		default:
			return a, picks, dictionary, nil
		}
		picks = slices.Clone(picks)
		for k, i := range picks {
			if i == absent {
				continue
			}
			if picks[k] = follow(i); picks[k] < 0 {
				return nil, nil, nil, errOutside
			}
		}
	}
	return nil, picks, nil, nil
}

func (g *gatherer) categoriesOf(path string, a arrow.Array, sort dataset.Sort) (*utf8buf.Strings, error) {
	if known := g.categories[path]; known.of == a.Data() {
		return known.entries, nil
	}
	var picks []int
	for i := range a.Len() {
		if !a.IsNull(i) {
			picks = append(picks, i)
		}
	}
	n := &nested.Node{Len: len(picks)}
	err := g.leaf(n, sort, a, picks)
	var entries utf8buf.Builder
	for i := 0; i < n.Len && err == nil; i++ {
		err = entries.Add(g.env, nested.Element(&n.Values, i))
	}
	g.categories[path] = categories{a.Data(), new(entries.Strings())}
	return g.categories[path].entries, err
}

func (g *gatherer) members(n *nested.Node, typ *arrow.StructType, path string, a arrow.Array, picks []int) error {
	n.Kind = nested.Struct
	for i, field := range typ.Fields() {
		inner := nested.Member(path, field.Name, i)
		if !g.wants(inner) {
			continue
		}
		var member arrow.Array
		if a != nil {
			member = a.(*array.Struct).Field(i)
		}
		child, err := g.gather(field, inner, member, picks)
		if err != nil {
			return err
		}
		n.Children = append(n.Children, child.Named(field.Name, i))
	}
	return g.env.Err()
}

func (g *gatherer) lists(n *nested.Node, typ arrow.ListLikeType, path string, a arrow.Array, picks []int) error {
	n.Kind, n.Bounds = nested.List, make([]int64, len(picks)+1)
	lists, _ := a.(array.ListLike)
	var values arrow.Array
	if a != nil {
		values = lists.ListValues()
	}
	for k, i := range picks {
		var from, to int64
		if i != absent {
			from, to = lists.ValueOffsets(i)
		}
		if from < 0 || from > to || to > int64(values.Len()) || n.Bounds[k]+to-from < 0 {
			return errOutside
		}
		n.Bounds[k+1] = n.Bounds[k] + to - from
	}
	items, err := work.Make[int](g.env, n.Start(n.Len))
	if err != nil {
		return err
	}
	for k, i := range picks {
		if list := items[n.Start(k):n.Start(k+1)]; len(list) > 0 {
			from, _ := lists.ValueOffsets(i)
			for j := range list {
				list[j] = int(from) + j
			}
		}
	}
	field := typ.ElemField()
	switch typ := typ.(type) {
	case *arrow.FixedSizeListType:
		n.Size = int(typ.Len())
	case *arrow.MapType:
		keys, values := typ.KeyField(), typ.ItemField()
		keys.Name, values.Name = "keys", "values"
		n.Map, field = true, arrow.Field{Type: arrow.StructOf(keys, values)}
	}
	item, err := g.gather(field, path+":values", values, items)
	n.Children = []*nested.Node{item}
	return err
}

func (g *gatherer) intervals(n *nested.Node, parts []arrowmeta.IntervalPart, typ arrow.DataType, a arrow.Array, picks []int) error {
	n.Kind = nested.Struct
	size, at := typ.(arrow.FixedWidthDataType).Bytes(), 0
	for _, part := range parts {
		column, err := nested.Zeros(g.env, dataset.Sort{Type: part.Type}, n.Len)
		if err != nil {
			return err
		}
		for k, i := range picks {
			if i != absent {
				copy(nested.Element(&column, k), buffer(a, size)[i*size:][at:size])
			}
		}
		at += part.Type.Size()
		n.Children = append(n.Children, &nested.Node{Name: part.Name, Len: n.Len, Valid: slices.Clone(n.Valid), Values: column})
	}
	return nil
}

// buffer returns the memory of an array whose values have a fixed size.
func buffer(a arrow.Array, size int) []byte {
	if buffer := a.Data().Buffers()[1]; buffer != nil {
		return slices.Clip(buffer.Bytes())[a.Data().Offset()*size:]
	}
	return nil
}

func (g *gatherer) leaf(n *nested.Node, sort dataset.Sort, a arrow.Array, picks []int) (err error) {
	switch {
	case len(picks) == 0 || sort.Logical.Meaning == dataset.Null:
		n.Values, err = nested.Zeros(g.env, sort, len(picks))
		return err
	case sort.Logical.Meaning == dataset.Decimal:
		size := sort.Logical.Bits / 8
		all, raw := buffer(a, size), make([]byte, size)
		return n.SetDecimals(g.env, sort.Logical, func(k int) []byte {
			copy(raw, all[picks[k]*size:][:size])
			slices.Reverse(raw)
			return raw
		})
	case sort.Type == dataset.String:
		return g.strings(n, sort.Logical, a, picks)
	}
	if n.Values, err = nested.Zeros(g.env, sort, len(picks)); err != nil {
		return err
	}
	data, size := n.Values.Bytes(), sort.Type.Size()
	if truths, ok := a.(*array.Boolean); ok {
		for k, i := range picks {
			if i != absent && truths.Value(i) {
				data[k] = 1
			}
		}
		return nil
	}
	// The low bytes come first, so an unsigned integer is widened by leaving zeros after it.
	stored := a.DataType().(arrow.FixedWidthDataType).Bytes()
	all := buffer(a, stored)
	for k := 0; k < len(picks); {
		i, run := picks[k], 1
		if i != absent {
			for stored == size && k+run < len(picks) && picks[k+run] == i+run {
				run++
			}
			copy(data[k*size:], all[i*stored:(i+run)*stored])
		}
		k += run
	}
	return nil
}

func (g *gatherer) strings(n *nested.Node, l dataset.Logical, a arrow.Array, picks []int) (err error) {
	var texts utf8buf.Builder
	asText, isText := a.(interface{ Value(int) string })
	for k := 0; k < len(picks) && err == nil; k++ {
		switch i := picks[k]; {
		case i == absent:
			err = texts.Add(g.env, nil)
		case isText:
			err = texts.AddString(g.env, asText.Value(i))
		default:
			err = texts.Add(g.env, a.(interface{ Value(int) []byte }).Value(i))
		}
	}
	if err == nil {
		n.Values, err = dataset.FromStrings(texts.Strings()).WithLogical(l)
	}
	return err
}
