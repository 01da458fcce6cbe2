//go:build !(amd64 || arm64) || noasm

package prefetch

func request([]byte, []Span, int) {}
