package formula

import "unsafe"

// A formula that assigns no variable gives each element a result that depends
// on no other, so a block of elements can take each step together. That spares
// the choice of operation for each one, and the mispredicted branches of a test.

// blockLen is how many elements go together. A byte can number them, so
// indexing a column needs no check.
const blockLen = 256

// shortestBlock is the fewest elements that repay making the columns.
const shortestBlock = 64

// column is a slot's value for each element of a block.
type column [blockLen]float64

// independent reports whether the order of the calls cannot matter.
func independent[T Element](f *Formula, arrays [][]T) bool {
	if f.assigns() {
		return false
	}
	start := func(array []T) uintptr { return uintptr(unsafe.Pointer(&array[0])) }
	first, size := start(arrays[0]), uintptr(len(arrays[0]))*unsafe.Sizeof(T(0))
	for _, other := range arrays[1:] {
		if at := start(other); at != first && at < first+size && first < at+size {
			return false
		}
	}
	return true
}

// applyInBlocks is [Apply] for calls that are independent.
func applyInBlocks[T Element](f *Formula, arrays [][]T, truncate func(float64) T) {
	if f.columns == nil {
		f.columns = make([]column, len(f.slots))
		for slot, value := range f.slots {
			for i := range blockLen {
				f.columns[slot][i] = value
			}
		}
	}
	var all [blockLen]uint8
	for start := 0; start < len(arrays[0]); start += blockLen {
		end := min(start+blockLen, len(arrays[0]))
		for k, array := range arrays {
			arguments := &f.columns[k]
			for i, element := range array[start:end] {
				arguments[uint8(i)], all[uint8(i)] = float64(element), uint8(i)
			}
		}
		runBlock(f, 0, all[:end-start], arrays[0][start:end], truncate)
	}
}

// runBlock takes the chosen elements from a step to their returns. It reuses chosen.
func runBlock[T Element](f *Formula, next int, chosen []uint8, out []T, truncate func(float64) T) {
	for ; len(chosen) > 0; next++ {
		switch s := &f.steps[next]; {
		case s.op < ifEqual:
			s.compute(chosen, &f.columns[s.to], &f.columns[s.x], &f.columns[s.y])
		case s.op < returnNumber:
			var failed [blockLen]uint8
			passed := s.split(chosen, &failed, &f.columns[s.x], &f.columns[s.y])
			runBlock(f, s.to, failed[:len(chosen)-passed], out, truncate)
			chosen = chosen[:passed]
		case s.op == returnNumber:
			results := &f.columns[s.x]
			for _, i := range chosen {
				out[i] = narrow(results[i], truncate)
			}
			return
		default:
			return
		}
	}
}

// compute does a step's arithmetic. There is no move, as only assignments make those.
func (s *step) compute(chosen []uint8, to, x, y *column) {
	switch s.op {
	case add:
		for _, i := range chosen {
			to[i] = x[i] + y[i]
		}
	case subtract:
		for _, i := range chosen {
			to[i] = x[i] - y[i]
		}
	case multiply:
		for _, i := range chosen {
			to[i] = x[i] * y[i]
		}
	case divide:
		for _, i := range chosen {
			to[i] = x[i] / y[i]
		}
	case negate:
		for _, i := range chosen {
			to[i] = -x[i]
		}
	case call:
		for _, i := range chosen {
			to[i] = s.function(x[i], y[i])
		}
	}
}

// split moves the elements that pass a test to the front of chosen, and returns
// their count. The others go to failed. Each is written to both places, so that
// only the count depends on the outcome.
func (s *step) split(chosen []uint8, failed *[blockLen]uint8, x, y *column) (passed int) {
	less, equal := count(s.op != ifEqual), count(s.op != ifLess)
	for k, i := range chosen {
		chosen[passed], failed[uint8(k-passed)] = i, i
		passed += less&count(x[i] < y[i]) | equal&count(x[i] == y[i])
	}
	return passed
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
