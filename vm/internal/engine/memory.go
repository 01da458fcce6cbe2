package engine

import (
	"errors"
	"fmt"
)

// ErrMemory is the cause of every refused allocation.
var ErrMemory = errors.New("not enough memory")

// Reserve reports whether an allocation of the given size may be made. Any
// goroutine may call it.
func (r *Runtime) Reserve(bytes int64) error {
	limit := r.config.MaxAlloc
	if limit <= 0 {
		limit = 4 << 30
	}
	if bytes < 0 || bytes > limit {
		return fmt.Errorf("%w: %d bytes wanted, and the limit is %d", ErrMemory, bytes, limit)
	}
	return nil
}
