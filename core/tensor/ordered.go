package tensor

import (
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// runOrdered gives the result of computing one element at a time, in row-major
// order. It takes together as many elements as do not depend on one another.
func (j *job) runOrdered(env *work.Env) error {
	var walkers [maxOperands]walker
	for i := range j.operands {
		walkers[i] = j.all[i].walker()
	}
	s := borrowScratch()
	defer s.giveBack()
	return inOrder(env, j.all[0].count(), 1, func(lo, hi int) error {
		for lo < hi {
			var runs [maxOperands]tile
			n := min(hi-lo, chunkLen)
			for i := range j.operands {
				w := &walkers[i]
				runs[i], n = tile{first: j.all[i].at(w.here()), colStride: w.stride}, min(n, w.length-w.column)
			}
			if err := j.runInOrder(s, &runs, n); err != nil {
				return err
			}
			for i := range j.operands {
				walkers[i].take(n)
			}
			lo += n
		}
		return nil
	})
}

// runInOrder computes n evenly spaced elements of each operand.
func (j *job) runInOrder(s *scratch, runs *[maxOperands]tile, n int) error {
	batch := j.independent(runs, n)
	if batch < shortRun {
		batch = 1
	}
	for done := 0; done < n; done += batch {
		batch = min(batch, n-done)
		var p addresses
		for i := range j.operands {
			p[i] = runs[i].column(done, j.all[i].typ)
		}
		out := p[0]
		for i := 0; i < j.operands && batch > 1; i++ {
			if i > 0 {
				loops.CopyStrided(j.from.raw(), s.buffer(i), 1, p[i], runs[i].colStride, batch)
			}
			p[i] = s.buffer(i)
		}
		if err := j.run(&p, batch); err != nil {
			return err
		}
		if batch > 1 {
			loops.CopyStrided(j.to.raw(), out, runs[0].colStride, p[0], 1, batch)
		}
	}
	return nil
}

// independent returns how many consecutive elements of the runs may all be read
// before any is written.
func (j *job) independent(runs *[maxOperands]tile, n int) int {
	out, most := runs[0], n
	if out.colStride == 0 {
		return 1
	}
	written := region{first: out.first, len: (n-1)*out.colStride + 1, typ: j.to}
	for _, in := range runs[1:j.operands] {
		read := region{first: in.first, len: (n-1)*in.colStride + 1, typ: j.from}
		switch lead := int(uintptr(out.first)) - int(uintptr(in.first)); {
		case !written.intersects(&read):
		case j.to != j.from || in.colStride != out.colStride:
			return 1
		case lead > 0:
			most = min(most, lead/j.to.Size()/out.colStride)
		}
	}
	return most
}
