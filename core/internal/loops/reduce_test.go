package loops

import (
	"math"
	"slices"
	"testing"
)

func TestReductions(t *testing.T) {
	for _, typ := range realTypes {
		values := []int64{100, 3, 120, 120, 0, 3}
		x := newBuffer(typ, len(values), 0)
		for i, v := range values {
			x.set(i, Integer(v))
		}
		p, n := x.data(), x.n
		got := []float64{
			Sum(typ, p, n).Float(), Product(typ, p, 4).Float(), SumProducts(typ, p, p, n).Float(), SumAbs(typ, p, n),
			SumSquares(typ, p, 2, 1.5), float64(CountNonzero(typ, p, n)), float64(ArgMax(typ, p, n)), float64(ArgMin(typ, p, n)),
		}
		if want := []float64{346, 4320000, 38818, 346, 9704.5, 5, 2, 4}; !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", typ, got, want)
		}
	}
}

func TestRowReductions(t *testing.T) {
	nan := float32(math.NaN())
	sums, products, squares := []float64{1, 1}, []float64{2, 2}, []float64{1, 1}
	row := []float32{3, -4}
	AddRows(Float, first(sums), first(row), 2, 1, 0)
	MulRow(Float, first(products), first(row), 2)
	AddSquaresRow(Float, first(squares), first([]float64{1, 1}), first(row), 2)
	if got := slices.Concat(sums, products, squares); !slices.Equal(got, []float64{4, -3, 6, -8, 5, 26}) {
		t.Errorf("got %v", got)
	}
	row, most, least := []float32{2, 1, 0, nan, nan}, make([]int64, 5), make([]int64, 5)
	MaxRow(Float, first([]float32{1, 1, 1, 1, nan}), first(most), first(row), 5, 7)
	MinRow(Float, first([]float32{1, 1, 1, 1, nan}), first(least), first(row), 5, 7)
	if !slices.Equal(most, []int64{7, 0, 0, 7, 0}) || !slices.Equal(least, []int64{0, 0, 7, 7, 0}) {
		t.Errorf("the row wins at %v and %v", most, least)
	}
}

func TestLongSumsOfFloatsKeepTheirDigits(t *testing.T) {
	x := make([]float32, 1<<20)
	Fill(x, 0.1)
	if got, want := Total(x), float64(x[0])*(1<<20); got != want {
		t.Errorf("the sum is %v, want %v", got, want)
	}
	if got, want := float64(Dot(x, x)), 0.01*(1<<20); math.Abs(got/want-1) > 1e-5 {
		t.Errorf("the dot product is %v, want %v", got, want)
	}
}

func TestReductionsMatchTwins(t *testing.T) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		random := newSource()
		for _, typ := range realTypes {
			try := func(n, skew int) {
				x, y := newBuffer(typ, n, skew).filled(random.small), newBuffer(typ, n, skew/2).filled(random.small)
				results := func(s *loopSet) []float64 {
					return []float64{
						wideScalar(typ, s.sum(x.data(), n)).Float(), wideScalar(typ, s.dot(x.data(), y.data(), n)).Float(),
						s.sumAbs(x.data(), n), s.sumSquares(x.data(), n, 0.5), float64(s.countNonzero(x.data(), n)),
					}
				}
				if got, want := results(&loops.types[typ]), results(&twins.types[typ]); !slices.Equal(got, want) {
					t.Fatalf("%d of %v: got %v, want %v", n, typ, got, want)
				}
			}
			eachLength(try)
			try(10007, 1)
			x := newBuffer(typ, longest+1, 0).filled(random.any)
			sums := func(s *loopSet) [2]Value { return [2]Value{s.sum(x.data(), longest), s.dot(x.at(0), x.at(1), longest)} }
			if typ <= Long && sums(&loops.types[typ]) != sums(&twins.types[typ]) {
				t.Errorf("sums of large %v differ", typ)
			}
		}
	})
}

func TestExtremesMatchTwins(t *testing.T) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		random := newSource()
		for _, typ := range realTypes {
			s, twin := &loops.types[typ], &twins.types[typ]
			try := func(n, skew int) {
				// Values of one sign show up zeros that leak in from beyond the end.
				for _, offset := range []float64{-9, 0, 9, math.Inf(-1)} {
					x := newBuffer(typ, n+1, skew).filled(func() Scalar { return Number(offset + random.small().Float()) })
					for range 4 {
						got := [2]int{s.argMax(x.data(), x.n), s.argMin(x.data(), x.n)}
						if want := [2]int{twin.argMax(x.data(), x.n), twin.argMin(x.data(), x.n)}; got != want {
							t.Fatalf("%d of %v: got %v, want %v", x.n, typ, got, want)
						}
						extreme := Number(awkward[len(awkward)-1-random.IntN(6)])
						if typ <= Long {
							extreme = Integer(random.Int64())
						}
						x.set(random.IntN(x.n), extreme)
					}
				}
			}
			eachLength(try)
			for skew := range 8 {
				try(7000, skew)
			}
		}
	})
}

func TestRowReductionsMatchTwins(t *testing.T) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		random := newSource()
		for _, typ := range realTypes {
			eachLength(func(n, skew int) {
				x, best := newBuffer(typ, n, skew).filled(random.any), newBuffer(typ, n, 0).filled(random.any)
				acc, centers := newBuffer(Double, n, 0).filled(random.any), newBuffer(Double, n, skew).filled(random.any)
				matrix := newBuffer(typ, n+15*3, skew).filled(random.any)
				totals := newBuffer(typ.Wide(), n, 0).filled(random.any)
				results := func(s *loopSet) []*buffer {
					out := []*buffer{totals.clone(skew), acc.clone(1), best.clone(1), newBuffer(Long, n, skew), best.clone(skew), newBuffer(Long, n, 1)}
					s.sumRows(out[0].data(), matrix.data(), n, n%15, 1+n%3)
					s.addSquaresRow(out[1].data(), centers.data(), x.data(), n)
					s.maxRow(out[2].data(), out[3].data(), x.data(), n, 5)
					s.minRow(out[4].data(), out[5].data(), x.data(), n, 1<<40)
					return out
				}
				want := results(&twins.types[typ])
				for i, got := range results(&loops.types[typ]) {
					expect(t, got, want[i], same, typ, "result", i)
				}
			})
		}
	})
}
