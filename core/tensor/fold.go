package tensor

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// foldKind is a way to reduce many elements to one number.
type foldKind uint8

const (
	foldSum     foldKind = iota // in the wide type
	foldProduct                 // in the wide type
	foldMax                     // the first NaN, or else the first greatest
	foldMin
	foldSquares // the sum of (x - parameter)²

	// These have no kernel that works across lanes.
	foldMagnitudes // the sum of |x|
	foldPowers     // the sum of |x| to the power parameter
	foldNonzero    // the count of x ≠ 0
)

// fold reduces runs of one element type.
type fold struct {
	kind      foldKind
	typ       Type
	parameter float64
}

// partial is the result of a fold over some consecutive elements.
type partial struct {
	value Scalar
	index int // of the winner, for foldMax and foldMin
	valid bool
}

// add folds into p the n elements at x, the first of which has the given index.
// Only foldPowers needs s, and it takes chunkLen elements at most.
func (f *fold) add(p *partial, s *scratch, x unsafe.Pointer, index, n int) {
	next, typ := partial{valid: true}, f.typ.raw()
	switch f.kind {
	case foldSum:
		next.value = loops.Sum(typ, x, n)
	case foldProduct:
		next.value = loops.Product(typ, x, n)
	case foldMax, foldMin:
		var at int
		if f.kind == foldMax {
			at = loops.ArgMax(typ, x, n)
		} else {
			at = loops.ArgMin(typ, x, n)
		}
		next.value, next.index = load(f.typ, unsafe.Add(x, at*f.typ.Size())), index+at
	case foldSquares:
		next.value = Number(loops.SumSquares(typ, x, n, f.parameter))
	case foldMagnitudes:
		next.value = Number(loops.SumAbs(typ, x, n))
	case foldPowers:
		powers := s.buffer(1)
		loops.Lookup(kernel.OpAbs, typ)(powers, x, nil, nil, n, 0, 0)
		loops.Lookup(kernel.OpPowScalar, typ)(powers, powers, nil, nil, n, loops.ValueOf(typ, Number(f.parameter)), 0)
		next.value = loops.Sum(typ, powers, n)
	case foldNonzero:
		next.value = Integer(int64(loops.CountNonzero(typ, x, n)))
	}
	f.join(p, next)
}

// join folds into p the result of the elements that follow.
func (f *fold) join(p *partial, next partial) {
	a, b := p.value, next.value
	switch exact := a.IsInteger(); {
	case !p.valid:
		*p = next
	case f.kind == foldMax && beats(b, a, false), f.kind == foldMin && beats(b, a, true):
		*p = next
	case f.kind == foldMax || f.kind == foldMin:
	case f.kind == foldProduct && exact:
		p.value = Integer(a.Int() * b.Int())
	case f.kind == foldProduct:
		p.value = Number(a.Float() * b.Float())
	case exact:
		p.value = Integer(a.Int() + b.Int())
	default:
		p.value = Number(a.Float() + b.Float())
	}
}

// beats reports whether a later element takes the lead from best.
func beats(later, best Scalar, least bool) bool {
	if math.IsNaN(best.Float()) {
		return false
	}
	if math.IsNaN(later.Float()) {
		return true
	}
	if least {
		later, best = best, later
	}
	if later.IsInteger() {
		return later.Int() > best.Int()
	}
	return later.Float() > best.Float()
}

// walk folds the next n elements of w into p, gathering those that are not in
// long contiguous runs.
func (f *fold) walk(p *partial, s *scratch, memory *region, w *walker, index, n int) {
	for end := index + n; index < end; {
		limit := end - index
		direct := w.stride == 1 && w.length >= 4*shortRun
		if !direct || f.kind == foldPowers {
			limit = min(limit, chunkLen)
		}
		x, count := s.buffer(0), 0
		if direct {
			var at int
			at, count = w.take(limit)
			x = memory.at(at)
		}
		for !direct && count < limit {
			at, length := w.take(limit - count)
			loops.CopyStrided(f.typ.raw(), unsafe.Add(x, count*f.typ.Size()), 1, memory.at(at), w.stride, length)
			count += length
		}
		f.add(p, s, x, index, count)
		index += count
	}
}

// foldAll reduces every element of x. Those of an empty x add up to zero.
func foldAll(env *work.Env, x *Tensor, kind foldKind, parameter float64) (Scalar, error) {
	if err := expectReal(x); err != nil {
		return Scalar{}, err
	}
	f := fold{kind, x.typ, parameter}
	if first, n := x.run(); 0 < n && n <= grain && kind != foldPowers {
		var p partial
		f.add(&p, nil, first, 0, n)
		runtime.KeepAlive(x)
		return p.value, nil
	}

	var o operand
	if err := o.capture(x); err != nil || o.dim == 0 {
		return Scalar{}, err
	}
	defer o.release()
	o.layout = o.byStride()
	if n := o.count(); n <= grain {
		return f.piece(&o, 0, n).value, nil
	}
	return foldLarge(env, f, o)
}

func (f *fold) piece(o *operand, lo, hi int) (p partial) {
	s, w := borrowScratch(), o.walker()
	defer s.giveBack()
	w.seek(lo)
	f.walk(&p, s, &o.region, &w, lo, hi-lo)
	return p
}

// foldLarge folds pieces in parallel and joins them in order, a batch at a
// time, since an expanded tensor may have more pieces than memory could list.
func foldLarge(env *work.Env, f fold, o operand) (Scalar, error) {
	const batch = 1024 * grain
	var total partial
	n := o.count()
	partials := make([]partial, ceilDiv(min(n, batch), grain))
	for start := 0; start < n; start += batch {
		length := min(batch, n-start)
		err := env.Split(length, grain, func(lo, hi int) { partials[lo/grain] = f.piece(&o, start+lo, start+hi) })
		if err != nil {
			return Scalar{}, err
		}
		for _, p := range partials[:ceilDiv(length, grain)] {
			f.join(&total, p)
		}
	}
	return total.value, nil
}
