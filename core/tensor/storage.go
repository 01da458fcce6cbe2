package tensor

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/internal/hugepage"
	"github.com/wicklua/wick/core/work"
)

// Storage is a resizable run of elements, which any number of tensors share.
// Its methods may be called from any goroutine, though accesses to one element
// are not ordered.
type Storage struct {
	// At every instant data has room for length elements, and it never
	// returns to an earlier value. That lets readers go without the lock.
	data   unsafe.Pointer // accessed atomically
	length atomic.Int64

	resizing sync.Mutex // guards capacity, and orders writers of the above
	capacity int
	borrowed *loan // set if the memory is another's, which forbids resizing
	typ      Type
}

// loan keeps borrowed memory valid: a mapped file is released once no storage
// refers to its loan.
type loan struct {
	from   string
	mapped bool
}

// NewStorage returns a storage of n zeros.
func NewStorage(env *work.Env, typ Type, n int) (*Storage, error) {
	if n > 0 && n <= tinyBytes/typ.Size() {
		block := new(struct {
			Storage
			words [tinyBytes / 8]uint64
		})
		block.init(typ, unsafe.Pointer(&block.words), n)
		return &block.Storage, nil
	}
	data, err := allocate(env, typ, n)
	if err != nil {
		return nil, err
	}
	return new(Storage).init(typ, data, n), nil
}

// StorageFrom returns a storage that shares data, until it is resized.
func StorageFrom[E Element](data []E) *Storage {
	return new(Storage).init(TypeOf[E](), unsafe.Pointer(unsafe.SliceData(data)), len(data))
}

// init sets up a storage that no other goroutine has seen.
func (s *Storage) init(typ Type, data unsafe.Pointer, n int) *Storage {
	s.typ, s.data, s.capacity = typ, data, n
	s.length.Store(int64(n))
	return s
}

// allocate returns zeroed memory for n elements, aligned for any type.
func allocate(env *work.Env, typ Type, n int) (unsafe.Pointer, error) {
	if err := env.Allow(n, typ.Size()); err != nil {
		return nil, err
	}
	data := unsafe.Pointer(unsafe.SliceData(make([]uint64, (n*typ.Size()+7)/8)))
	hugepage.Prefer(unsafe.Slice((*byte)(data), n*typ.Size()))
	return data, nil
}

// memory returns an address, and a length that is safe to use with it.
func (s *Storage) memory() (unsafe.Pointer, int) {
	for {
		data, n := atomic.LoadPointer(&s.data), s.length.Load()
		if atomic.LoadPointer(&s.data) == data {
			return data, int(n)
		}
	}
}

// Type returns the element type.
func (s *Storage) Type() Type { return s.typ }

// TypeName returns a class name such as "torch.FloatStorage".
func (s *Storage) TypeName() string { return s.typ.StorageName() }

// Len returns the number of elements.
func (s *Storage) Len() int { return int(s.length.Load()) }

// Bytes returns the elements' memory, in the machine's byte order. The slice
// is shared until the storage is next resized.
func (s *Storage) Bytes() []byte {
	data, n := s.memory()
	return unsafe.Slice((*byte)(data), n*s.typ.Size())
}

// Elements returns a storage's elements, shared until it is next resized. It
// returns nil if s is nil or holds another type.
func Elements[E Element](s *Storage) []E {
	if s == nil || s.typ != TypeOf[E]() {
		return nil
	}
	data, n := s.memory()
	return unsafe.Slice((*E)(data), n)
}

// At returns element i.
func (s *Storage) At(i int) (Scalar, error) {
	data, n := s.memory()
	if uint(i) >= uint(n) {
		return Scalar{}, s.rangeError(i)
	}
	return load(s.typ, unsafe.Add(data, i*s.typ.Size())), nil
}

// SetAt converts v to the element type and stores it as element i.
func (s *Storage) SetAt(i int, v Scalar) error {
	data, n := s.memory()
	if uint(i) >= uint(n) {
		return s.rangeError(i)
	}
	store(s.typ, unsafe.Add(data, i*s.typ.Size()), v)
	return nil
}

func (s *Storage) rangeError(i int) error {
	return errorf(ErrRange, "index %d out of range: the storage has %d elements", i+1, s.Len())
}

// Slice returns a storage that shares n elements from offset on, and cannot be
// resized. If s is resized, the two may stop sharing.
func (s *Storage) Slice(offset, n int) (*Storage, error) {
	data, length := s.memory()
	if offset < 0 || offset >= length || n < 1 || n > length-offset {
		return nil, errorf(ErrRange, "%d elements from %d out of range: the storage has %d", n, offset+1, length)
	}
	part := new(Storage).init(s.typ, unsafe.Add(data, offset*s.typ.Size()), n)
	if part.borrowed = s.borrowed; part.borrowed == nil {
		part.borrowed = &loan{from: "another storage"}
	}
	return part, nil
}

// Tensor returns a vector of all the elements, for [Fill], [Copy] and the like.
func (s *Storage) Tensor() *Tensor {
	t := &Tensor{storage: s, typ: s.typ}
	if n := s.Len(); n > 0 {
		t.push(n, 1)
	}
	return t
}

// Resize changes the number of elements. It keeps those that fit, and any new
// ones are zero.
func (s *Storage) Resize(env *work.Env, n int) error {
	s.resizing.Lock()
	defer s.resizing.Unlock()
	return s.resize(env, n)
}

// grow makes the storage at least n long.
func (s *Storage) grow(env *work.Env, n int) error {
	if n <= s.Len() {
		return nil
	}
	s.resizing.Lock()
	defer s.resizing.Unlock()
	return s.resize(env, max(n, s.Len()))
}

func (s *Storage) resize(env *work.Env, n int) error {
	old := s.Bytes()
	length, size := len(old)/s.typ.Size(), s.typ.Size()
	switch {
	case n == length:
		return nil
	case s.borrowed != nil:
		return errorf(ErrShape, "cannot resize a storage whose memory belongs to %s", s.borrowed.from)
	case n <= s.capacity && n > s.capacity/2:
		clear(unsafe.Slice(unsafe.SliceData(old), max(n, length)*size)[len(old):])
		s.length.Store(int64(n))
		return nil
	}

	// Spare room keeps the cost of many small steps in proportion.
	capacity := n
	if roomy := length + length/4; n > length && n < roomy && env.Allow(roomy, size) == nil {
		capacity = roomy
	}
	data, err := allocate(env, s.typ, capacity)
	if err != nil {
		return err
	}
	if err := grow.Copy(env, unsafe.Slice((*byte)(data), n*size), old); err != nil {
		return err
	}
	s.length.Store(int64(min(n, length)))
	atomic.StorePointer(&s.data, data)
	s.length.Store(int64(n))
	s.capacity = capacity
	return nil
}
