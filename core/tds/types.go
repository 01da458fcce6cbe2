package tds

import (
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
)

// HashType describes Hash to a registry. It is saved as a count and then each
// key and value.
func HashType() elem.Type {
	return elem.Define("tds.Hash", 0, func() *Hash { return new(Hash) }, (*Hash).write, (*Hash).read)
}

// VecType describes Vec to a registry. It is saved as a count and then each
// element.
func VecType() elem.Type {
	return elem.Define("tds.Vec", 0, func() *Vec { return new(Vec) }, (*Vec).write, (*Vec).read)
}

// AtomicCounterType describes AtomicCounter to a registry. It is saved as a
// long.
func AtomicCounterType() elem.Type {
	return elem.Define("tds.AtomicCounter", 0, func() *AtomicCounter { return new(AtomicCounter) },
		(*AtomicCounter).write, (*AtomicCounter).read)
}

// write saves a snapshot, so that the count stays true whatever other
// goroutines do meanwhile.
func (s *snapshot) write(w elem.Writer, count int) error {
	if err := w.WriteLong(int64(count)); err != nil {
		return err
	}
	for _, c := range s.cells {
		if err := w.WriteValue(s.store.value(c)); err != nil {
			return err
		}
	}
	return nil
}

// snapshot returns each key followed by its value.
func (h *Hash) snapshot(env *work.Env) (*snapshot, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, err := h.store.snapshot(env, 2*h.count)
	if err != nil {
		return nil, err
	}
	for i := range h.entries.len {
		if (i+1)%pollEvery == 0 {
			if err := env.Err(); err != nil {
				return nil, err
			}
		}
		if e := h.entries.at(i); !e.deleted() {
			s.cells = append(s.cells, e.key, e.value)
		}
	}
	return s, nil
}

func (h *Hash) write(w elem.Writer) error {
	s, err := h.snapshot(w.Env())
	if err != nil {
		return err
	}
	return s.write(w, len(s.cells)/2)
}

// expect sizes the index for n more pairs.
func (h *Hash) expect(env *work.Env, n int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.rebuild(env, h.count+min(n, MaxHashLen-h.count))
}

func (h *Hash) read(r elem.Reader, _ int) error {
	n, err := r.ReadCount()
	if err != nil {
		return err
	}
	// A count is only a claim until its pairs arrive. Nested hashes could each
	// claim the whole file, so the claim is believed only so far.
	const believed = 1 << 10
	for i := range n {
		if i == 0 || i == believed {
			if err := h.expect(r.Env(), min(n-i, believed*(i+1))); err != nil {
				return err
			}
		}
		key, err := r.ReadValue()
		if err != nil {
			return err
		}
		value, err := r.ReadValue()
		if err != nil {
			return err
		}
		if err := h.Set(r.Env(), key, value); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vec) write(w elem.Writer) error {
	s, _, err := v.snapshot(w.Env())
	if err != nil {
		return err
	}
	return s.write(w, len(s.cells))
}

func (v *Vec) read(r elem.Reader, _ int) error {
	n, err := r.ReadCount()
	if err != nil {
		return err
	}
	for i := range n {
		value, err := r.ReadValue()
		if err != nil {
			return err
		}
		if err := v.Set(r.Env(), i, value); err != nil {
			return err
		}
	}
	return nil
}

func (c *AtomicCounter) write(w elem.Writer) error { return w.WriteLong(c.Get()) }

func (c *AtomicCounter) read(r elem.Reader, _ int) error {
	n, err := r.ReadLong()
	c.Set(n)
	return err
}
