package kernel

// Correlate slides a filter of rows×cols taps along the rows of x, which are
// stride apart: it adds taps[r*cols+c]*x[r*stride+c+i] to each dst[i], for every
// r and c. dst must overlap neither.
func Correlate[T Real](dst, x []T, stride int, taps []T, rows, cols int) {
	for r := range rows {
		for c, tap := range taps[r*cols:][:cols] {
			Axpy(dst, tap, x[r*stride+c:][:len(dst)])
		}
	}
}
