package tensor

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// reduction says how each lane, a run along one dimension, becomes one element.
type reduction struct {
	kind      foldKind
	parameter float64
	centered  bool    // the parameter is each lane's own mean
	divisor   float64 // if set, divides the result
	root      float64 // if set, the result is raised to 1/root
}

func (r *reduction) finish(total float64) float64 {
	if r.centered || r.divisor != 0 {
		total /= r.divisor
	}
	switch r.root {
	case 0, 1:
		return total
	case 2:
		return math.Sqrt(total)
	}
	return math.Pow(total, 1/r.root)
}

// finishAll is finish for a block, whose root is 2 at most.
func (r *reduction) finishAll(totals []float64) {
	if r.centered || r.divisor != 0 {
		kernel.Apply(kernel.OpDivScalar, totals, totals, nil, nil, r.divisor, 0)
	}
	if r.root == 2 {
		kernel.Apply(kernel.OpSqrt, totals, totals, nil, nil, 0, 0)
	}
}

func (r *reduction) isPlain() bool { return !r.centered && r.divisor == 0 && r.root == 0 }

// along reduces dimension d of x into dst, and gives indices, unless it is nil,
// the place of each winner.
func (r reduction) along(env *work.Env, dst, indices, x *Tensor, d int) error {
	if err := cmp.Or(expectReal(x, dst), x.checkDim(d)); err != nil {
		return err
	}
	if indices == nil {
		return produce(env, dst, x.resized(d, 1), []*Tensor{x}, func(out *Tensor) error {
			return r.run(env, out, Empty(Long), x, d)
		})
	}
	return produceIndexed(env, dst, indices, x.resized(d, 1), x, func(out, where *Tensor) error {
		return r.run(env, out, where, x, d)
	})
}

// produceIndexed is produce for a result of values and their indices.
func produceIndexed(env *work.Env, values, indices *Tensor, sizes []int, x *Tensor, fill func(out, where *Tensor) error) error {
	if err := expectType(Long, indices); err != nil {
		return err
	}
	return produce(env, values, sizes, []*Tensor{x}, func(out *Tensor) error {
		return produce(env, indices, sizes, []*Tensor{x, out}, func(where *Tensor) error { return fill(out, where) })
	})
}

// laneJob is a reduction under way. Lanes whose own elements lie closest are
// folded one by one. If neighbouring lanes lie closer, as the columns of a
// matrix do, a block of them advances together, a row at a time.
type laneJob struct {
	reduction
	env            *work.Env
	in             region
	starts         layout
	length, stride int // of a lane
	out            region
	where          []int64
	width          int // lanes in a block, or 0 to go one by one
}

const (
	// shortLane is the length below which a lane does not pay for a reduction of its own.
	shortLane = 64

	// bandLen is how many elements of a block are gathered at a time.
	bandLen = 2 * chunkLen
)

func (r reduction) run(env *work.Env, out, where, x *Tensor, d int) error {
	var in, result operand
	if err := cmp.Or(in.capture(x), result.capture(out)); err != nil {
		return err
	}
	defer in.release()
	defer result.release()
	j := laneJob{
		reduction: r, env: env, in: in.region, starts: in.lanes(d), length: in.sizes()[d], stride: in.strides()[d],
		out: result.region, where: Data[int64](where),
	}
	lanes := j.starts.count()
	if lanes != result.len {
		return shapeError(out, x)
	}
	units, weight := lanes, j.length
	neighbours, spacing := j.starts.sizes()[j.starts.dim-1], j.starts.strides()[j.starts.dim-1]
	if r.kind <= foldSquares && neighbours >= shortRun && (spacing < j.stride || j.length < shortLane) {
		// A lane's result does not depend on the width, so that may follow the cores.
		j.width = min(neighbours, chunkLen)
		if spacing > j.stride {
			j.width = min(j.width, bandLen/j.length)
		}
		if in.count() > grain && lanes == neighbours {
			j.width = min(j.width, max(ceilDiv(lanes, env.Workers()), 2*tileSide))
		}
		units, weight = lanes/neighbours*ceilDiv(neighbours, j.width), j.length*j.width
	}
	if in.count() <= grain {
		return j.runUnits(0, units)
	}
	shared := j // only a large operation pays for a job on the heap
	return inParallel(env, units, weight, shared.runUnits)
}

func (j *laneJob) runUnits(lo, hi int) error {
	s := borrowScratch()
	defer s.giveBack()
	for unit := lo; unit < hi; unit++ {
		var err error
		if j.width == 0 {
			err = j.runLane(s, unit)
		} else {
			err = j.runBlock(s, unit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *laneJob) runLane(s *scratch, lane int) error {
	start := j.starts.position(lane)
	f := fold{j.kind, j.in.typ, j.parameter}
	if j.centered {
		sum, err := j.foldLane(s, &fold{kind: foldSum, typ: f.typ}, start)
		if err != nil {
			return err
		}
		f.parameter = sum.value.Float() / float64(j.length)
	}
	p, err := j.foldLane(s, &f, start)
	if !j.isPlain() {
		p.value = Number(j.finish(p.value.Float()))
	}
	store(j.out.typ, j.out.at(lane), p.value)
	if j.where != nil {
		j.where[lane] = int64(p.index + 1)
	}
	return err
}

func (j *laneJob) foldLane(s *scratch, f *fold, start int) (p partial, err error) {
	step, progress := grain, meter{env: j.env}
	if j.stride != 1 || f.kind == foldPowers {
		step = chunkLen
	}
	for i := 0; i < j.length && err == nil; i += step {
		n := min(step, j.length-i)
		f.add(&p, s, j.gather(s, start+i*j.stride, j.stride, n), i, n)
		err = progress.spend(n)
	}
	return p, err
}

// gather returns n evenly spaced elements as a run.
func (j *laneJob) gather(s *scratch, at, stride, n int) unsafe.Pointer {
	if stride == 1 {
		return j.in.at(at)
	}
	loops.CopyStrided(j.in.typ.raw(), s.buffer(0), 1, j.in.at(at), stride, n)
	return s.buffer(0)
}

func (j *laneJob) runBlock(s *scratch, block int) error {
	neighbours := j.starts.sizes()[j.starts.dim-1]
	across := ceilDiv(neighbours, j.width)
	column := block % across * j.width
	lane, n := block/across*neighbours+column, min(j.width, neighbours-column)
	typ := j.in.typ.raw()

	if j.kind == foldMax || j.kind == foldMin {
		best, where, compete := j.out.at(lane), unsafe.Pointer(&j.where[lane:][:n][0]), loops.MaxRow
		if j.kind == foldMin {
			compete = loops.MinRow
		}
		kernel.Fill(j.where[lane:][:n], 1)
		return j.eachRow(s, lane, n, func(i int, row unsafe.Pointer) {
			if i == 0 {
				loops.Convert(typ, best, typ, row, n)
			} else {
				compete(typ, best, where, row, n, int64(i+1))
			}
		})
	}

	totals, centers := s.buffer(1), s.buffer(2)
	clear(s[1][:n])
	clear(s[2][:n])
	if j.centered {
		if err := j.addRows(s, centers, lane, n); err != nil {
			return err
		}
		means := unsafe.Slice((*float64)(centers), n)
		kernel.Apply(kernel.OpDivScalar, means, means, nil, nil, float64(j.length), 0)
	}
	var err error
	switch j.kind {
	case foldSum:
		err = j.addRows(s, totals, lane, n)
	case foldProduct:
		loops.Lookup(kernel.OpFill, typ.Wide())(totals, nil, nil, nil, n, loops.ValueOf(typ.Wide(), Integer(1)), 0)
		err = j.eachRow(s, lane, n, func(_ int, row unsafe.Pointer) { loops.MulRow(typ, totals, row, n) })
	default:
		err = j.eachRow(s, lane, n, func(_ int, row unsafe.Pointer) { loops.AddSquaresRow(typ, totals, centers, row, n) })
	}
	if !j.isPlain() {
		j.finishAll(unsafe.Slice((*float64)(totals), n))
	}
	loops.Convert(typ, j.out.at(lane), typ.Wide(), totals, n)
	return err
}

func (j *laneJob) addRows(s *scratch, totals unsafe.Pointer, lane, n int) error {
	return j.eachBand(s, lane, n, func(_, rows int, band tile) {
		loops.AddRows(j.in.typ.raw(), totals, band.first, n, rows, band.rowStride)
	})
}

// eachRow visits element i of n neighbouring lanes, for each i.
func (j *laneJob) eachRow(s *scratch, lane, n int, visit func(i int, row unsafe.Pointer)) error {
	return j.eachBand(s, lane, n, func(first, rows int, band tile) {
		for i := range rows {
			visit(first+i, unsafe.Add(band.first, i*band.rowStride*j.in.typ.Size()))
		}
	})
}

// eachBand visits the rows of n neighbouring lanes, several at a time. Each row
// of a band is contiguous.
func (j *laneJob) eachBand(s *scratch, lane, n int, visit func(first, rows int, band tile)) error {
	start, spacing := j.starts.position(lane), j.starts.strides()[j.starts.dim-1]
	height, progress := grain/n, meter{env: j.env}
	if spacing != 1 {
		height = bandLen / n
	}
	for first := 0; first < j.length; first += height {
		rows, band := min(height, j.length-first), tile{j.in.at(start + first*j.stride), j.stride, spacing}
		if spacing != 1 {
			gathered := tile{s.buffer(0), n, 1}
			moveTile(j.in.typ, gathered, band, rows, n)
			band = gathered
		}
		visit(first, rows, band)
		if err := progress.spend(rows * n); err != nil {
			return err
		}
	}
	return nil
}
