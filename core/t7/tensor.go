package t7

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
)

// TensorType describes the tensors of one element type to a registry.
func TensorType(typ tensor.Type) elem.Type {
	empty := func() *tensor.Tensor { return tensor.Empty(typ) }
	return elem.Define(typ.TensorName(), 1, empty, writeTensor, readTensor)
}

// StorageType describes the storages of one element type to a registry.
func StorageType(typ tensor.Type) elem.Type {
	empty := func() *tensor.Storage {
		s, _ := tensor.NewStorage(nil, typ, 0) // allocating nothing cannot fail
		return s
	}
	return elem.Define(typ.StorageName(), 1, empty, writeStorage, readStorage)
}

// builtins holds the tensor and storage classes, CUDA's among them.
var builtins = sync.OnceValue(func() map[string]*elem.Type {
	types := make(map[string]*elem.Type)
	for typ := range tensor.NumTypes {
		cuda := "torch.Cuda" + typ.String()
		if typ == tensor.Float {
			cuda = "torch.Cuda"
		}
		for suffix, t := range map[string]elem.Type{"Tensor": TensorType(typ), "Storage": StorageType(typ)} {
			types[t.Name], types[cuda+suffix] = &t, &t
		}
	}
	return types
})

// Arrays are beyond the elem interfaces, so tensors reach for the Reader or
// Writer that a decoder or an encoder embeds.
type (
	embedsReader interface{ reader() *Reader }
	embedsWriter interface{ writer() *Writer }
)

func (r *Reader) reader() *Reader { return r }
func (w *Writer) writer() *Writer { return w }

var errOtherStream = errors.New("tensors are saved only in the .t7 format")

// A tensor is its number of dimensions, its sizes, its strides, its offset
// from 1, and its storage or nil.
func writeTensor(t *tensor.Tensor, values elem.Writer) error {
	stream, ok := values.(embedsWriter)
	if !ok {
		return errOtherStream
	}
	w := stream.writer()
	if err := t.Check(); err != nil {
		return err
	}
	if err := w.WriteInt(int32(t.Dim())); err != nil {
		return err
	}
	for _, of := range [...]func(*tensor.Tensor, int) int{(*tensor.Tensor).Size, (*tensor.Tensor).Stride} {
		w.longs = w.longs[:0]
		for d := range t.Dim() {
			w.longs = append(w.longs, of(t, d))
		}
		if err := w.WriteElements(tensor.Long, bytesOf(w.longs)); err != nil {
			return err
		}
	}
	if err := w.WriteLong(int64(t.Offset()) + 1); err != nil {
		return err
	}
	if t.Storage() == nil {
		return values.WriteValue(elem.Value{})
	}
	return values.WriteValue(elem.Ref(t.Storage()))
}

func readTensor(t *tensor.Tensor, values elem.Reader, _ int) error {
	stream, ok := values.(embedsReader)
	if !ok {
		return errOtherStream
	}
	r := stream.reader()
	dims, err := r.ReadInt()
	if err != nil {
		return err
	}
	if dims < 0 || dims > tensor.MaxDim {
		return fmt.Errorf("corrupt: a tensor of %d dimensions, where the limit is %d", dims, tensor.MaxDim)
	}
	layout := make([]int, 2*dims+1)
	sizes, strides, start := layout[:dims], layout[dims:2*dims], layout[2*dims:]
	for _, longs := range [...][]int{sizes, strides, start} {
		if _, err := r.ReadElements(tensor.Long, bytesOf(longs)); err != nil {
			return err
		}
	}
	value, err := values.ReadValue()
	if err != nil {
		return err
	}
	storage, ok := value.Object().(*tensor.Storage)
	if !ok && !value.IsNil() {
		return fmt.Errorf("corrupt: the storage of a %s is a %s", t.TypeName(), value.TypeName())
	}
	if dims == 0 || slices.Contains(sizes, 0) {
		return t.SetStorage(r.env, storage, max(start[0], 1)-1, nil, nil)
	}
	if storage == nil || slices.Min(layout) < 0 || !fits(start[0]-1, sizes, strides, storage.Len()) {
		return fmt.Errorf("corrupt: a tensor of sizes %v and strides %v from element %d is outside its storage", sizes, strides, start[0])
	}
	return t.SetStorage(r.env, storage, start[0]-1, sizes, strides)
}

// fits reports whether a view lies within n elements, without overflowing.
func fits(offset int, sizes, strides []int, n int) bool {
	room := n - 1 - offset
	for d, size := range sizes {
		high, reach := bits.Mul(uint(size-1), uint(strides[d]))
		if room < 0 || high != 0 || reach > uint(room) {
			return false
		}
		room -= int(reach)
	}
	return offset >= 0
}

// A storage is its length and its elements.
func writeStorage(s *tensor.Storage, values elem.Writer) error {
	stream, ok := values.(embedsWriter)
	if !ok {
		return errOtherStream
	}
	data := s.Bytes()
	if err := values.WriteLong(int64(len(data) / s.Type().Size())); err != nil {
		return err
	}
	return stream.writer().WriteElements(s.Type(), data)
}

func readStorage(s *tensor.Storage, values elem.Reader, _ int) error {
	stream, ok := values.(embedsReader)
	if !ok {
		return errOtherStream
	}
	r := stream.reader()
	n, err := r.ReadLong()
	if err != nil {
		return err
	}
	if err := r.expect(n, r.elementBytes(s.Type())); err != nil {
		return err
	}
	if err := s.Resize(r.env, int(n)); err != nil {
		return err
	}
	_, err = r.ReadElements(s.Type(), s.Bytes())
	return err
}
