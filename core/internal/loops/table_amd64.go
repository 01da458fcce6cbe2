//go:build !noasm

package loops

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

func assemblySets() (sets []instructionSet) {
	// Package cpu does not report F16C, which every such processor has.
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasPOPCNT {
		return nil
	}
	sets = append(sets, instructionSet{"AVX2", func(t *table) { installIntegers(t); installNarrow(t); installAVX2(t) }})
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasBMI2 {
		sets = append(sets, instructionSet{"AVX-512", func(t *table) { installIntegers(t); installNarrow(t); installAVX512(t) }})
	}
	return sets
}

// The generated code enters most routines in the table as they are. Those that
// do only part of a job come through the methods below, and the loop that they
// replace does the rest.

// setPartialLoop enters a loop over x and y that takes only whole vectors.
func (t *table) setPartialLoop(op Op, typ Type, lanes int, whole Loop) {
	entry, size, resultSize := &t.types[typ].loops[op], typ.Size(), op.Result(typ).Size()
	rest := *entry
	*entry = func(dst, x, y, _ pointer, n int, a, b Value) bool {
		done := n &^ (lanes - 1)
		if done > 0 && !whole(dst, x, y, nil, done, a, b) {
			return false
		}
		if done == n {
			return true
		}
		return rest(unsafe.Add(dst, done*resultSize), unsafe.Add(x, done*size), after(y, done, n, size), nil, n-done, a, b)
	}
}

// setStreaming enters a loop over x and y that writes only whole cache lines.
func (t *table) setStreaming(op Op, typ Type, lines Loop) {
	plain, size := t.types[typ].loops[op], typ.Size()
	t.types[typ].streaming[op] = func(dst, x, y, _ pointer, n int, a, _ Value) bool {
		part := func(loop Loop, from, to int) {
			if from < to {
				loop(after(dst, from, n, size), after(x, from, n, size), after(y, from, n, size), nil, to-from, a, 0)
			}
		}
		start := min(n, int(-uintptr(dst)%cacheLine)/size)
		if uintptr(dst)%uintptr(size) != 0 {
			start = n // no element starts a line
		}
		end := n - (n-start)%(cacheLine/size)
		part(plain, 0, start)
		part(lines, start, end)
		part(plain, end, n)
		return true
	}
}

// setModerateLoop enters a sine, cosine or fmod that passes huge arguments
// through, and says so. They stand out afterwards, being above any result.
func (t *table) setModerateLoop(op Op, typ Type, moderate Loop) {
	twin := t.types[typ].loops[op]
	t.types[typ].loops[op] = func(dst, x, _, _ pointer, n int, a, _ Value) bool {
		if moderate(dst, x, nil, nil, n, a, 0) {
			return true
		}
		bound := 2.0
		if op == OpFmodScalar {
			bound = math.Abs(Load(typ, pointer(&a)).Float())
		}
		for i := range n {
			if p := unsafe.Add(dst, i*typ.Size()); math.Abs(Load(typ, p).Float()) >= bound {
				twin(p, p, nil, nil, 1, a, 0)
			}
		}
		return true
	}
}

// setDivision enters a loop that divides whole vectors of integers by a Double.
func (t *table) setDivision(op Op, typ Type, lanes int, whole Loop) {
	t.setPartialLoop(op, typ, lanes, func(dst, x, _, _ pointer, n int, a, _ Value) bool {
		divisor := Load(typ, pointer(&a)).Float()
		return divisor != 0 && whole(dst, x, nil, nil, n, pack(divisor), 0)
	})
}

// setPartialConversion enters a conversion that takes only whole vectors.
func (t *table) setPartialConversion(to, from Type, lanes int, whole func(dst, src pointer, n int)) {
	entry := &t.types[from].convertTo[to]
	rest := *entry
	*entry = func(dst, src pointer, n int) {
		done := n &^ (lanes - 1)
		if done > 0 {
			whole(dst, src, done)
		}
		if done < n {
			rest(unsafe.Add(dst, done*to.Size()), unsafe.Add(src, done*from.Size()), n-done)
		}
	}
}

// setIntegerReductions enters reductions that take only whole vectors.
func (t *table) setIntegerReductions(typ Type, lanes int, sum func(x pointer, n int) Value, sumRows func(acc, x pointer, n, rows, stride int), zeroBytes func(x pointer, n int) int) {
	s, size := &t.types[typ], typ.Size()
	rest := s.reductions
	s.sum = func(x pointer, n int) Value {
		done := n &^ (lanes - 1)
		return sum(x, done) + rest.sum(after(x, done, n, size), n-done)
	}
	s.sumRows = func(acc, x pointer, n, rows, stride int) {
		done := n &^ 3 // the lanes of Long
		if sumRows(acc, x, done, rows, stride); done < n {
			rest.sumRows(unsafe.Add(acc, done*Long.Size()), unsafe.Add(x, done*size), n-done, rows, stride)
		}
	}
	s.countNonzero = func(x pointer, n int) int {
		done := n &^ (lanes - 1)
		return done - zeroBytes(x, done)/size + rest.countNonzero(after(x, done, n, size), n-done)
	}
}

// setIntegerProducts enters a dot product that takes multiples of four elements,
// and an addRows that takes whole vectors.
func (t *table) setIntegerProducts(typ Type, lanes int, dot func(x, y pointer, n int) Value, addRows rowAdder) {
	s, size := &t.types[typ], typ.Size()
	restOfDot, restOfRows := s.dot, s.multiply
	s.dot = func(x, y pointer, n int) Value {
		done := n &^ 3
		return dot(x, y, done) + restOfDot(after(x, done, n, size), after(y, done, n, size), n-done)
	}
	s.addRows = func(y, x, b pointer, n, depth, xStride, bStride int, alpha Value) {
		done := n &^ (lanes - 1)
		addRows(y, x, b, done, depth, xStride, bStride, alpha)
		if done < n {
			restOfRows(unsafe.Add(y, done*size), x, unsafe.Add(b, done*size), 1, n-done, depth, 0, 0, xStride, bStride, s.panel, alpha, s.one)
		}
	}
	s.runLanes = min(lanes, 8)
}

// setIntegerExtremes enters searches that take whole vectors and count in bytes.
func (t *table) setIntegerExtremes(typ Type, lanes int, argMax, argMin func(x pointer, n int) int) {
	s, size := &t.types[typ], typ.Size()
	search := func(whole, twin func(x pointer, n int) int, direction int64) func(pointer, int) int {
		return func(x pointer, n int) int {
			if n < lanes {
				return twin(x, n)
			}
			// The last vector overlaps those before it, and loses a tie.
			last := (n - lanes) * size
			i, j := whole(x, n&^(lanes-1)), last+whole(unsafe.Add(x, last), lanes)
			if direction*(Load(typ, unsafe.Add(x, j)).Int()-Load(typ, unsafe.Add(x, i)).Int()) > 0 {
				i = j
			}
			return i / size
		}
	}
	s.argMax, s.argMin = search(argMax, s.argMax, 1), search(argMin, s.argMin, -1)
}

// after skips done of the n elements at p. It gives nil where none is left,
// since Go allows no pointer to the end of an allocation.
func after(p pointer, done, n, size int) pointer {
	if done == n || p == nil {
		return nil
	}
	return unsafe.Add(p, done*size)
}

// setTranspose enters a transpose that needs blocks of at least side by side, and
// one, if there is one, that masks its tiles. They serve all types of typ's size.
func (t *table) setTranspose(typ Type, side int, whole, masked transposer) {
	twin := t.types[typ].transposeBlock
	t.types[typ].transposeBlock = func(dst pointer, dstStride int, src pointer, srcStride, rows, cols int) {
		transpose := twin
		if filled := min(rows, side) * min(cols, side); filled == side*side {
			transpose = whole
		} else if filled >= 3*side && masked != nil {
			transpose = masked
		}
		transpose(dst, dstStride, src, srcStride, rows, cols)
	}
}

// setGather enters a gather that prefetches whole rows, and so suits short ones.
func (t *table) setGather(typ Type, short gatherer) {
	twin, longest := t.types[typ].gatherRows, 4<<10/typ.Size()
	t.types[typ].gatherRows = func(dst pointer, dstStride int, src pointer, srcStride, srcRows int, index pointer, rows, n int) {
		gather := short
		if n > longest {
			gather = twin
		}
		gather(dst, dstStride, src, srcStride, srcRows, index, rows, n)
	}
}

// setExtremes builds argMax and argMin from routines that give the greatest and
// the least of a run, or NaN, and one that finds a value that is there.
func (t *table) setExtremes(typ Type, greatest, least func(x pointer, n int) float64, find func(x pointer, n int, target Value) int) {
	// Only the winning chunk is read twice.
	const chunk, shortRun = 2048, 12
	size := typ.Size()
	search := func(extreme func(x pointer, n int) float64, direction float64, twin func(x pointer, n int) int) func(pointer, int) int {
		return func(x pointer, n int) int {
			if n <= shortRun {
				return twin(x, n)
			}
			best, start := math.Inf(-1), 0
			for i := 0; i < n; i += chunk {
				switch v := direction * extreme(unsafe.Add(x, i*size), min(chunk, n-i)); {
				case v > best:
					best, start = v, i
				case math.IsNaN(v):
					return i + twin(unsafe.Add(x, i*size), n-i)
				}
			}
			return start + find(unsafe.Add(x, start*size), n-start, ValueOf(typ, Number(direction*best)))
		}
	}
	s := &t.types[typ]
	s.argMax, s.argMin = search(greatest, 1, s.argMax), search(least, -1, s.argMin)
}
