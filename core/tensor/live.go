package tensor

import (
	"sync/atomic"
	"unsafe"
)

// Live returns where the storage keeps its length and the address of its elements, for an
// interpreter that indexes them with no call. A length holds for an address that is the
// same before and after it is loaded. The caller writes neither.
func (s *Storage) Live() (length *atomic.Int64, data *unsafe.Pointer) { return &s.length, &s.data }
