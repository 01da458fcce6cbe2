package detect

import (
	"math"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Anchors is the number of boxes that a [Proposal] tries in each cell: three sizes of three shapes.
const Anchors = 9

func round(x float32) float32 { return float32(math.Round(float64(x))) }

// Proposal finds the regions that the second stage of Faster R-CNN looks at.
type Proposal struct {
	// Stride and Base are the distance between cells and the side of one, and Least the shortest side of a region, in pixels.
	Stride, Base, Least int
	// Candidates and Most limit the regions before and after those that overlap are dropped.
	Candidates, Most int
	Overlap          float32
}

// Run takes scores, offsets, and the image's height, width and scale. It returns the regions, and their scores.
func (p Proposal) Run(env *work.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	scores, offsets, image := tensor.Data[float32](in[0]), tensor.Data[float32](in[1]), tensor.Data[float32](in[2])
	w, area, base := in[0].Size(2), in[0].Size(1)*in[0].Size(2), float32(p.Base)
	inside := func(edge, size float32) float32 { return max(min(edge, size-1), 0) }
	var found []box
	for a := range Anchors {
		tallness, scale := [...]float32{0.5, 1, 2}[a/3], [...]float32{8, 16, 32}[a%3]
		width := round(base / float32(math.Sqrt(float64(tallness))))
		for cell := range area {
			o := offsets[4*a*area+cell:]
			anchor := centred(base/2+float32(cell%w*p.Stride), base/2+float32(cell/w*p.Stride), width*scale, round(width*tallness)*scale)
			b := anchor.moved(o[0], o[area], o[2*area], o[3*area])
			b = box{inside(b.left, image[1]), inside(b.top, image[0]), inside(b.right, image[1]), inside(b.bottom, image[0]), scores[(Anchors+a)*area+cell], 0}
			if min(b.right-b.left, b.bottom-b.top)+1 >= float32(p.Least)*image[2] {
				found = append(found, b)
			}
		}
	}
	if p.Candidates == 0 {
		p.Candidates = -1
	}
	kept, err := suppress(env, best(found, p.Candidates), p.Overlap)
	kept = best(kept, p.Most)
	return []*tensor.Tensor{
		table(kept, func(b box) []float32 { return []float32{b.left, b.top, b.right, b.bottom} }, 1, 4),
		table(kept, func(b box) []float32 { return []float32{b.score} }, 1, 1),
	}, err
}

// Region pools the part of a feature map that lies under a box to H x W, by its maxima.
type Region struct {
	Channels, H, W int
	// Scale is the size of the map over that of the image.
	Scale float32
	// Sensitive takes means instead, and each from a channel of its own, as R-FCN does.
	Sensitive bool
}

// bin returns the cells, among n, under the i-th of count parts of a box's side.
func (r Region) bin(from, to float32, i, count, n int) (lo, hi int) {
	start, length, shift := float32(0), max(round(to*r.Scale)-round(from*r.Scale)+1, 1), round(from*r.Scale)
	if r.Sensitive {
		start, shift = round(from)*r.Scale, 0
		length = max(round(to+1)*r.Scale-start, 0.1)
	}
	edge := func(i int, whole func(float64) float64) int {
		place := whole(float64(start+float32(float32(i)*(length/float32(count))))) + float64(shift)
		return min(max(int(kernel.FromFloat[int32](place)), 0), n)
	}
	return edge(i, math.Floor), edge(i+1, math.Ceil)
}

// Run takes the map, and a tensor that starts with the box's left, top, right and bottom.
func (r Region) Run(env *work.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	out, err := work.Make[float32](env, r.Channels*r.H*r.W)
	if err != nil {
		return nil, err
	}
	features, edges, h, w := tensor.Data[float32](in[0]), tensor.Data[float32](in[1]), in[0].Size(1), in[0].Size(2)
	err = env.Split(len(out), max(1<<18/(h*w), 1), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			top, bottom := r.bin(edges[1], edges[3], i/r.W%r.H, r.H, h)
			left, right := r.bin(edges[0], edges[2], i%r.W, r.W, w)
			if top >= bottom || left >= right {
				continue
			}
			channel, sum, most := i/(r.H*r.W), float32(0), float32(math.Inf(-1))
			if r.Sensitive {
				channel = i
			}
			for y := top; y < bottom; y++ {
				for _, v := range features[(channel*h+y)*w:][left:right] {
					sum, most = sum+v, max(most, v)
				}
			}
			if out[i] = most; r.Sensitive {
				out[i] = sum / float32((bottom-top)*(right-left))
			}
		}
	})
	return []*tensor.Tensor{tensor.From(out, r.Channels, r.H, r.W)}, err
}
