package conv

import (
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

const (
	// blockTaps is how many weights of each filter are applied between two
	// visits to its sums.
	blockTaps = 288

	// tileFilters is how many filters the product takes together.
	tileFilters = 6
)

// planeBlock returns how many planes of a group are staged together.
func (s *Shape) planeBlock() int { return evenCut(s.Planes, blockTaps/s.taps(), 1) }

// cyclesPerOutput estimates the arithmetic for one plane. With few filters, it
// waits for loads.
func cyclesPerOutput[E float](s *Shape) float64 {
	lanes, _ := loops.Lanes[E]()
	return float64(s.taps()) * max(float64(s.Filters)/2, 0.8) / float64(lanes)
}

// direct is a forward pass by the direct method.
type direct[E float] struct {
	*staging[E]
	y, x   []E
	bank   *Bank[E]
	block  int // planes
	stride int // from the sums of one filter to the next

	// unstaged says that the product reads the input where it lies.
	unstaged bool
	// offsets is for a whole block of planes, and lastOffsets for the last.
	offsets, lastOffsets loops.Offsets
}

func forwardDirectly[E float](env *work.Env, s *Shape, y, x []E, bank *Bank[E]) error {
	d := direct[E]{y: y, x: x, bank: bank, block: s.planeBlock()}
	d.staging = newStaging[E](s, cyclesPerOutput[E](s), func(copies int) int {
		return min(max(secondCache/sizeOf[E]()/d.block/copies, 64), firstCache/sizeOf[E]()/tileFilters)
	})
	if d.unstaged = d.needsNoCopy(); d.unstaged {
		d.planeStride = s.inArea()
	}
	offsets := d.staging.offsets(d.block)
	d.offsets, d.lastOffsets = loops.NewOffsets(offsets), loops.NewOffsets(offsets[:((s.Planes-1)%d.block+1)*s.taps()])
	d.stride = spread[E](d.columns(d.most) + loops.Slack)
	bands, workers, room := d.bands(), s.workers(env), firstCache/sizeOf[E]()

	if groups := room / (s.Planes*d.planeStride + s.Filters*d.stride); groups > 1 && s.Groups > 1 && d.block == s.Planes {
		groups = evenCut(s.Groups, groups, 1)
		_, down, across := d.counts()
		each := down * across
		parts, lengths := pieces(s.Groups, groups), []int{groups * s.Planes * d.planeStride, groups * s.Filters * d.stride}
		return tasks[E]{count: bands * parts, lengths: lengths, setUp: d.pad}.run(env, workers, func(scratch [][]E, i int) error {
			// This is the order in which the input lies.
			first := i / each % parts * groups
			d.smallGroups(scratch[0], scratch[1], d.band(i/each/parts*each+i%each), first, min(groups, s.Groups-first))
			return nil
		})
	}

	filters := filterCut(s.Filters, bands*s.Groups, workers, 24, tileFilters)
	strip := min(max(room/2/d.stride/tileFilters, 1)*tileFilters, filters)
	parts, lengths := pieces(s.Filters, filters), []int{d.block * d.planeStride, filters * d.stride}
	if d.block == s.Planes {
		lengths[1] = strip * d.stride
	}
	if d.unstaged {
		lengths[0] = 0
	}
	return tasks[E]{count: s.Groups * bands * parts, lengths: lengths, setUp: d.pad}.run(env, workers, func(scratch [][]E, i int) error {
		first := i % parts * filters
		return d.someFilters(env, scratch[0], scratch[1], d.band(i/parts%bands), i/parts/bands, first, min(filters, s.Filters-first), strip)
	})
}

// needsNoCopy reports whether the input already is what staging would make of it: a
// run of whole registers for each band of each plane. Planes that start a whole
// number of pages apart would compete for the same cache sets.
func (d *direct[E]) needsNoCopy() bool {
	plain := func(a Axis) bool { return a.Size == 1 && a.Stride == 1 && a.Pad == 0 && a.Out == a.In }
	area, columns := d.inArea(), d.columns(d.most)
	return d.Groups == 1 && plain(d.H) && plain(d.W) && d.most.images == 1 && d.most.cols == d.W.Out &&
		area%loops.Slack == 0 && columns%loops.Slack == 0 && columns >= min(area&-area, page/sizeOf[E]())
}

// smallGroups computes a band for several groups, such as those of a depthwise
// convolution, that fit in the first-level cache together.
func (d *direct[E]) smallGroups(staged, sums []E, b band, first, groups int) {
	d.stage(staged, d.x, b, first*d.Planes, groups*d.Planes)
	depth, columns := d.Planes*d.taps(), d.columns(b)
	for i := range groups {
		loops.MultiplyAt(sums[i*d.Filters*d.stride:], d.stride, d.bank.Weight[(first+i)*d.Filters*depth:], depth,
			staged[i*d.Planes*d.planeStride:], d.offsets, d.Filters, columns, false)
	}
	d.finish(d.y, sums, d.stride, b, first*d.Filters, d.bank.Bias[first*d.Filters:][:groups*d.Filters], d.bank.Rectifier)
}

// someFilters computes a band for some filters of one group. It finishes them a
// strip at a time, while their sums are in the cache.
func (d *direct[E]) someFilters(env *work.Env, staged, sums []E, b band, group, first, filters, strip int) error {
	depth, columns := d.Planes*d.taps(), d.columns(b)
	// If no result is dropped, the sums go straight to the output. The wait for its
	// cache lines then passes during the products.
	inPlace := b.images == 1 && d.pitch == b.cols && columns%loops.Slack == 0
	for plane := 0; plane < d.Planes; plane += d.block {
		planes, offsets := d.block, d.offsets
		if plane+planes >= d.Planes {
			planes, offsets = d.Planes-plane, d.lastOffsets
		}
		if d.unstaged {
			staged = d.x[d.input(b.image, plane)+b.top*d.W.In:]
		} else {
			d.stage(staged, d.x, b, group*d.Planes+plane, planes)
		}
		for i := 0; i < filters; i += strip {
			filter, n, out, stride := group*d.Filters+first+i, min(strip, filters-i), sums, d.stride
			if own := d.y[d.output(b.image, filter)+b.top*d.W.Out+b.left:]; inPlace && len(own) >= n*d.outArea()+loops.Slack {
				out, stride = own, d.outArea()
			} else if d.block < d.Planes {
				out = sums[i*d.stride:]
			}
			loops.MultiplyAt(out, stride, d.bank.Weight[filter*depth+plane*d.taps():], depth, staged, offsets, n, columns, plane > 0)
			if plane+planes == d.Planes {
				d.finish(d.y, out, stride, b, filter, d.bank.Bias[filter:][:n], d.bank.Rectifier)
			}
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
	return nil
}
