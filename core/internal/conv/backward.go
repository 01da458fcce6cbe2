package conv

import (
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// phase is the inputs along an axis that are a whole number of strides apart.
// They are all read by the same taps, so their gradient is a convolution of the
// output's, with those taps in reverse and no stride.
type phase struct {
	Axis
	first int   // input
	taps  []int // last first
}

func (a Axis) phases() []phase {
	var all []phase
	index := map[int]int{}
	for k := a.Size - 1; k >= 0; k-- {
		reach := k*a.Dilation - a.Pad
		first := (reach%a.Stride + a.Stride) % a.Stride
		if first >= a.In {
			continue
		}
		i, known := index[first]
		if !known {
			i, index[first] = len(all), len(all)
			all = append(all, phase{first: first, Axis: Axis{In: a.Out, Out: pieces(a.In-first, a.Stride), Stride: 1, Dilation: 1, Pad: (reach - first) / a.Stride}})
		}
		p := &all[i]
		if p.Size == 1 {
			p.Dilation = (p.taps[0] - k) * a.Dilation / a.Stride
		}
		p.taps, p.Size = append(p.taps, k), p.Size+1
	}
	return all
}

// Backward sets dx to the gradient with respect to the input, which is also the
// transposed convolution of dy. The bias has an element for each plane of dx.
func Backward[E float](env *work.Env, s Shape, dx, dy []E, b Bank[E]) error {
	hs, ws := s.H.phases(), s.W.phases()
	if len(hs) < min(s.H.Stride, s.H.In) || len(ws) < min(s.W.Stride, s.W.In) {
		fillUnread(&s, dx, &b)
	}
	for _, h := range hs {
		for _, w := range ws {
			back := Shape{Images: s.Images, Groups: s.Groups, Planes: s.Filters, Filters: s.Planes, H: h.Axis, W: w.Axis, Exact: s.Exact}
			lengths := []int{s.Groups * s.Planes * s.Filters * back.taps(), back.output(s.Images, 0)}
			whole := back.outArea() == s.inArea()
			if whole {
				lengths[1] = 0
			}
			err := withScratch(env, lengths, func(scratch [][]E) error {
				if err := turnFilters(env, &s, scratch[0], b.Weight, h.taps, w.taps); err != nil {
					return err
				}
				turned := Bank[E]{Weight: scratch[0], Bias: b.Bias, Rectifier: b.Rectifier}
				if whole {
					return Forward(env, back, dx, dy, turned)
				}
				if err := Forward(env, back, scratch[1], dy, turned); err != nil {
					return err
				}
				return interleave(env, &s, dx, scratch[1], &h, &w)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// fillUnread sets all of dx to what an input gets that no tap reads.
func fillUnread[E float](s *Shape, dx []E, b *Bank[E]) {
	planes, zeros := s.Groups*s.Planes, make([]E, 1+loops.Slack)
	for i := range s.Images * planes {
		plane, bias := dx[i*s.inArea():][:s.inArea()], zeros
		if b.Bias != nil {
			bias = b.Bias[i%planes:]
		}
		loops.Finish(plane, 0, planesOf(zeros, 0, 0), loops.Box{Planes: 1, Rows: 1, Cols: 1}, bias, b.Rectifier)
		loops.Fill(plane, plane[0])
	}
}

// moveGrain is how many elements a thread moves at a time.
const moveGrain = 1 << 16

// turnFilters copies the given taps of the weight, with planes and filters exchanged.
func turnFilters[E float](env *work.Env, s *Shape, dst, weight []E, rows, cols []int) error {
	const block = 16 // planes, whose taps fill whole cache lines
	var picks []int
	for _, y := range rows {
		for _, x := range cols {
			picks = append(picks, y*s.W.Size+x)
		}
	}
	taps, blocks := s.taps(), pieces(s.Planes, block)
	return env.Split(s.Groups*blocks, moveGrain/(min(block, s.Planes)*s.Filters*len(picks)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			group, first := i/blocks, i%blocks*block
			planes := min(block, s.Planes-first)
			to, from := dst[(group*s.Planes+first)*s.Filters*len(picks):], weight[(group*s.Filters*s.Planes+first)*taps:]
			if taps == 1 {
				loops.Turn(to, s.Filters, from, s.Planes, planes, s.Filters)
				continue
			}
			for filter := range s.Filters {
				for plane := range planes {
					pickEach(to[(plane*s.Filters+filter)*len(picks):], from[(filter*s.Planes+plane)*taps:], picks)
				}
			}
		}
	})
}

func pickEach[E float](dst, src []E, picks []int) {
	dst = dst[:len(picks)]
	for i, at := range picks {
		dst[i] = src[at]
	}
}

// interleave puts the gradients of one phase in their places.
func interleave[E float](env *work.Env, s *Shape, dx, src []E, h, w *phase) error {
	return env.Split(s.Images*s.Groups*s.Planes, moveGrain/(h.Out*w.Out), func(lo, hi int) {
		step := s.W.Stride
		for plane := lo; plane < hi; plane++ {
			for y := range h.Out {
				row := dx[plane*s.inArea()+(h.first+y*s.H.Stride)*s.W.In+w.first:]
				for x, v := range src[(plane*h.Out+y)*w.Out:][:w.Out] {
					row[x*step] = v
				}
			}
		}
	})
}
