package loops

import (
	"math"
	"testing"
)

// eachFloating runs a test on the assembly and the twins of Float and Double.
func eachFloating(t *testing.T, test func(t *testing.T, typ Type, loops, twin *loopSet)) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		for _, typ := range []Type{Float, Double} {
			test(t, typ, &loops.types[typ], &twins.types[typ])
		}
	})
}

// keepRows copies to want what got has between its rows, where a loop may write anything.
func keepRows(want, got *buffer, stride, cols int) {
	for i := range got.n {
		if i%stride >= cols {
			want.set(i, got.get(i))
		}
	}
}

func sameNumber(x, y Scalar) bool { return same(x, y) || x.Float() == y.Float() }

func TestMultiplyAtMatchesTwin(t *testing.T) {
	eachFloating(t, func(t *testing.T, typ Type, loops, twin *loopSet) {
		random := newSource()
		for cols := 1; cols <= 150; cols++ {
			for _, rows := range []int{1, 2 + cols%12} {
				offsets, stride := random.Perm(20)[:1+cols%7], cols+Slack
				a, b := newBuffer(typ, rows*9, 1).filled(random.small), newBuffer(typ, 20+stride, cols%5).filled(random.small)
				want := newBuffer(typ, rows*stride, 0).filled(random.small)
				got := want.clone(cols % 3)
				loops.multiplyAt(got.data(), a.data(), b.data(), first(offsets), rows, cols, len(offsets), stride, 9, cols%2)
				twin.multiplyAt(want.data(), a.data(), b.data(), first(offsets), rows, cols, len(offsets), stride, 9, cols%2)
				keepRows(want, got, stride, cols)
				expect(t, got, want, sameNumber, typ, rows, cols)
			}
		}
	})
}

func TestPlaneLoopsMatchTwins(t *testing.T) {
	eachFloating(t, func(t *testing.T, typ Type, loops, twin *loopSet) {
		random, value := newSource(), func(f float64) Value { return ValueOf(typ, Number(f)) }
		for cols := 1; cols <= 90; cols++ {
			const planes = 2
			rows, wide, narrow := 1+cols%4, 2*cols+Slack, cols+Slack
			src := newBuffer(typ, planes*rows*wide, cols%7).filled(random.any)
			compare := func(what string, n, stride, kept int, run func(s *loopSet, dst *buffer)) {
				want := newBuffer(typ, n, 0).filled(func() Scalar { return Number(7) })
				got := want.clone(cols % 5)
				run(loops, got)
				run(twin, want)
				keepRows(want, got, stride, kept)
				expect(t, got, want, sameNumber, what, typ, cols)
			}
			for step := 1; step <= 2; step++ {
				compare("stage", planes*rows*narrow, narrow, narrow, func(s *loopSet, dst *buffer) {
					s.stage[step-1](dst.data(), src.data(), planes, rows, cols, rows*narrow, narrow, rows*wide, wide, step, value(7))
				})
			}
			compare("unstage", planes*rows*cols+Slack, 1, 1, func(s *loopSet, dst *buffer) {
				s.unstage(dst.data(), src.data(), planes, rows, cols, rows*cols, cols, rows*wide, wide, 1, 0)
			})
			compare("finish", 2*rows*cols+1, 1, 1, func(s *loopSet, dst *buffer) {
				s.finish(dst.data(), src.data(), src.at(3), planes, rows, cols, rows*cols+1, rows*wide, wide, value([]float64{1, 0.25, -3}[cols%3]), value(-2), value(9))
			})
			compare("greatestAt", 2*narrow, narrow, cols, func(s *loopSet, dst *buffer) {
				s.greatestAt(dst.data(), dst.at(narrow), src.data(), first([]int{3, 0, 9}), cols, 1+cols%3)
			})
		}
	})
}

func TestTransformsMatchTwins(t *testing.T) {
	eachFloating(t, func(t *testing.T, typ Type, loops, _ *loopSet) {
		// The twins take their panel from the table that they serve.
		twin := map[Type][transformCount]transformer{Float: transformsOf[float32](loops), Double: transformsOf[float64](loops)}[typ]
		near := func(x, y Scalar) bool { return math.Abs(x.Float()-y.Float()) < 1e-4 }
		for kind, side := range sides {
			const count = 3
			random, p := newSource(), loops.panel+1
			src, temp := newBuffer(typ, count*side.src*side.src*p, 1).filled(random.small), newBuffer(typ, 36*loops.panel, 0)
			want := newBuffer(typ, count*side.dst*side.dst*p, 0)
			got := want.clone(3)
			for dst, transform := range map[*buffer]transformer{got: loops.transforms[kind], want: twin[kind]} {
				transform(dst.data(), src.data(), temp.data(), count, p, count*p, side.dst*count*p, side.src*side.src*p, side.src*p, p)
			}
			expect(t, got, want, near, typ, kind)
			if !temp.intact() {
				t.Errorf("transform %d wrote outside temp", kind)
			}
		}
	})
}

func TestAffineMatchesTwin(t *testing.T) {
	eachFloating(t, func(t *testing.T, typ Type, loops, twin *loopSet) {
		random := newSource()
		eachLength(func(n, skew int) {
			want, a, b, c := newBuffer(typ, n, 0).filled(random.any), ValueOf(typ, random.any()), ValueOf(typ, random.any()), ValueOf(typ, random.any())
			got := want.clone(skew)
			loops.affine(got.data(), got.data(), n, a, b, c)
			twin.affine(want.data(), want.data(), n, a, b, c)
			expect(t, got, want, same, typ)
		})
	})
}

func TestOrthogonalsMatchTwins(t *testing.T) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		for n := 0; n <= 40; n += 4 {
			want := newBuffer(Double, 3*n+2, 0).filled(newSource().small)
			got := want.clone(n % 7)
			for rows, table := range map[*buffer]*table{got: loops, want: twins} {
				table.rotate(rows.data(), rows.at(n+1), n, 2, 3)
				table.reflect(rows.data(), rows.at(n+1), rows.at(2*n+2), n, 2, -3, 0.5)
			}
			expect(t, got, want, sameNumber, n)

			rows, width := 1+n/4, 2+n/4+n/3
			a, want := newBuffer(Double, (rows+1)*width, 1).filled(newSource().small), newBuffer(Double, width, 0).filled(newSource().small)
			got = want.clone(2)
			loops.mirror(got.data(), a.data(), a.at(width), rows, width, width)
			twins.mirror(want.data(), a.data(), a.at(width), rows, width, width)
			expect(t, got, want, sameNumber, "mirror", n)
		}
	})
}
