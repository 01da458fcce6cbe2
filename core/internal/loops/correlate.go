package loops

import "unsafe"

// Correlate slides a filter of rows×cols taps along the rows of x, which are
// stride apart: it adds taps[r*cols+c]*x[r*stride+c+i] to each dst[i], for every
// r and c. dst must overlap neither. It panics if x or taps is too short.
func Correlate[T Real](dst, x []T, stride int, taps []T, rows, cols int) {
	if len(dst) == 0 || rows <= 0 || cols <= 0 {
		return
	}
	filter, window := Dense(taps, rows, cols), Matrix[T]{x, rows, cols + len(dst) - 1, stride, 1}
	if !filter.fits() || !window.fits() {
		panic("kernel: " + errExtent.Error())
	}
	active().types[TypeOf[T]()].correlate(first(dst), first(x), first(taps), len(dst), stride, rows, cols)
}

// correlateByTaps makes one pass over dst for each tap.
func (s *loopSet) correlateByTaps(dst, x, taps pointer, n, stride, rows, cols int) {
	for r := range rows {
		for c := range cols {
			tap := s.valueAt(unsafe.Add(taps, (r*cols+c)*s.size))
			s.loops[OpAddScaled](dst, dst, unsafe.Add(x, (r*stride+c)*s.size), nil, n, tap, 0)
		}
	}
}
