package loops

// These are the transforms of Winograd's F(4×4, 3×3), from Lavin and Gray, "Fast
// Algorithms for Convolutional Neural Networks" (2016). A 4×4 tile of responses
// to a 3×3 filter g, over a 6×6 patch d, takes 36 products and not 144:
//
//	FromResponses(Weights ⊙ ToFilter(g) ⊙ ToPatch(d))
//
// Polynomials are evaluated at 0, ±near, ±far and infinity. These points lose
// fewer digits than the paper's ±1 and ±2, and make every matrix exact in a Float.
const (
	near = 5. / 8
	far  = 3. / 2
)

// Transform is a map from a square X to M·X·Mᵀ.
type Transform uint8

// The transforms. Each From is the transpose of its To.
const (
	ToPatch       Transform = iota // 6×6 to 6×6
	ToFilter                       // 3×3 to 6×6
	ToResponses                    // 4×4 to 6×6
	FromFilter                     // 6×6 to 3×3
	FromResponses                  // 6×6 to 4×4

	transformCount
)

// transformer applies a Transform to count squares, whose elements are each a
// panel of numbers. temp has room for one square of 6×6.
type transformer func(dst, src, temp pointer, count, dstStride, dstRowStride, dstColStride, srcStride, srcRowStride, srcColStride int)

// matrix returns M, by rows.
func (t Transform) matrix() [][]float64 {
	const a, b = near, far
	switch t {
	case ToPatch:
		// Each row is the polynomial whose roots are the other points.
		return [][]float64{
			{a * a * b * b, 0, -a*a - b*b, 0, 1, 0},
			{0, -a * b * b, -b * b, a, 1, 0}, {0, a * b * b, -b * b, -a, 1, 0},
			{0, -b * a * a, -a * a, b, 1, 0}, {0, b * a * a, -a * a, -b, 1, 0},
			{0, a * a * b * b, 0, -a*a - b*b, 0, 1},
		}
	case ToFilter:
		return [][]float64{{1, 0, 0}, {1, a, a * a}, {1, -a, a * a}, {1, b, b * b}, {1, -b, b * b}, {0, 0, 1}}
	case ToResponses:
		return [][]float64{
			{1, 0, 0, 0}, {1, a, a * a, a * a * a}, {1, -a, a * a, -a * a * a}, {1, b, b * b, b * b * b}, {1, -b, b * b, -b * b * b}, {0, 0, 0, 1},
		}
	case FromFilter:
		return [][]float64{{1, 1, 1, 1, 1, 0}, {0, a, -a, b, -b, 0}, {0, a * a, a * a, b * b, b * b, 1}}
	}
	return [][]float64{
		{1, 1, 1, 1, 1, 0}, {0, a, -a, b, -b, 0}, {0, a * a, a * a, b * b, b * b, 0}, {0, a * a * a, -a * a * a, b * b * b, -b * b * b, 1},
	}
}

// sides gives those of the squares that each Transform writes and reads.
var sides = [transformCount]struct{ dst, src int }{{6, 6}, {6, 3}, {6, 4}, {3, 6}, {4, 6}}

// Weights holds the factor of the product at each of the 36 places. It is never written.
var Weights = func() (all [36]float64) {
	const a2, b2 = near * near, far * far
	divisors := [6]float64{a2 * b2, 2 * a2 * (a2 - b2), 2 * a2 * (a2 - b2), 2 * b2 * (b2 - a2), 2 * b2 * (b2 - a2), 1}
	for place := range all {
		all[place] = 1 / (divisors[place/6] * divisors[place%6])
	}
	return all
}()

// Squares is a view of a slice: element (i, j) of square n is the panel of
// numbers at n*Stride + i*RowStride + j*ColStride. Strides are not negative.
type Squares[T Floating] struct {
	Data                         []T
	Stride, RowStride, ColStride int
}

func (s *Squares[T]) holding(count, side, panel int) pointer {
	return holding(s.Data, (count-1)*s.Stride+(side-1)*(s.RowStride+s.ColStride)+panel)
}

// Convey sets count squares of dst to the transforms of those of src. It
// overwrites 36 panels of temp.
func Convey[T Floating](t Transform, dst, src Squares[T], count int, temp []T) {
	s := floatingLoops[T]()
	s.transforms[t](dst.holding(count, sides[t].dst, s.panel), src.holding(count, sides[t].src, s.panel), holding(temp, 36*s.panel),
		count, dst.Stride, dst.RowStride, dst.ColStride, src.Stride, src.RowStride, src.ColStride)
}

func transformsOf[T Floating](s *loopSet) (all [transformCount]transformer) {
	for t := range transformCount {
		all[t] = func(dst, src, temp pointer, count, dstStride, dstRowStride, dstColStride, srcStride, srcRowStride, srcColStride int) {
			m, panel := t.matrix(), s.panel
			for n := range count {
				for j := range sides[t].src {
					combine[T](m, pointer(at[T](temp, j*panel)), 6*panel, pointer(at[T](src, n*srcStride+j*srcColStride)), srcRowStride, panel)
				}
				for i := range sides[t].dst {
					combine[T](m, pointer(at[T](dst, n*dstStride+i*dstRowStride)), dstColStride, pointer(at[T](temp, i*6*panel)), panel, panel)
				}
			}
		}
	}
	return all
}

// combine sets the rows of dst to m times those of src. They are n long.
func combine[T Floating](m [][]float64, dst pointer, dstStride int, src pointer, srcStride, n int) {
	for i, factors := range m {
		out := run[T](pointer(at[T](dst, i*dstStride)), n)
		clear(out)
		for j, factor := range factors {
			if factor != 0 {
				for k, v := range run[T](pointer(at[T](src, j*srcStride)), n) {
					out[k] += T(factor) * v
				}
			}
		}
	}
}
