//go:build (amd64 || arm64) && !noasm

package prefetch

//go:noescape
func request(data []byte, spans []Span, size int)
