package tds

import "sync/atomic"

// An AtomicCounter is an integer that goroutines share, as when they deal out
// work. The zero AtomicCounter is 0 and ready.
type AtomicCounter struct {
	n atomic.Int64
}

// TypeName returns "tds.AtomicCounter".
func (*AtomicCounter) TypeName() string { return "tds.AtomicCounter" }

// Inc adds one, and returns the value from before.
func (c *AtomicCounter) Inc() int64 { return c.n.Add(1) - 1 }

// Get returns the value.
func (c *AtomicCounter) Get() int64 { return c.n.Load() }

// Set replaces the value.
func (c *AtomicCounter) Set(n int64) { c.n.Store(n) }
