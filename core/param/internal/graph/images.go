package graph

import (
	"math"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// A Span is how a pooling slides along one axis, with padding at each end that may be [Open].
type Span struct{ Size, Stride, Before, After int }

// within returns the part of window i that lies on an axis of n elements.
func (s Span) within(i, n int) (lo, hi int) {
	start := i*s.Stride - s.Before
	return max(start, 0), min(start+s.Size, n)
}

// Pool takes the maximum or the mean of each window of an image. Its padding is
// less than a window. Unlike that of core/nn it may be uneven, and no places are kept.
type Pool struct {
	H, W Span
	Max  bool
	// CountPadding makes the padding count as zeros in a mean.
	CountPadding bool
}

func (p Pool) shape(in []Shape) (Shape, error) {
	out := Shape{in[0][0], Open, Open}
	for i, s := range [...]Span{p.H, p.W} {
		switch n := Sum(s.Before, in[0][1+i], s.After); {
		case n == Open:
		case n < s.Size:
			return nil, errTooSmall(in[0], p.H.Size, p.W.Size)
		default:
			out[1+i] = (n-s.Size)/s.Stride + 1
		}
	}
	return out, nil
}

// run folds the rows of a window into one, and then shifted copies of that row, so that both are vector loops.
func (p Pool) run(env *work.Env, out array, in []array) error {
	h, w, outH, outW := in[0].shape[1], in[0].shape[2], out.shape[1], out.shape[2]
	op, neutral := kernel.OpAdd, float32(0)
	if p.Max {
		op, neutral = kernel.OpMax, -Infinity
	}
	padded, starts := p.W.Before+w+p.W.After, (outW-1)*p.W.Stride+1
	if err := env.Allow(padded, 12*env.Workers()); err != nil {
		return err
	}
	widths := make([]float32, outW)
	for j := range widths {
		lo, hi := p.W.within(j, w)
		widths[j] = float32(hi - lo)
	}
	return each(env, out.shape[0]*outH, (p.H.Size+p.W.Size)*w, func(lo, hi int) {
		line, folded := make([]float32, padded), make([]float32, starts)
		kernel.Fill(line, neutral)
		inside := line[p.W.Before:][:w]
		for i := lo; i < hi; i++ {
			plane, dst := row(in[0].data, i/outH, h*w), row(out.data, i, outW)
			top, bottom := p.H.within(i%outH, h)
			copy(inside, row(plane, top, w))
			for y := top + 1; y < bottom; y++ {
				apply(op, inside, inside, row(plane, y, w))
			}
			copy(folded, line)
			for x := 1; x < p.W.Size; x++ {
				apply(op, folded, folded, line[x:])
			}
			for j := range dst {
				dst[j] = folded[j*p.W.Stride]
			}
			switch {
			case p.Max:
			case p.CountPadding:
				applyScalar(kernel.OpDivScalar, dst, dst, float32(p.H.Size*p.W.Size))
			default:
				for j := range dst {
					dst[j] /= float32(bottom-top) * widths[j]
				}
			}
		}
	})
}

// A Filter says how a [Resize] finds values between the elements. It is its name in ONNX.
type Filter string

// The filters.
const (
	Nearest  Filter = "nearest"
	Bilinear Filter = "linear"
	Bicubic  Filter = "cubic"
)

// Resize stretches an image to H x W.
type Resize struct {
	Filter Filter
	H, W   int
	// Corners lines up the centres of the corner elements, and not the outer edges of the images.
	Corners bool
	// Steps are the distances down and across the input from one element of the result to the next, for Nearest.
	Steps [2]float32
}

func (r Resize) shape(in []Shape) (Shape, error) { return Shape{in[0][0], r.H, r.W}, nil }

// A Tap is an element of the input, and its part in one of the result.
type Tap struct {
	Index  int
	Weight float32
}

// Taps returns those of each index of the result in turn, along its height (0) or its width (1), where the input has n.
func (r Resize) Taps(env *work.Env, axis, n int) ([]Tap, error) {
	size, count := [...]int{r.H, r.W}[axis], map[Filter]int{Nearest: 1, Bilinear: 2, Bicubic: 4}[r.Filter]
	taps, err := work.Make[Tap](env, size*count)
	if err != nil {
		return nil, err
	}
	for i := range size {
		if r.Filter == Nearest {
			taps[i] = Tap{min(int(float32(i)*r.Steps[axis]), n-1), 1}
			continue
		}
		place := float32((float64(i)+0.5)*float64(n)/float64(size) - 0.5)
		if r.Corners {
			place = float32(float64(i) * float64(n-1) / float64(max(size-1, 1)))
		}
		first := int(math.Floor(float64(place))) - count/2 + 1
		for k := range count {
			distance := max(place-float32(first+k), float32(first+k)-place)
			taps[i*count+k] = Tap{min(max(first+k, 0), n-1), r.Filter.weight(distance)}
		}
	}
	return taps, nil
}

// weight is the triangle, or Keys' cubic with the slope that OpenCV and PyTorch use.
func (f Filter) weight(distance float32) float32 {
	const a = -0.75
	switch d := distance; {
	case f == Bilinear:
		return 1 - d
	case d <= 1:
		return ((a+2)*d-(a+3))*d*d + 1
	default:
		return a * (((d-5)*d+8)*d - 4)
	}
}

func (r Resize) run(env *work.Env, out array, in []array) error {
	h, w := in[0].shape[1], in[0].shape[2]
	down, err := r.Taps(env, 0, h)
	if err != nil {
		return err
	}
	across, err := r.Taps(env, 1, w)
	if err != nil {
		return err
	}
	count := len(down) / r.H
	return each(env, out.shape[0]*r.H, count*(w+r.W), func(lo, hi int) {
		blend := make([]float32, w)
		for i := lo; i < hi; i++ {
			plane, dst, taps := row(in[0].data, i/r.H, h*w), row(out.data, i, r.W), down[i%r.H*count:][:count]
			src := row(plane, taps[0].Index, w)
			if count == 1 {
				for j, tap := range across {
					dst[j] = src[tap.Index]
				}
				continue
			}
			kernel.Scale(blend, taps[0].Weight, src)
			for _, tap := range taps[1:] {
				kernel.Axpy(blend, tap.Weight, row(plane, tap.Index, w))
			}
			for j := range dst {
				var sum float32
				for _, tap := range across[j*count:][:count] {
					sum += tap.Weight * blend[tap.Index]
				}
				dst[j] = sum
			}
		}
	})
}
