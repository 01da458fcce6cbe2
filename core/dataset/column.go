package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/x448/float16"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// Column is a run of items: strings, or arrays of one type and shape. Unlike a
// tensor, it keeps that shape when it has no items.
//
// A Column is a value, and may be read from any goroutine. Its size and shape
// never change, though its elements do if a tensor that shares them is written.
type Column struct {
	typ     Type
	logical *Logical // nil if it is Plain
	shape   []int    // of one item; empty for scalars and strings
	width   int      // elements in one item
	items   int
	data    []byte          // row-major, aligned for typ
	texts   utf8buf.Builder // the items, if typ is String
	origin  *tensor.Storage // where data came from; it keeps a mapped file alive
}

// FromTensor returns a column whose items are the slices of t along its first
// dimension. It shares the elements of a contiguous t, and copies any other.
func FromTensor(env *work.Env, t *tensor.Tensor) (Column, error) {
	if t.Dim() == 0 {
		return Column{typ: Type(t.Type()), width: 1}, nil
	}
	t, err := tensor.Contiguous(env, t)
	if err != nil {
		return Column{}, err
	}
	all, size := t.Storage().Bytes(), t.Type().Size()
	from, to := t.Offset()*size, (t.Offset()+t.Len())*size
	if to > len(all) {
		return Column{}, errors.New("the tensor is out of range of its storage")
	}
	c, err := FromBytes(Type(t.Type()), all[from:to], t.Size(0), t.Sizes()[1:]...)
	c.origin = t.Storage()
	return c, err
}

// FromSlice returns a column of scalars that shares data.
func FromSlice[E tensor.Element](data []E) Column {
	typ := Type(tensor.TypeOf[E]())
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*typ.Size())
	return Column{typ: typ, width: 1, items: len(data), data: raw}
}

// FromStrings returns a column that shares s.
func FromStrings(s utf8buf.Strings) Column {
	return Column{typ: String, width: 1, items: s.Len(), texts: utf8buf.Extend(s)}
}

// FromBytes returns a column of items that each have the given shape. Data
// holds their elements in the machine's byte order, and is shared if aligned.
func FromBytes(typ Type, data []byte, items int, shape ...int) (Column, error) {
	if typ >= String {
		return Column{}, errors.New("only numbers and booleans have a shape and raw bytes")
	}
	width := 1
	for _, size := range shape {
		if size < 0 || size > math.MaxInt32/max(width, 1) || len(shape) >= tensor.MaxDim {
			return Column{}, fmt.Errorf("invalid item shape %v", shape)
		}
		width *= size
	}
	itemBytes := width * typ.Size()
	if items < 0 || items > math.MaxInt/max(itemBytes, 1) || items*itemBytes != len(data) {
		return Column{}, fmt.Errorf("%d bytes do not hold %d items of %d bytes", len(data), items, itemBytes)
	}
	if uintptr(unsafe.Pointer(unsafe.SliceData(data)))%uintptr(typ.Size()) != 0 {
		data = append(make([]byte, 0, len(data)), data...)
	}
	return Column{typ: typ, shape: slices.Clone(shape), width: width, items: items, data: slices.Clip(data)}, nil
}

// Type returns the element type.
func (c Column) Type() Type { return c.typ }

// Len returns the number of items.
func (c Column) Len() int { return c.items }

// Shape returns the sizes of one item, which are none for a scalar or a string.
func (c Column) Shape() []int { return slices.Clone(c.shape) }

// Width returns the number of elements in one item.
func (c Column) Width() int { return c.width }

// Bytes returns the memory of the elements, or nil for strings.
func (c Column) Bytes() []byte { return slices.Clip(c.data) }

// Strings returns the items of a String column.
func (c Column) Strings() utf8buf.Strings { return c.texts.Strings() }

// String describes one item, as in "Float[3x2]".
func (c Column) String() string {
	if len(c.shape) == 0 {
		return c.Sort().String()
	}
	return c.Sort().String() + strings.ReplaceAll(fmt.Sprint(c.shape), " ", "x")
}

// At returns element i, counting through all the items in row-major order. It
// panics if there is no such element, or the column holds strings.
func (c Column) At(i int) tensor.Scalar {
	switch c.typ {
	case Char:
		return tensor.Integer(int64(int8(c.data[i])))
	case Short:
		return tensor.Integer(int64(elements[int16](c.data)[i]))
	case Int:
		return tensor.Integer(int64(elements[int32](c.data)[i]))
	case Long:
		return tensor.Integer(elements[int64](c.data)[i])
	case Float:
		return tensor.Number(float64(elements[float32](c.data)[i]))
	case Double:
		return tensor.Number(elements[float64](c.data)[i])
	case Half:
		return tensor.Number(float64(elements[float16.Float16](c.data)[i].Float32()))
	}
	return tensor.Integer(int64(c.data[i]))
}

// Tensor returns the items as a tensor that shares their elements. Booleans
// give a ByteTensor. A tensor cannot have a size of 0, so a column with no
// elements gives one with no dimensions. A uint64 that a Long cannot hold is an error.
func (c Column) Tensor() (*tensor.Tensor, error) {
	if c.typ == String {
		return nil, errors.New("a column of strings is not a tensor")
	}
	if c.Logical().uint64() {
		if i := slices.IndexFunc(elements[int64](c.data), func(n int64) bool { return n < 0 }); i >= 0 {
			return nil, fmt.Errorf("%s is too large for a LongTensor: the option types can ask for a string, or a long with the same bits", c.AppendValue(nil, i))
		}
	}
	t := tensor.Empty(c.typ.stored())
	if len(c.data) == 0 {
		return t, nil
	}
	storage, offset := c.storage()
	var room [4]int
	return t, t.SetStorage(nil, storage, offset, append(append(room[:0], c.items), c.shape...), nil)
}

// storage finds the elements in the storage that they came from. If there was
// none, or it has been resized away from them, they get a new one.
func (c *Column) storage() (storage *tensor.Storage, offset int) {
	if c.origin != nil {
		all := c.origin.Bytes()
		at := int(uintptr(unsafe.Pointer(&c.data[0])) - uintptr(unsafe.Pointer(unsafe.SliceData(all))))
		if at >= 0 && at <= len(all)-len(c.data) {
			return c.origin, at / c.typ.Size()
		}
	}
	switch c.typ {
	case Char:
		return storageOf[int8](c.data), 0
	case Short:
		return storageOf[int16](c.data), 0
	case Int:
		return storageOf[int32](c.data), 0
	case Long:
		return storageOf[int64](c.data), 0
	case Float:
		return storageOf[float32](c.data), 0
	case Double:
		return storageOf[float64](c.data), 0
	case Half:
		return storageOf[float16.Float16](c.data), 0
	}
	return storageOf[uint8](c.data), 0
}

func storageOf[E tensor.Element](data []byte) *tensor.Storage {
	return tensor.StorageFrom(elements[E](data))
}

// elements views aligned bytes as elements.
func elements[E tensor.Element](data []byte) []E {
	var e E
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(e)))
}

func (c *Column) itemBytes() int { return c.width * c.typ.Size() }

// narrow keeps the items from one index up to another. It gives up any spare
// capacity, so that appending later cannot write where another column can see.
func (c *Column) narrow(from, to int) {
	c.items = to - from
	if c.typ == String {
		c.texts = utf8buf.Extend(c.texts.Strings().Slice(from, to))
		return
	}
	size := c.itemBytes()
	c.data = c.data[from*size : to*size : to*size]
}

// blank returns a column of the same sort, with no items and no memory.
func (c *Column) blank() Column {
	return Column{typ: c.typ, logical: c.logical, shape: c.shape, width: c.width}
}

func (c *Column) sameSort(other *Column) bool {
	return c.Sort() == other.Sort() && slices.Equal(c.shape, other.shape)
}

// vague reports whether c goes with any logical type that its elements can hold.
func (c *Column) vague() bool { return c.logical == nil || c.logical.Meaning == Null }

// extend copies the items of others onto the end of c, whose spare capacity
// must be its own. A column with no items goes with any other: it takes the
// type and shape of the first that has some. Plain items take on the logical
// type of those that they join.
func (c *Column) extend(env *work.Env, others ...Column) error {
	items, size := 0, 0
	for i := range others {
		other := &others[i]
		if other.items == 0 {
			continue
		}
		alike := c.typ == other.typ && slices.Equal(c.shape, other.shape)
		switch {
		case c.sameSort(other):
		case alike && other.vague() && !c.vague(), alike && c.logical == nil && other.vague():
		case alike && c.vague():
			c.logical = other.logical
		case c.items+items == 0:
			*c = other.blank()
		default:
			return fmt.Errorf("cannot join items of %v to items of %v", other, c)
		}
		items, size = items+other.items, size+len(other.data)+len(other.Strings().Data())
	}
	if items == 0 {
		return nil
	}
	var err error
	if c.typ == String {
		err = c.texts.Grow(env, items, size)
	} else {
		c.data, err = grow.Room(env, c.data, size)
	}
	for i := 0; i < len(others) && err == nil; i++ {
		end := len(c.data)
		c.data = c.data[:end+len(others[i].data)]
		err = cmp.Or(grow.Copy(env, c.data[end:], others[i].data), c.texts.AddAll(env, others[i].Strings()), env.Err())
	}
	c.items, c.origin = c.items+items, nil
	return err
}

// clone returns a copy of c in memory of its own.
func (c *Column) clone(env *work.Env) (Column, error) {
	copied := c.blank()
	err := copied.extend(env, *c)
	return copied, err
}
