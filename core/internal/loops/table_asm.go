//go:build !noasm && (amd64 || arm64)

package loops

import "unsafe"

// setDot enters a dot product that adds in its element type. It gets a chunk at
// a time, so that the error for Float does not grow with the length.
func (t *table) setDot(typ Type, dot func(x, y pointer, n int) Value) {
	const chunk = 4096
	size := typ.Size()
	t.types[typ].dot = func(x, y pointer, n int) Value {
		total := 0.0
		for i := 0; i < n; i += chunk {
			total += unpack[float64](dot(unsafe.Add(x, i*size), unsafe.Add(y, i*size), min(chunk, n-i)))
		}
		return pack(total)
	}
}
