package tensor

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/wicklua/wick/core/work"
)

// Tensor is a view of a [Storage] as an array of up to [MaxDim] dimensions.
// The package comment gives the rules for sharing one between goroutines.
type Tensor struct {
	storage *Storage // nil until the tensor first has elements
	layout
	typ Type
}

// Data of up to these sizes shares one allocation with its headers.
const (
	tinyBytes  = 64
	smallBytes = 256
)

// Empty returns a tensor with no dimension and no storage.
func Empty(typ Type) *Tensor { return &Tensor{typ: typ} }

// New returns a contiguous tensor of zeros. As in Torch, the sizes end at the
// first that is not positive.
func New(env *work.Env, typ Type, size ...int) (*Tensor, error) {
	var l layout
	n, err := l.define(0, size, nil)
	if err != nil {
		return nil, err
	}
	var t *Tensor
	switch bytes := n * typ.Size(); {
	case n == 0:
		return Empty(typ), nil
	case bytes <= tinyBytes:
		t = newInline[[tinyBytes / 8]uint64](typ, n)
	case bytes <= smallBytes:
		t = newInline[[smallBytes / 8]uint64](typ, n)
	default:
		storage, err := NewStorage(env, typ, n)
		if err != nil {
			return nil, err
		}
		t = &Tensor{storage: storage}
	}
	t.layout, t.typ = l, typ
	return t, nil
}

// newInline allocates a tensor, its storage and room for n elements at once.
func newInline[Room any](typ Type, n int) *Tensor {
	block := new(struct {
		tensor  Tensor
		storage Storage
		room    Room
	})
	block.tensor.storage = block.storage.init(typ, unsafe.Pointer(&block.room), n)
	return &block.tensor
}

// From returns a contiguous tensor that shares data. With no size it is a
// vector; otherwise one size may be -1, and From panics unless they cover data
// exactly. For sizes that a user chose, call [Tensor.View] on the vector.
func From[E Element](data []E, size ...int) *Tensor {
	vector := StorageFrom(data).Tensor()
	if len(size) == 0 {
		return vector
	}
	t, err := vector.View(size...)
	if err != nil {
		panic(fmt.Errorf("tensor.From: %w", err))
	}
	return t
}

// Data returns the memory of t, from its first element to its last: all of
// them in order if t is contiguous, and otherwise to be indexed by its strides.
// The slice is shared until the storage is next resized. It is nil if t is
// empty, holds another type, or fails [Tensor.Check].
func Data[E Element](t *Tensor) []E {
	all, offset, span := Elements[E](t.storage), t.offset, t.span()
	if span == 0 || offset+span > len(all) {
		return nil
	}
	return all[offset : offset+span : offset+span]
}

// Check returns an error if t no longer fits in its storage, which was shrunk.
func (t *Tensor) Check() error {
	if t.dim > 0 && t.offset+t.span() > t.storage.Len() {
		return t.extentError()
	}
	return nil
}

func (t *Tensor) extentError() error {
	return errorf(ErrRange, "tensor out of range of its storage: it needs %d elements, and the storage has %d",
		t.offset+t.span(), t.storage.Len())
}

// Type returns the element type.
func (t *Tensor) Type() Type { return t.typ }

// TypeName returns a class name such as "torch.FloatTensor".
func (t *Tensor) TypeName() string { return t.typ.TensorName() }

// Storage returns the storage, or nil if t has never had one.
func (t *Tensor) Storage() *Storage { return t.storage }

// Offset returns the position in the storage of the first element.
func (t *Tensor) Offset() int { return t.offset }

// Dim returns the number of dimensions.
func (t *Tensor) Dim() int { return t.dim }

// Len returns the number of elements.
func (t *Tensor) Len() int { return t.count() }

// Size returns the size of dimension d, which must exist.
func (t *Tensor) Size(d int) int { return t.sizes()[d] }

// Stride returns the distance between neighbours along dimension d, which must exist.
func (t *Tensor) Stride(d int) int { return t.strides()[d] }

// CheckDim returns an error if t has no dimension d.
func (t *Tensor) CheckDim(d int) error { return t.checkDim(d) }

// Sizes returns a copy of the sizes.
func (t *Tensor) Sizes() []int { return append(make([]int, 0, inlineDims), t.sizes()...) }

// Strides returns a copy of the strides.
func (t *Tensor) Strides() []int { return append(make([]int, 0, inlineDims), t.strides()...) }

// IsContiguous reports whether the elements are adjacent, in row-major order.
func (t *Tensor) IsContiguous() bool { return t.contiguous() }

// HasSize reports whether t has exactly these sizes.
func (t *Tensor) HasSize(size ...int) bool { return slices.Equal(t.sizes(), size) }

// SameSize reports whether t and other have the same sizes.
func (t *Tensor) SameSize(other *Tensor) bool { return t.HasSize(other.sizes()...) }

// IsSetTo reports whether t and other are the same view of one storage.
func (t *Tensor) IsSetTo(other *Tensor) bool {
	return t.storage != nil && t.storage == other.storage && t.offset == other.offset &&
		t.SameSize(other) && slices.Equal(t.strides(), other.strides())
}

// Set makes t the same view as src, which has the same type.
func (t *Tensor) Set(src *Tensor) error {
	if src.typ != t.typ {
		return typeError(src.typ, t.typ)
	}
	t.storage, t.layout = src.storage, src.layout
	return nil
}

// SetStorage makes t a view of s, growing s if it is too short; a nil s stands
// for a new storage. Sizes end at the first that is not positive. A stride that
// is missing or negative steps over the next dimension, so nil strides give a
// contiguous tensor. After an error t is unchanged.
func (t *Tensor) SetStorage(env *work.Env, s *Storage, offset int, sizes, strides []int) error {
	if s != nil && s.typ != t.typ {
		return errorf(ErrType, "expected a %s, got a %s", t.typ.StorageName(), s.TypeName())
	}
	var l layout
	extent, err := l.define(offset, sizes, strides)
	switch {
	case err != nil || extent == 0:
	case s == nil:
		s, err = NewStorage(env, t.typ, extent)
	default:
		err = s.grow(env, extent)
	}
	if err != nil {
		return err
	}
	t.storage, t.layout = s, l
	return nil
}

// Resize gives t these sizes, which end at the first that is not positive. If
// they are new, t becomes contiguous; if not, it keeps its strides. The storage
// grows as needed and never shrinks.
func (t *Tensor) Resize(env *work.Env, size ...int) error {
	if end := slices.IndexFunc(size, func(n int) bool { return n <= 0 }); end >= 0 {
		size = size[:end]
	}
	if !t.HasSize(size...) {
		return t.SetStorage(env, t.storage, t.offset, size, nil)
	}
	if t.dim == 0 {
		return nil
	}
	return t.storage.grow(env, t.offset+t.span())
}

// ResizeAs resizes t to the sizes of other, which may have any type.
func (t *Tensor) ResizeAs(env *work.Env, other *Tensor) error {
	return t.Resize(env, other.sizes()...)
}

// At returns the element at index, which has an entry for each dimension.
func (t *Tensor) At(index ...int) (Scalar, error) {
	p, err := t.address(index)
	if err != nil {
		return Scalar{}, err
	}
	return load(t.typ, p), nil
}

// SetAt converts v to the element type and stores it at index.
func (t *Tensor) SetAt(v Scalar, index ...int) error {
	p, err := t.address(index)
	if err != nil {
		return err
	}
	store(t.typ, p, v)
	return nil
}

func (t *Tensor) address(index []int) (unsafe.Pointer, error) {
	sizes, strides := t.sizes(), t.strides()
	if len(index) != len(sizes) || len(sizes) == 0 {
		return nil, errorf(ErrShape, "%d indices for a %dD tensor", len(index), len(sizes))
	}
	at := t.offset
	for d, i := range index {
		if uint(i) >= uint(sizes[d]) {
			return nil, indexError(i, d, sizes[d])
		}
		at += i * strides[d]
	}
	data, n := t.storage.memory()
	if uint(at) >= uint(n) {
		return nil, t.extentError()
	}
	return unsafe.Add(data, at*t.typ.Size()), nil
}
