package loops

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/wicklua/wick/core/work"
)

// layout is how a test matrix lies in its slice.
type layout int

const (
	byRows layout = iota
	byColumns
	scattered
	layoutCount
)

// laidOut returns small integers, with gaps between the rows and at both ends.
// It also returns the whole slice.
func laidOut[T Real](random source, rows, cols int, how layout) (Matrix[T], []T) {
	const guard = 17
	m := Matrix[T]{Rows: rows, Cols: cols}
	switch gap := random.IntN(3); how {
	case byRows:
		m.RowStride, m.ColStride = cols+gap, 1
	case byColumns:
		m.RowStride, m.ColStride = 1, rows+gap
	default:
		m.RowStride, m.ColStride = 2*cols+gap, 2
	}
	size := max(0, (rows-1)*m.RowStride+(cols-1)*m.ColStride+1)
	whole := make([]T, size+2*guard)
	for i := range whole {
		whole[i] = T(random.Uint32()&7) - 3
	}
	m.Data = whole[guard : guard+size]
	return m, whole
}

// checkGemm compares with the definition. The sums are exact, so the order of
// their terms does not matter.
func checkGemm[T Real](t *testing.T, loops *table, random source, rows, cols, depth int, layouts int) {
	t.Helper()
	how := layout(layouts)
	a, _ := laidOut[T](random, rows, depth, how%layoutCount)
	b, _ := laidOut[T](random, depth, cols, how/layoutCount%layoutCount)
	c, got := laidOut[T](random, rows, cols, how/layoutCount/layoutCount%layoutCount)
	alpha, beta := T(1+random.IntN(2)), T(random.IntN(3))
	want, start := slices.Clone(got), cap(got)-cap(c.Data)
	for i := range rows {
		for j := range cols {
			var total T
			for p := range depth {
				total += a.Data[i*a.RowStride+p*a.ColStride] * b.Data[p*b.RowStride+j*b.ColStride]
			}
			place := start + i*c.RowStride + j*c.ColStride
			if want[place] = alpha*total + beta*want[place]; beta == 0 {
				got[place] = FromFloat[T](math.NaN())
			}
		}
	}
	if err := gemm(loops, &work.Env{Threads: 1 + random.IntN(3)}, alpha, &a, &b, beta, &c); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%v %dx%dx%d in layouts %d, beta %v: wrong, error %v", TypeOf[T](), rows, cols, depth, layouts, beta, err)
	}
}

func TestGemmAtEveryEdge(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		random := newSource()
		for rows := range 14 {
			for cols := range 131 {
				for _, layouts := range []int{0, random.IntN(27)} {
					checkGemm[float32](t, loops, random, rows, cols, 1+random.IntN(9), layouts)
					checkGemm[float64](t, loops, random, rows, cols/2, random.IntN(9), layouts)
				}
			}
		}
		// A row of a against long rows of b, for every tail of those.
		for tail := range 3 * 16 {
			checkGemm[float32](t, loops, random, 1, 512+tail, 25+tail%6, 18*(tail%2))
			checkGemm[float64](t, loops, random, 256+tail, 1, 25+tail%6, 1)
		}
		// Rows of a against a column of b, for every tail of the dot product.
		for depth := range longest {
			checkGemm[float32](t, loops, random, depth%11, 1+depth%2, depth, 3)
			checkGemm[float64](t, loops, random, depth%11, 1+depth%2, depth, 0)
		}
	})
}

func TestGemmAcrossBlocks(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		random := newSource()
		for _, shape := range [][3]int{
			{25, 270, 530}, {130, 100, 140}, {1600, 70, 9}, {3, 4200, 40}, {1, 700, 300}, {700, 1, 300}, {30, 3, 4500}, {400, 400, 1},
		} {
			for i, layouts := range []int{0, 1, 3, 4, 9, 12, 13, 26} {
				if (i+shape[0])%2 == 0 {
					checkGemm[float32](t, loops, random, shape[0], shape[1], shape[2], layouts)
				} else {
					checkGemm[float64](t, loops, random, shape[0], shape[1], shape[2], layouts)
				}
			}
		}
	})
}

func TestGemmOfIntegers(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		random := newSource()
		for _, check := range []func(*testing.T, *table, source, int, int, int, int){
			checkGemm[uint8], checkGemm[int8], checkGemm[int16], checkGemm[int32], checkGemm[int64],
		} {
			for n := range 108 {
				check(t, loops, random, 1+n%4, n, 1+n%14, 0)
				check(t, loops, random, 1+n%5, 1, n, 0)
				check(t, loops, random, 1+random.IntN(40), 1+random.IntN(40), random.IntN(20), n%27)
			}
			check(t, loops, random, 2, 17000, 15, 21)
			check(t, loops, random, 400, 40, 7, 22)
		}
	})
}

func noise[T Floating](random source, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(random.Float64() - 0.5)
	}
	return x
}

func TestGemmDoesNotDependOnThreads(t *testing.T) {
	random := newSource()
	for _, shape := range [][3]int{{150, 203, 600}, {1, 1303, 900}, {1303, 1, 900}, {1301, 3, 900}} {
		rows, cols, depth := shape[0], shape[1], shape[2]
		a, b := Dense(noise[float32](random, rows*depth), rows, depth), Dense(noise[float32](random, depth*cols), depth, cols)
		var want []float32
		for _, threads := range []int{1, 2, 7} {
			c := make([]float32, rows*cols)
			if err := Gemm(&work.Env{Threads: threads}, 0.3, a, b, 0, Dense(c, rows, cols)); err != nil {
				t.Fatal(err)
			}
			if threads == 1 {
				want = c
			} else if !slices.Equal(c, want) {
				t.Errorf("%v differs on %d threads", shape, threads)
			}
		}
	}
}

func TestGemmIgnoresWhatZeroMultiplies(t *testing.T) {
	nan := Dense([]float64{math.NaN()}, 1, 1)
	c := Dense([]float64{3}, 1, 1)
	if err := Gemm(nil, 0, nan, nan, 2, c); err != nil || c.Data[0] != 6 {
		t.Errorf("with alpha 0: %v, %v", c.Data, err)
	}
	if err := Gemm(nil, 1, c, c, math.Copysign(0, -1), nan); err != nil || nan.Data[0] != 36 {
		t.Errorf("with beta -0: %v, %v", nan.Data, err)
	}
}

func TestGemmRefusesBadMatrices(t *testing.T) {
	square := Dense(make([]float32, 4), 2, 2)
	for _, c := range []struct {
		a    Matrix[float32]
		want error
	}{
		{Dense(square.Data, 1, 4), errShapes},
		{Dense(square.Data[:3], 2, 2), errExtent},
		{Matrix[float32]{square.Data, 2, 2, -1, 1}, errExtent},
		{Matrix[float32]{square.Data, 2, 2, math.MaxInt, math.MaxInt}, errExtent},
	} {
		if err := Gemm(nil, 1, c.a, square, 0, square); !errors.Is(err, c.want) {
			t.Errorf("%+v gives %v, want %v", c.a, err, c.want)
		}
	}
}

// The operands repeat one element, so the product would take years.
func TestGemmStops(t *testing.T) {
	stopped := errors.New("stopped")
	for _, threads := range []int{1, 2} {
		for _, shape := range [][2]int{{40, 40}, {1, 1}, {1, 64}} {
			var polls atomic.Int32
			env := &work.Env{Threads: threads, Stop: func() error {
				if polls.Add(1) >= 5 {
					return stopped
				}
				return nil
			}}
			const depth = math.MaxInt / 2
			rows, cols, one := shape[0], shape[1], []float32{1}
			a, b := Matrix[float32]{Data: one, Rows: rows, Cols: depth}, Matrix[float32]{Data: one, Rows: depth, Cols: cols}
			if err := Gemm(env, 1, a, b, 0, Dense(make([]float32, rows*cols), rows, cols)); !errors.Is(err, stopped) {
				t.Errorf("%v on %d threads: got %v", shape, threads, err)
			}
		}
	}
}

func TestSmallGemmDoesNotAllocate(t *testing.T) {
	const n = 64
	a, c := Dense(make([]float32, n*n), n, n), Dense(make([]float32, n*n), n, n)
	for _, b := range []Matrix[float32]{a, a.Transposed()} {
		if count := testing.AllocsPerRun(20, func() { _ = Gemm(nil, 1, a, b, 0, c) }); count > 0 {
			t.Errorf("%v allocations", count)
		}
	}
}
