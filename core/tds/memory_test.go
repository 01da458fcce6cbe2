package tds

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/wicklua/wick/core/elem"
)

func liveBytes() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func wordHash(n int) *Hash {
	h := new(Hash)
	for i := range n {
		_ = h.Set(nil, elem.String("word"+strconv.Itoa(i)), elem.Number(float64(i))) // nothing limits it
	}
	return h
}

func TestAWordTakesLittleMemory(t *testing.T) {
	if invariants {
		t.Skip("checking after each change takes quadratic time")
	}
	const words, most = 200_000, 48
	before := liveBytes()
	h := wordHash(words)
	if each := (liveBytes() - before) / words; each > most || h.Len() != words {
		t.Errorf("%d words take %d bytes each, want at most %d", h.Len(), each, most)
	}
}

// BenchmarkCollection times a collection while five million pairs are live.
func BenchmarkCollection(b *testing.B) {
	const words = 5_000_000
	for name, build := range map[string]func() any{
		"none": func() any { return nil },
		"tds":  func() any { return wordHash(words) },
		"map": func() any {
			m := map[any]any{}
			for i := range words {
				m["word"+strconv.Itoa(i)] = float64(i)
			}
			return m
		},
	} {
		b.Run("impl="+name, func(b *testing.B) {
			held := build()
			live := liveBytes()
			for b.Loop() {
				runtime.GC()
			}
			b.ReportMetric(float64(live)/1e6, "MB")
			runtime.KeepAlive(held)
		})
	}
}
