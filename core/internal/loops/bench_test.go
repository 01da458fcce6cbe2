package loops

import (
	"fmt"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/wicklua/wick/core/work"
)

// eachImplementation runs a sub-benchmark for every instruction set.
func eachImplementation(b *testing.B, bench func(b *testing.B, loops *table)) {
	for _, set := range instructionSets() {
		b.Run("impl="+set.name, func(b *testing.B) { bench(b, newTable(set)) })
	}
}

// benchProduct times a product of two n by n matrices of Float.
func benchProduct(b *testing.B, n int, multiply func(x, y, c *Matrix[float32]) error) {
	random := newSource()
	x, y, c := Dense(noise[float32](random, n*n), n, n), Dense(noise[float32](random, n*n), n, n), Dense(make([]float32, n*n), n, n)
	for b.Loop() {
		if err := multiply(&x, &y, &c); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(2e-9*float64(n*n)*float64(n)*float64(b.N)/b.Elapsed().Seconds(), "GFLOPS")
}

// BenchmarkGemm compares with gonum, on one thread each.
func BenchmarkGemm(b *testing.B) {
	for _, n := range []int{4, 64, 1024} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			eachImplementation(b, func(b *testing.B, loops *table) {
				env := &work.Env{Threads: 1}
				benchProduct(b, n, func(x, y, c *Matrix[float32]) error { return gemm(loops, env, 1, x, y, 0, c) })
			})
			b.Run("impl=gonum", func(b *testing.B) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
				benchProduct(b, n, func(x, y, c *Matrix[float32]) error {
					gonum.Implementation{}.Sgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, x.Data, n, y.Data, n, 0, c.Data, n)
					return nil
				})
			})
		})
	}
}

func BenchmarkGemmThreads(b *testing.B) {
	for _, threads := range []int{1, 2} {
		b.Run(fmt.Sprint("threads=", threads), func(b *testing.B) {
			env := &work.Env{Threads: threads}
			benchProduct(b, 2048, func(x, y, c *Matrix[float32]) error { return Gemm(env, 1, *x, *y, 0, *c) })
		})
	}
}

// BenchmarkLoops times runs that fit in the first-level cache.
func BenchmarkLoops(b *testing.B) {
	const n = 1024
	for _, c := range []struct {
		name string
		op   Op
	}{{"add", OpAdd}, {"lt", OpLt}, {"exp", OpExp}, {"log", OpLog}, {"tanh", OpTanh}, {"sigmoid", OpSigmoid}} {
		for _, typ := range realTypes {
			if Lookup(c.op, typ) == nil {
				continue
			}
			b.Run(fmt.Sprintf("op=%s/type=%v", c.name, typ), func(b *testing.B) {
				eachImplementation(b, func(b *testing.B, loops *table) {
					random, loop := newSource(), loops.types[typ].loops[c.op]
					x := newBuffer(typ, n, 0).filled(func() Scalar { return Number(5 * random.Float64()) }).data()
					dst := newBuffer(typ, n, 0).data()
					for b.Loop() {
						loop(dst, x, x, nil, n, 0, 0)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/element")
				})
			})
		}
	}
}
