package threads

import (
	"maps"
	"slices"
	"unsafe"
)

// This file tells a VM what the module holds for it, for MaxMemory and for a
// vm.Pool. Workers count their own memory, against the same budget.

// Footprint implements machine.Holder.
func (h *home) Footprint(holds func(any)) int64 {
	holds(h.helpers)
	for _, s := range h.busy {
		for _, callback := range s.callbacks {
			holds(callback)
		}
	}
	if h.generation > 0 {
		return 0
	}
	for _, packed := range h.family.parcels.Range {
		holds(packed)
	}
	h.family.mu.Lock()
	defer h.family.mu.Unlock()
	for _, object := range h.family.byID {
		holds(object)
	}
	return 0
}

// Checkpoint implements machine.Restorer. Crews that are hired from now on get closed.
// The workers of the others are not restored, so those must have had no job.
func (h *home) Checkpoint() func() bool {
	was, jobs := *h, map[*crew]int{}
	was.crews = slices.DeleteFunc(slices.Clone(h.crews), func(t tracked) bool { return t.crew.closed })
	for _, t := range was.crews {
		if jobs[t.crew] = t.crew.added; !t.crew.idle() || len(h.busy) > 0 {
			return nil
		}
	}
	ids, byID := h.family.ids.Load(), maps.Clone(h.family.byID)
	return func() bool {
		for c, added := range jobs {
			if c.closed || c.added != added {
				return false
			}
		}
		for _, t := range h.crews {
			if _, kept := jobs[t.crew]; !kept {
				t.crew.close()
			}
		}
		*h = was
		h.crews, h.busy, h.family.byID = slices.Clone(was.crews), nil, maps.Clone(byID)
		h.family.ids.Store(ids)
		return true
	}
}

// Footprint implements machine.Holder.
func (p *pool) Footprint(holds func(any)) int64 {
	holds(p.fields)
	return int64(len(p.crew.workers)) * int64(unsafe.Sizeof(worker{}))
}

// Checkpoint implements machine.Restorer.
func (p *pool) Checkpoint() func() bool {
	was := *p.shift
	return func() bool {
		*p.shift = was
		return true
	}
}

// Footprint implements machine.Holder.
func (*thread) Footprint(func(any)) int64 { return int64(unsafe.Sizeof(crew{})) }

// Footprint implements machine.Holder.
func (q *queue) Footprint(func(any)) int64 {
	return int64(cap(q.jobs))*int64(unsafe.Sizeof(queued{})) + q.bytes.Load()
}

// Checkpoint implements machine.Restorer, for a queue that is empty.
func (q *queue) Checkpoint() func() bool {
	if len(q.jobs) > 0 {
		return nil
	}
	was := q.listing
	return func() bool {
		q.listing = was
		return len(q.jobs) == 0
	}
}
