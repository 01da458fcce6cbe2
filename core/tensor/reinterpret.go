package tensor

import "unsafe"

// Reinterpret is [Storage.Slice] for n elements of any type, which start offset
// bytes into s. The place must be aligned for that type.
func (s *Storage) Reinterpret(typ Type, offset, n int) (*Storage, error) {
	all := s.Bytes()
	if offset < 0 || offset >= len(all) || n < 1 || n > (len(all)-offset)/typ.Size() {
		return nil, errorf(ErrRange, "%d elements from byte %d out of range: the storage has %d bytes", n, offset, len(all))
	}
	start := unsafe.Pointer(&all[offset])
	if uintptr(start)%uintptr(typ.Size()) != 0 {
		return nil, errorf(ErrRange, "byte %d is not aligned for a %s", offset, typ.StorageName())
	}
	part := new(Storage).init(typ, start, n)
	if part.borrowed = s.borrowed; part.borrowed == nil {
		part.borrowed = &loan{from: "another storage"}
	}
	return part, nil
}
