package tensor

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"slices"
	"unsafe"

	"github.com/wicklua/wick/core/work"
)

// The methods in this file serve whatever holds tensors for others, as a VM does:
// to add up their memory, to put them back as they were, and to give them out.

func (s *Storage) isMapped() bool { return s.borrowed != nil && s.borrowed.mapped }

// Footprint returns the bytes that the storage takes. A mapped file takes none.
func (s *Storage) Footprint(func(any)) int64 {
	size := int64(unsafe.Sizeof(*s))
	if s.isMapped() {
		return size
	} else if !s.resizing.TryLock() {
		return size + int64(len(s.Bytes()))
	}
	defer s.resizing.Unlock()
	return size + int64(s.capacity*s.typ.Size())
}

// Footprint returns the bytes that the tensor takes beside its storage, which it passes to holds.
func (t *Tensor) Footprint(holds func(any)) int64 {
	holds(t.storage)
	return int64(unsafe.Sizeof(*t))
}

// Checkpoint returns a function that gives the tensor its present storage and layout again.
func (t *Tensor) Checkpoint() (restore func() bool) {
	was, spilled := *t, t.spill
	if spilled != nil {
		spilled = new(*spilled)
	}
	return func() bool {
		if *t != was {
			*t = was
		}
		if spilled != nil && *t.spill != *spilled {
			*t.spill = *spilled
		}
		return true
	}
}

// Checkpoint returns a function that gives the storage its present length and
// elements again, and reports whether it could. It cannot if a mapped file has changed.
func (s *Storage) Checkpoint() (restore func() bool) {
	if s.isMapped() {
		seed := maphash.MakeSeed()
		sum := maphash.Bytes(seed, s.Bytes())
		return func() bool { return maphash.Bytes(seed, s.Bytes()) == sum }
	}
	// Blocks of zeros, of which unused gradients consist, need no copy.
	length, blocks := s.Len(), [][]byte(nil)
	for block := range slices.Chunk(s.Bytes(), len(zeros)) {
		if bytes.Equal(block, zeros[:len(block)]) {
			blocks = append(blocks, zeros[:len(block)])
		} else {
			blocks = append(blocks, bytes.Clone(block))
		}
	}
	return func() bool {
		if s.Len() != length && s.Resize(nil, length) != nil {
			return false
		}
		live := s.Bytes()
		for _, block := range blocks {
			if !bytes.Equal(live[:len(block)], block) {
				copy(live, block)
			}
			live = live[len(block):]
		}
		return true
	}
}

var zeros [16 << 10]byte

// Detached returns a contiguous copy, and a function that gives t the copy's
// sizes and elements if those have been changed.
func (t *Tensor) Detached(reserve func(int64) error) (copied any, writeBack func() error, err error) {
	env := &work.Env{Reserve: reserve}
	clone, err := Clone(env, t)
	if err != nil {
		return nil, nil, err
	}
	changed, was := watch(clone.storage), *clone
	return clone, func() error {
		if *clone == was && !changed() {
			return nil
		} else if err := t.ResizeAs(env, clone); err != nil {
			return err
		}
		return Copy(env, t, clone)
	}, nil
}

// Detached is [Tensor.Detached] for a storage.
func (s *Storage) Detached(reserve func(int64) error) (copied any, writeBack func() error, err error) {
	env := &work.Env{Reserve: reserve}
	clone, err := NewStorage(env, s.typ, s.Len())
	if err != nil {
		return nil, nil, err
	}
	copy(clone.Bytes(), s.Bytes())
	changed := watch(clone)
	return clone, func() (err error) {
		if changed() {
			err = s.Resize(env, clone.Len())
			copy(s.Bytes(), clone.Bytes())
		}
		return err
	}, nil
}

func watch(s *Storage) (changed func() bool) {
	if s == nil {
		return func() bool { return false }
	}
	seed := maphash.MakeSeed()
	sum := maphash.Bytes(seed, s.Bytes())
	return func() bool { return maphash.Bytes(seed, s.Bytes()) != sum }
}

// Flattened returns the sizes, and a new slice of the elements in row-major order.
// It is a []float32 for a FloatTensor or a HalfTensor, and so on.
func (t *Tensor) Flattened(reserve func(int64) error) (sizes []int, elements any, err error) {
	typ := t.typ
	if typ == Half {
		typ = Float
	}
	clone, err := Convert(&work.Env{Reserve: reserve}, t, typ)
	if err != nil {
		return nil, nil, err
	}
	of := reflect.TypeOf([...]any{Byte: uint8(0), Char: int8(0), Short: int16(0), Int: int32(0), Long: int64(0), Float: float32(0), Double: 0.0}[typ])
	first, n := unsafe.Pointer(nil), clone.Len()
	if n > 0 {
		first, _ = clone.storage.memory()
	}
	return t.Sizes(), reflect.SliceAt(of, first, n).Interface(), nil
}

// Flattened is [Tensor.Flattened] for a storage.
func (s *Storage) Flattened(reserve func(int64) error) (sizes []int, elements any, err error) {
	return s.Tensor().Flattened(reserve)
}
