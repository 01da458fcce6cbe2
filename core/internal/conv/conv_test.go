package conv

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wicklua/wick/core/internal/loops"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/work"
)

func axis(in, size, stride, pad int) Axis {
	return Axis{In: in, Out: (in+2*pad-size)/stride + 1, Size: size, Stride: stride, Dilation: 1, Pad: pad}
}

// square is a convolution that keeps the side, but for its stride.
func square(images, groups, planes, filters, side, size, stride int) Shape {
	a := axis(side, size, stride, size/2)
	return Shape{Images: images, Groups: groups, Planes: planes, Filters: filters, H: a, W: a}
}

func randomAxis(r *rand.Rand) Axis {
	a := Axis{In: 1 + r.IntN(20), Size: 1 + r.IntN(4), Stride: 1 + r.IntN(3), Dilation: 1 + r.IntN(3), Pad: r.IntN(4)}
	a.Out = max((a.In+a.Pad+r.IntN(3)-(a.Size-1)*a.Dilation-1)/a.Stride+1, 1)
	return a
}

func noise[E float](r *rand.Rand, n int) []E {
	x := make([]E, n)
	for i := range x {
		x[i] = E(2*r.Float64() - 1)
	}
	return x
}

func stale[E float](n int) []E { return slices.Repeat([]E{E(math.NaN())}, n) }

// spoilScratch leaves NaN where the next pass will find its scratch memory.
func spoilScratch(t *testing.T) {
	Succeed(t, withScratch(nil, []int{1 << 16}, func(runs [][]float32) error {
		loops.Fill(runs[0], math.Float32frombits(math.MaxUint32))
		return nil
	}))
}

// eachRun is the definition of a convolution. It calls visit with the places in
// x, the weight and y of the first product of each run along a row of y.
func (s *Shape) eachRun(visit func(x, w, y, count int)) {
	for w := range s.weightLen() {
		kx, ky, filter := w%s.W.Size, w/s.W.Size%s.H.Size, w/s.taps()/s.Planes
		plane, left := filter/s.Filters*s.Planes+w/s.taps()%s.Planes, kx*s.W.Dilation-s.W.Pad
		first, end := 0, s.W.Out
		for ; first < end && left+first*s.W.Stride < 0; first++ {
		}
		for ; first < end && left+(end-1)*s.W.Stride >= s.W.In; end-- {
		}
		for i := range s.Images {
			for row := range s.H.Out {
				if y := row*s.H.Stride + ky*s.H.Dilation - s.H.Pad; 0 <= y && y < s.H.In {
					visit(s.input(i, plane)+y*s.W.In+left+first*s.W.Stride, w, s.output(i, filter)+row*s.W.Out+first, end-first)
				}
			}
		}
	}
}

// expectNear allows an error in proportion to the typical element of want.
func expectNear[E float](t *testing.T, s Shape, name string, got []E, want []float64) {
	t.Helper()
	tolerance := map[int]float64{4: 3e-5, 8: 1e-13}[sizeOf[E]()] * max(math.Sqrt(loops.Dot(want, want)/float64(len(want))), 1)
	for i := range want {
		if !(math.Abs(float64(got[i])-want[i]) <= tolerance) {
			t.Fatalf("%+v, %T: element %d of %s is %v, want %v", s, got[i], i, name, got[i], want[i])
		}
	}
}

func expectDefinition[E float](t *testing.T, r *rand.Rand, s Shape) {
	t.Helper()
	x, w, dy := noise[E](r, s.input(s.Images, 0)), noise[E](r, s.weightLen()), noise[E](r, s.output(s.Images, 0))
	f := loops.Rectifier[E]{Slope: 0.5, Low: -3, High: 40}
	forth := Bank[E]{Weight: w, Bias: noise[E](r, s.Groups*s.Filters), Rectifier: f}
	back := Bank[E]{Weight: w, Bias: noise[E](r, s.Groups*s.Planes), Rectifier: f}
	wantY, wantDX, wantDW := make([]float64, len(dy)), make([]float64, len(x)), make([]float64, len(w))
	s.eachRun(func(i, j, k, count int) {
		for ; count > 0; i, k, count = i+s.W.Stride, k+1, count-1 {
			wantY[k] += float64(x[i]) * float64(w[j])
			wantDX[i] += float64(dy[k]) * float64(w[j])
			wantDW[j] += float64(dy[k]) * float64(x[i]) / 2
		}
	})
	finish := func(values []float64, bias []E) {
		for i := range values {
			v := values[i] + float64(bias[i/(len(values)/s.Images/len(bias))%len(bias)])
			values[i] = min(max(v, v/2, -3), 40)
		}
	}
	finish(wantY, forth.Bias)
	finish(wantDX, back.Bias)
	for j := range w {
		wantDW[j] += float64(w[j])
	}

	var first []E
	for _, threads := range []int{1, 3} {
		env, y, dx, dw := &work.Env{Threads: threads}, stale[E](len(dy)), stale[E](len(x)), slices.Clone(w)
		spoilScratch(t)
		Succeed(t, Forward(env, s, y, x, forth))
		spoilScratch(t)
		Succeed(t, Backward(env, s, dx, dy, back))
		spoilScratch(t)
		Succeed(t, Accumulate(env, s, dw, x, dy, 0.5))
		expectNear(t, s, "y", y, wantY)
		expectNear(t, s, "dx", dx, wantDX)
		expectNear(t, s, "dw", dw, wantDW)
		if all := slices.Concat(y, dx, dw); first == nil {
			first = all
		} else if !slices.Equal(all, first) {
			t.Fatalf("%+v depends on the threads, or on being prepared", s)
		}
		Succeed(t, forth.Prepare(nil, s))
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestSmallShapes(t *testing.T) {
	r := seeded()
	for range 300 {
		s := Shape{Images: 1 + r.IntN(3), Groups: 1 + r.IntN(3), Planes: 1 + r.IntN(7), Filters: 1 + r.IntN(9), H: randomAxis(r), W: randomAxis(r)}
		expectDefinition[float32](t, r, s)
		expectDefinition[float64](t, r, s)
	}
}

func TestWinogradShapes(t *testing.T) {
	r := seeded()
	for range 12 {
		s := Shape{Images: 1 + r.IntN(3), Groups: 1 + r.IntN(2), Planes: 16 + r.IntN(24), Filters: 16 + r.IntN(50)}
		s.H, s.W = axis(5+r.IntN(9), 3, 1, r.IntN(4)), axis(5+r.IntN(9), 3, 1, r.IntN(4))
		expectDefinition[float32](t, r, s)
		expectDefinition[float64](t, r, s)
	}
}

func TestShapesOfManyBlocks(t *testing.T) {
	for _, s := range []Shape{
		square(2, 1, 16, 32, 50, 3, 1),  // Winograd's method: many bands
		square(1, 1, 150, 140, 8, 3, 1), // and many blocks, whose spectra are not kept
		square(1, 1, 70, 150, 13, 3, 2),
		square(5, 1, 600, 20, 9, 1, 1),
		square(4, 1, 3, 20, 70, 5, 1),
		square(1, 1, 40, 2, 60, 3, 1),
		{Images: 1, Groups: 2, Planes: 3, Filters: 50, H: axis(5, 4, 1, 0), W: axis(20, 20, 1, 0)}, // few positions
		{Images: 2, Groups: 1, Planes: 2, Filters: 200, H: axis(1, 3, 1, 1), W: Axis{In: 5, Out: 2, Size: 4, Stride: 1, Dilation: 2, Pad: 2}},
		{Images: 7, Groups: 1, Planes: 2, Filters: 4, H: axis(20, 3, 1, 0), W: axis(400, 400, 1, 0)},
		square(2, 1, 300, 13, 16, 1, 1), // sums that go straight to the output
		square(2, 1, 100, 7, 56, 1, 1),  // an input that is read where it lies, in many bands
		square(2, 50, 1, 1, 7, 3, 1),
		square(1, 3, 1, 2, 113, 3, 2),
		{Images: 2, Groups: 1, Planes: 2, Filters: 5, H: axis(2, 2, 1, 1), W: axis(5000, 3, 1, 1)},
		{Images: 1, Groups: 1, Planes: 2, Filters: 2, H: axis(3, 2, 1<<29, 1<<29), W: Axis{In: 4, Out: 4, Size: 3, Stride: 1, Dilation: 1 << 29, Pad: 1 << 29}},
	} {
		expectDefinition[float32](t, seeded(), s)
	}
}

func TestInfinityReachesOnlyItsNeighbours(t *testing.T) {
	s := square(1, 1, 64, 64, 16, 3, 1)
	x, y := make([]float32, s.input(1, 0)), stale[float32](s.output(1, 0))
	x[5*16+5] = float32(math.Inf(1))
	Succeed(t, Forward(nil, s, y, x, Bank[float32]{Weight: slices.Repeat([]float32{1}, s.weightLen()), Rectifier: loops.Identity[float32]()}))
	for i, v := range y {
		if row, col := i/16%16, i%16; math.IsInf(float64(v), 1) != (4 <= min(row, col) && max(row, col) <= 6) || v != v {
			t.Fatalf("output (%d, %d) is %v", row, col, v)
		}
	}
}

func TestExactSumsOfIntegers(t *testing.T) {
	s := square(1, 1, 64, 64, 16, 3, 1)
	s.Exact = true
	x, y := slices.Repeat([]float32{127}, s.input(1, 0)), stale[float32](s.output(1, 0))
	Succeed(t, Forward(nil, s, y, x, Bank[float32]{Weight: slices.Repeat([]float32{-113}, s.weightLen()), Rectifier: loops.Identity[float32]()}))
	if y[0] != -4*64*127*113 || y[17] != -9*64*127*113 {
		t.Errorf("got %v and %v", y[0], y[17])
	}
}

func TestMaxPool(t *testing.T) {
	r := seeded()
	for trial := range 200 {
		s := Shape{Images: 1, Groups: 1 + r.IntN(40), Planes: 1, Filters: 1, H: randomAxis(r), W: randomAxis(r)}
		if trial == 0 {
			s.Groups, s.H, s.W = 2, axis(9, 3, 2, 1), axis(9000, 3, 2, 1)
		}
		x, n := make([]float32, s.input(1, 0)), s.output(1, 0)
		for i := range x {
			x[i] = float32([]float64{-2, -1, 0, 1, math.NaN(), math.Inf(-1)}[r.IntN(6)])
		}
		want, wantPlaces := slices.Repeat([]float32{float32(math.Inf(-1))}, n), make([]int64, n)
		s.eachRun(func(i, _, k, count int) {
			for ; count > 0; i, k, count = i+s.W.Stride, k+1, count-1 {
				if x[i] > want[k] {
					want[k], wantPlaces[k] = x[i], int64(i%s.inArea()+1)
				}
			}
		})
		y, places := stale[float32](n), slices.Repeat([]int64{-1}, n)
		Succeed(t, MaxPool(nil, s.Groups, s.H, s.W, y, places, x))
		if !slices.Equal(y, want) || !slices.Equal(places, wantPlaces) {
			t.Fatalf("%+v: got %v at %v, want %v at %v", s, y, places, want, wantPlaces)
		}
	}
}
