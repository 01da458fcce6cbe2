package torch

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

func tensorClass(methods []sig.Func) sig.Class {
	forms := sig.One("values:table", func(c *sig.Call) error {
		return c.ReturnObject(tensorFromTable(c, c.Type, c.Table(0)))
	})
	for _, l := range layouts() {
		forms = append(forms, sig.Form{Params: l.params, Body: func(c *sig.Call) error {
			x := tensor.Empty(c.Type)
			return c.ReturnObject(x, l.apply(c, x, 0))
		}})
	}
	return sig.Class{
		Name:            "torch.*Tensor",
		Doc:             "Makes a tensor: from nested tables, as a view of a tensor or a storage, or of zeros in the given sizes.",
		New:             forms,
		Methods:         methods,
		NamesAreMethods: true,
		Get:             getIndexed,
		Set:             setIndexed,
	}
}

// layout is a way to say what a tensor views, shared by the constructor and
// the method set. Its parameters start at the given place in the form.
type layout struct {
	params string
	apply  func(c *sig.Call, x *tensor.Tensor, at int) error
}

func layouts() []layout {
	return []layout{
		{"source:T", func(c *sig.Call, x *tensor.Tensor, at int) error { return x.Set(c.Tensor(at)) }},
		{"storage:S", func(c *sig.Call, x *tensor.Tensor, at int) error {
			return x.SetStorage(c.Env, c.Storage(at), 0, []int{c.Storage(at).Len()}, nil)
		}},
		{"storage:S offset:index sizes:LongStorage [strides:LongStorage]", func(c *sig.Call, x *tensor.Tensor, at int) error {
			return setStrided(c, x, c.Storage(at), c.Int(at+1), at+2)
		}},
		{"storage:S offset:index sizesAndStrides:sizes", func(c *sig.Call, x *tensor.Tensor, at int) error {
			var sizesThenStrides [2][]int
			for i, n := range c.Sizes() {
				sizesThenStrides[i%2] = append(sizesThenStrides[i%2], n)
			}
			return x.SetStorage(c.Env, c.Storage(at), c.Int(at+1), sizesThenStrides[0], sizesThenStrides[1])
		}},
		{"sizes:LongStorage strides:LongStorage", func(c *sig.Call, x *tensor.Tensor, at int) error {
			return setStrided(c, x, nil, 0, at)
		}},
		{"sizes:sizes", func(c *sig.Call, x *tensor.Tensor, _ int) error {
			if err := x.Set(tensor.Empty(x.Type())); err != nil {
				return err
			}
			return x.Resize(c.Env, c.Sizes()...)
		}},
	}
}

// setStrided takes sizes and optional strides from two parameters in a row.
func setStrided(c *sig.Call, x *tensor.Tensor, s *tensor.Storage, offset, at int) error {
	sizes, strides := ints(c.Storage(at)), ints(c.Storage(at+1))
	if c.Has(at+1) && len(strides) != len(sizes) {
		return fmt.Errorf("%d sizes and %d strides are inconsistent", len(sizes), len(strides))
	}
	return x.SetStorage(c.Env, s, offset, sizes, strides)
}

// ints reads a LongStorage of sizes or strides. One more than the most
// dimensions is enough for core to refuse them.
func ints(s *tensor.Storage) []int {
	longs := tensor.Elements[int64](s)
	values := make([]int, min(len(longs), tensor.MaxDim+1))
	for i := range values {
		values[i] = int(longs[i])
	}
	return values
}

func shapeMethods() []sig.Func {
	var set []sig.Form
	for _, l := range layouts() {
		set = append(set, sig.Form{Params: "*x:T " + l.params, Body: func(c *sig.Call) error { return l.apply(c, c.Tensor(0), 1) }})
	}
	dim := count((*tensor.Tensor).Dim)
	return forAllTypes([]sig.Func{
		{Name: "dim", Doc: "Returns the number of dimensions.", Forms: dim},
		{Name: "nDimension", Doc: "Returns the number of dimensions.", Forms: dim},
		{Name: "nElement", Doc: "Returns the number of elements.", Forms: count((*tensor.Tensor).Len)},
		{Name: "size", Doc: "Returns the size of one dimension, or all sizes as a LongStorage.", Forms: perDimension((*tensor.Tensor).Size)},
		{Name: "__len__", Doc: "Returns the sizes as a LongStorage: #x.",
			Forms: sig.One("x:T", func(c *sig.Call) error { return returnAll(c, (*tensor.Tensor).Size) })},
		{Name: "stride", Doc: "Returns the stride of one dimension, or all strides as a LongStorage.", Forms: perDimension((*tensor.Tensor).Stride)},
		{Name: "storage", Doc: "Returns the storage that the tensor views, or nil if it has none.",
			Forms: sig.One("x:T", func(c *sig.Call) error {
				if s := c.Tensor(0).Storage(); s != nil {
					return c.ReturnObject(s, nil)
				}
				return c.Return(machine.Nil)
			})},
		{Name: "storageOffset", Doc: "Returns the index in the storage of the first element.",
			Forms: count(func(x *tensor.Tensor) int { return x.Offset() + 1 })},
		elementSize(),
		{Name: "__factory", Doc: "Returns an empty tensor.", Static: true,
			Forms: sig.One("", func(c *sig.Call) error { return c.ReturnObject(tensor.Empty(c.Type), nil) })},
		{Name: "isTensor", Doc: "Tells whether a value is a tensor.", Static: true, Forms: isFamily("Tensor")},
		{Name: "isContiguous", Doc: "Tells whether the elements lie side by side, in row-major order.",
			Forms: sig.One("x:T", func(c *sig.Call) error { return c.ReturnBool(c.Tensor(0).IsContiguous()) })},
		{Name: "isSize", Doc: "Tells whether the tensor has exactly these sizes.",
			Forms: sig.One("x:T sizes:sizes", func(c *sig.Call) error { return c.ReturnBool(c.Tensor(0).HasSize(c.Sizes()...)) })},
		{Name: "isSameSizeAs", Doc: "Tells whether two tensors have the same sizes.",
			Forms: sig.One("x:T y:Tensor", func(c *sig.Call) error { return c.ReturnBool(c.Tensor(0).SameSize(c.Tensor(1))) })},
		{Name: "isSetTo", Doc: "Tells whether two tensors are the same view of one storage.",
			Forms: sig.One("x:T y:T", func(c *sig.Call) error { return c.ReturnBool(c.Tensor(0).IsSetTo(c.Tensor(1))) })},
		{Name: "set", Doc: "Makes x view what the constructor would, given the same arguments.", Forms: set},
		{Name: "resize", Doc: "Gives x new sizes, growing its storage if need be.", Forms: []sig.Form{
			{Params: "*x:T sizes:sizes", Body: func(c *sig.Call) error { return c.Tensor(0).Resize(c.Env, c.Sizes()...) }},
			{Params: "*x:T sizes:LongStorage strides:LongStorage", Body: func(c *sig.Call) error {
				x := c.Tensor(0)
				return setStrided(c, x, x.Storage(), x.Offset(), 1)
			}},
		}},
		{Name: "resizeAs", Doc: "Gives x the sizes of y, growing its storage if need be.",
			Forms: sig.One("*x:T y:Tensor", func(c *sig.Call) error { return c.Tensor(0).ResizeAs(c.Env, c.Tensor(1)) })},
	})
}

// forAllTypes offers functions to HalfTensor too, which has no arithmetic.
func forAllTypes(funcs []sig.Func) []sig.Func { return forTypes(sig.AllTypes, funcs) }

// forTypes gives element types to the functions that name none.
func forTypes(types sig.Types, funcs []sig.Func) []sig.Func {
	for i := range funcs {
		if funcs[i].Types == 0 {
			funcs[i].Types = types
		}
	}
	return funcs
}

func elementSize() sig.Func {
	return sig.Func{Name: "elementSize", Doc: "Returns the bytes in one element.", Static: true,
		Forms: sig.One("", func(c *sig.Call) error { return c.ReturnInt(c.Type.Size()) })}
}

func count(of func(*tensor.Tensor) int) []sig.Form {
	return sig.One("x:T", func(c *sig.Call) error { return c.ReturnInt(of(c.Tensor(0))) })
}

func perDimension(of func(*tensor.Tensor, int) int) []sig.Form {
	return sig.One("x:T [dim:index]", func(c *sig.Call) error {
		if !c.Has(1) {
			return returnAll(c, of)
		}
		if err := c.Tensor(0).CheckDim(c.Int(1)); err != nil {
			return err
		}
		return c.ReturnInt(of(c.Tensor(0), c.Int(1)))
	})
}

func returnAll(c *sig.Call, of func(*tensor.Tensor, int) int) error {
	values := make([]int64, c.Tensor(0).Dim())
	for d := range values {
		values[d] = int64(of(c.Tensor(0), d))
	}
	return c.ReturnObject(tensor.StorageFrom(values), nil)
}
