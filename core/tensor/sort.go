package tensor

import (
	"cmp"
	"math"
	"runtime"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// Sort orders x along dimension d, and gives in indices, a Long tensor, the
// place that each value came from. Equal values end in the order that Torch7
// leaves them in, here and in the other functions that sort or select.
func Sort(env *work.Env, values, indices, x *Tensor, d int, descending bool) error {
	if err := x.checkDim(d); err != nil {
		return err
	}
	return ordering{goal: wholeLane, k: x.Size(d), reversed: descending}.along(env, values, indices, x, d)
}

// TopK finds the k least elements along dimension d, or the k largest. If
// sorted is set, the most extreme comes first.
func TopK(env *work.Env, values, indices, x *Tensor, k, d int, largest, sorted bool) error {
	return ordering{goal: extremes, k: k, reversed: largest, sorted: sorted}.along(env, values, indices, x, d)
}

// KthValue finds the k-th least element along dimension d, counting from 1.
func KthValue(env *work.Env, values, indices, x *Tensor, k, d int) error {
	return ordering{goal: kthLeast, k: k}.along(env, values, indices, x, d)
}

// Median finds the middle element along dimension d, or the lesser of two.
func Median(env *work.Env, values, indices, x *Tensor, d int) error {
	if err := x.checkDim(d); err != nil {
		return err
	}
	return KthValue(env, values, indices, x, (x.Size(d)+1)/2, d)
}

// Mode finds the most frequent element along dimension d, or the least of several.
func Mode(env *work.Env, values, indices, x *Tensor, d int) error {
	return ordering{goal: mostFrequent, k: 1}.along(env, values, indices, x, d)
}

// ordering says what to find in each lane.
type ordering struct {
	goal             orderGoal
	k                int
	reversed, sorted bool
}

type orderGoal uint8

const (
	wholeLane orderGoal = iota
	extremes
	kthLeast
	mostFrequent
)

func (o ordering) along(env *work.Env, values, indices, x *Tensor, d int) error {
	if err := cmp.Or(expectReal(x, values), x.checkDim(d)); err != nil {
		return err
	}
	if o.k < 1 || o.k > x.Size(d) {
		return errorf(ErrRange, "k = %d out of range: dimension %d has size %d", o.k, d+1, x.Size(d))
	}
	if uint64(x.Size(d)) > math.MaxUint32 {
		return errorf(ErrRange, "cannot order %d elements: the limit is 2^32-1", x.Size(d))
	}
	kept := o.k
	if o.goal == kthLeast {
		kept = 1
	}
	return produceIndexed(env, values, indices, x.resized(d, kept), x, func(out, where *Tensor) error {
		return loopsFor(x.typ).order(env, o, out, where, x, d)
	})
}

func (typed[T]) order(env *work.Env, request ordering, values, indices, x *Tensor, d int) error {
	var in, out laneSet[T]
	var where laneSet[int64]
	if err := cmp.Or(in.capture(x, d), out.capture(values, d), where.capture(indices, d)); err != nil {
		return err
	}
	defer runtime.KeepAlive([]*Tensor{values, indices, x})
	lanes := in.starts.count()
	return inParallel(env, lanes, in.length, func(lo, hi int) error {
		f := finder[T]{ordering: request, length: in.length, stride: in.stride, alone: lanes == 1}
		f.env = env
		for lane := lo; lane < hi; lane++ {
			found, err := f.find(in.lane(lane))
			if err != nil {
				return err
			}
			keys, places := strided[T]{out.lane(lane), out.stride}, strided[int64]{where.lane(lane), where.stride}
			for from := 0; from < len(found); from += grain {
				if from > 0 && env.Err() != nil {
					return env.Err()
				}
				unload(keys, places, found[:min(from+grain, len(found))], from, request.reversed)
			}
		}
		return nil
	})
}

// finder carries out an ordering on one lane after another.
type finder[T kernel.Real] struct {
	ordering
	sorter[T]
	length, stride int
	alone          bool
	entries        []entry[T]
	leaders        []entry[T]
}

// mirror reverses the order of keys exactly, and undoes itself.
func mirror[T kernel.Real](key T, reversed bool) T {
	switch integer := T(1)/2 == 0; {
	case !reversed:
		return key
	case integer:
		return -key - 1
	}
	return -key
}

// find returns the entries of the result, with mirrored keys if f.reversed.
func (f *finder[T]) find(lane []T) ([]entry[T], error) {
	if f.goal == extremes && f.sorted {
		if found, err := f.scanForExtremes(lane); found != nil || err != nil {
			return found, err
		}
	}
	if err := f.load(lane, f.reversed && f.goal == wholeLane); err != nil {
		return nil, err
	}
	e, k := f.entries, f.k
	switch {
	case f.goal == wholeLane:
		return e, f.sort(e, f.alone)
	case f.goal == kthLeast:
		return e[k-1 : k], f.selectAt(e, k-1)
	case f.goal == mostFrequent:
		err := f.sort(e, f.alone)
		return endOfLongestRun(e), err
	case !f.reversed:
		if err := f.selectAt(e, k-1); err != nil || !f.sorted {
			return e[:k], err
		}
		return e[:k], f.sort(e[:k-1], f.alone)
	}

	largest := e[len(e)-k:]
	if k < len(e) {
		if err := f.selectAt(e, len(e)-k-1); err != nil {
			return nil, err
		}
	}
	for i := range largest {
		largest[i].key = mirror(largest[i].key, true)
	}
	if !f.sorted {
		return largest, nil
	}
	return largest, f.sort(largest, f.alone)
}

func (f *finder[T]) load(lane []T, reversed bool) (err error) {
	if f.entries == nil {
		if f.entries, err = work.Make[entry[T]](f.env, f.length); err != nil {
			return err
		}
	}
	e, stride := f.entries, f.stride
	for from := 0; from < len(e); from += grain {
		if from > 0 && f.env.Err() != nil {
			return f.env.Err()
		}
		for i := range e[from:min(from+grain, len(e))] {
			e[from+i] = entry[T]{mirror(lane[(from+i)*stride], reversed), uint32(from + i)}
		}
	}
	return nil
}

// unload writes the entries from the given one on to a lane of each result.
func unload[T kernel.Real](keys strided[T], places strided[int64], e []entry[T], from int, reversed bool) {
	for i := from; i < len(e); i++ {
		keys.data[i*keys.step], places.data[i*places.step] = mirror(e[i].key, reversed), int64(e[i].place)+1
	}
}

// endOfLongestRun returns the last entry of the first longest run of one key.
func endOfLongestRun[T kernel.Real](e []entry[T]) []entry[T] {
	longest, end, start := 0, 0, 0
	for i := range e {
		if e[i].key != e[start].key {
			start = i
		}
		if i-start+1 > longest {
			longest, end = i-start+1, i
		}
	}
	return e[end : end+1]
}

// scanForExtremes finds a few extremes of a long lane in one pass, by keeping
// the k+1 leaders in order. The answer is unique if they all differ and no key
// is NaN. If not, or if the lead changes too often, it returns nil.
func (f *finder[T]) scanForExtremes(lane []T) ([]entry[T], error) {
	const mostLeaders = 256
	if f.k >= mostLeaders || f.length < 16*f.k {
		return nil, nil
	}
	if f.leaders == nil {
		f.leaders = make([]entry[T], f.k+1)
	}
	leaders, moves := f.leaders[:0], 0
	for i := 0; i < f.length; i++ {
		if len(leaders) <= f.k {
			leaders = leaders[:len(leaders)+1]
		} else {
			from := i
			i = nextContender(lane, f.stride, i, min(i+grain, f.length-1), mirror(leaders[f.k].key, f.reversed), f.reversed)
			if err := f.spend(i - from); err != nil {
				return nil, err
			}
			if mirror(lane[i*f.stride], f.reversed) >= leaders[f.k].key {
				continue
			}
		}
		key, at := mirror(lane[i*f.stride], f.reversed), len(leaders)-1
		for ; at > 0 && key < leaders[at-1].key; at-- {
			leaders[at] = leaders[at-1]
		}
		leaders[at] = entry[T]{key, uint32(i)}
		if moves += len(leaders) - at; moves > 4*f.length || math.IsNaN(float64(key)) {
			return nil, nil
		}
	}
	for i := range f.k {
		if leaders[i].key == leaders[i+1].key {
			return nil, nil
		}
	}
	return leaders[:f.k], nil
}

// nextContender returns the first place from i on whose key is NaN or beyond
// bar, or else last.
func nextContender[T kernel.Real](lane []T, stride, i, last int, bar T, largest bool) int {
	if largest {
		for ; i < last && lane[i*stride] <= bar; i++ {
		}
		return i
	}
	for ; i < last && lane[i*stride] >= bar; i++ {
	}
	return i
}
