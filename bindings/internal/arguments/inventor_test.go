package arguments

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// inventor makes arguments that mostly suit a form. Those of one call share an
// element type and the length of most dimensions, so that many calls get past
// the checks.
type inventor struct {
	*rand.Rand
	L         *machine.Thread
	samples   *machine.Table // what testdata/samples.lua returns
	typ       tensor.Type
	dim, side int
	made      []*tensor.Tensor
}

func oneOf[V any](in *inventor, choices ...V) V { return choices[in.IntN(len(choices))] }

func (in *inventor) rarely() bool { return in.IntN(12) == 0 }

// parameter matches one in a form of the help, such as "[x: Tensor|number = 1]" or "text".
var parameter = regexp.MustCompile(`(\[?)([\w.]+)(?:: ([^ ,\]]+))?(?: = [^,\]]+)?`)

// arguments returns those of one call. A typed class, such as torch.IntTensor, fixes their element type.
func (in *inventor) arguments(class, params string) (args []machine.Value) {
	in.dim, in.side, in.made = oneOf(in, 1, 2, 2, 2, 3, 3, 4, 5), oneOf(in, 1, 2, 3, 3, 4), nil
	in.typ = typeIn(class, oneOf(in, tensor.Double, tensor.Float, tensor.Type(in.IntN(int(tensor.NumTypes)))))
	for _, match := range parameter.FindAllStringSubmatch(params, -1) {
		optional, name, kind := match[1] != "", match[2], oneOf(in, strings.Split(match[3], "|")...)
		switch {
		case optional && in.IntN(3) == 0:
		case name == "..." || strings.HasSuffix(kind, "..."):
			for range in.IntN(4) {
				args = append(args, in.value(name, strings.TrimSuffix(kind, "...")))
			}
		case in.IntN(40) == 0:
			args = append(args, in.value(name, "any"))
		default:
			args = append(args, in.value(name, kind))
		}
	}
	if len(in.made) > 0 && in.rarely() {
		if s := oneOf(in, in.made...).Storage(); s != nil {
			_ = s.Resize(nil, in.IntN(s.Len()+1)) // shrinking cannot fail
		}
	}
	return args
}

// typeIn returns the element type that a name such as LongStorage gives.
func typeIn(name string, otherwise tensor.Type) tensor.Type {
	for t := range tensor.NumTypes {
		if strings.HasPrefix(strings.TrimPrefix(name, "torch."), t.String()) {
			return t
		}
	}
	return otherwise
}

// value returns one of a kind, or else of any kind, for the parameter of that name.
func (in *inventor) value(name, kind string) machine.Value {
	for _, key := range []string{name + ": " + kind, kind} {
		if list, ok := in.samples.GetString(key).AsTable(); ok && (key == kind || !in.rarely()) {
			return in.sample(list)
		}
	}
	switch {
	case kind == "number" || kind == "index":
		return machine.Number(in.number())
	case kind == "table" || kind == "{Tensor}":
		return in.table(kind).Value()
	case kind == "nil":
		return machine.Nil
	case strings.HasPrefix(kind, "'"):
		return machine.String(strings.Trim(kind, "'"))
	case strings.Contains(kind, "Tensor") || strings.Contains(kind, "Storage"):
		return in.array(kind)
	}
	return in.value("", oneOf(in, "nil", "number", "number", "number", "number", "boolean", "string", "string", "string",
		"table", "table", "function", "Tensor", "Tensor", "Storage", "ByteTensor", "LongStorage",
		oneOf(in, "tds.Hash", "tds.Vec", "tds.Utf8Buffer", "dataset.Dataset", "torch.File", "pointer", "oddity")))
}

// sample returns an item of a list. A function stands for what it makes, and is given the inventor.
func (in *inventor) sample(list *machine.Table) machine.Value {
	item := list.GetInt(1 + in.IntN(list.Len()))
	if item.Kind() != machine.FunctionKind {
		return item
	}
	in.L.Push(item)
	in.L.Push(machine.NewFunction(func(L *machine.Thread) int {
		inner := *in
		inner.L = L
		L.Push(inner.value("", L.CheckString(1)))
		in.made = inner.made
		return 1
	}).Value())
	if in.L.Try(1, 1) != nil {
		return machine.Nil
	}
	defer in.L.Pop(1)
	return in.L.Get(-1)
}

func (in *inventor) table(kind string) *machine.Table {
	list := machine.NewTable(0, 0)
	for range in.IntN(4) {
		item := "Tensor"
		if kind == "table" {
			item = oneOf(in, "number", "number", "number", "table", "any")
		}
		list.Append(in.value("", item))
	}
	return list
}

func (in *inventor) number() float64 {
	if in.rarely() {
		return oneOf(in, math.NaN(), math.Inf(1), math.Inf(-1), 1<<31, 1<<32, 1<<53, 1<<62, -1<<63, 1e300, 64, 1e-300)
	}
	return oneOf(in, 1, 1, 1, 2, 2, float64(in.side), float64(in.dim), 0, -1, -2, 0.5)
}

// array makes a tensor or a storage of a kind such as Tensor~2D or LongStorage.
func (in *inventor) array(kind string) machine.Value {
	typ, dim := typeIn(kind, in.typ), in.dim
	if typ != in.typ {
		dim = oneOf(in, 1, dim)
	} else if in.IntN(20) == 0 {
		typ = tensor.Type(in.IntN(int(tensor.NumTypes)))
	}
	if _, digits, ok := strings.Cut(strings.TrimSuffix(kind, "D"), "~"); ok {
		dim, _ = strconv.Atoi(digits)
	}
	x := in.tensor(typ, dim)
	in.made = append(in.made, x)
	if strings.HasSuffix(kind, "Storage") && x.Storage() != nil {
		return luat.Of(in.L).Wrap(in.L, x.Storage()).Value()
	}
	return luat.Of(in.L).Wrap(in.L, x).Value()
}

// tensor may return an earlier one, or a view that overlaps it or itself.
func (in *inventor) tensor(typ tensor.Type, dim int) *tensor.Tensor {
	x := tensor.Empty(typ)
	var storage *tensor.Storage
	if len(in.made) > 0 && in.IntN(5) == 0 {
		if earlier := oneOf(in, in.made...); earlier.Type() == typ && in.IntN(2) == 0 {
			return earlier
		} else if earlier.Type() == typ {
			storage = earlier.Storage()
		}
	}
	if in.rarely() {
		return x
	}
	sizes, strides := make([]int, dim), make([]int, dim)
	for d := range sizes {
		if sizes[d], strides[d] = in.side, -1; in.rarely() {
			sizes[d] = oneOf(in, 1, 2, 9)
		}
		if in.IntN(4) == 0 {
			strides[d] = in.IntN(7)
		}
	}
	if err := x.SetStorage(nil, storage, in.IntN(2), sizes, strides); err != nil {
		panic(err)
	}
	wild := in.rarely()
	for i := range x.Storage().Len() {
		v := float64(1 + in.IntN(in.side))
		if wild {
			v = in.number()
		} else if typ == tensor.Byte {
			v = float64(in.IntN(2))
		}
		_ = x.Storage().SetAt(i, tensor.Number(v)) // i is in range
	}
	return x
}
