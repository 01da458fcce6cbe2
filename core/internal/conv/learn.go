package conv

import (
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// share is a part of the weight's gradient, and the bands over which to sum it.
type share struct {
	group           int
	plane, planes   int // within the group
	filter, filters int
	from, to        int // bands
}

// learner sums one share, and adds it to the rows of dw, one for each of its filters.
type learner[E float] func(scratch [][]E, sh share, dw []E) error

// learnInShares cuts the weight's gradient into blocks of the given size. If those
// are few it cuts the bands too, into parts that are added in order afterwards.
func learnInShares[E float](env *work.Env, s *Shape, dw []E, planes, filters, bands int, lengths []int, learn learner[E]) error {
	const enoughTasks = 8
	across, down := pieces(s.Planes, planes), pieces(s.Filters, filters)
	blocks := s.Groups * across * down
	parts := max(min(pieces(enoughTasks, blocks), bands/4, int(s.work()/sharedWork/4)), 1)
	partial, err := work.Make[E](env, (parts-1)*len(dw))
	if err != nil {
		return err
	}
	err = tasks[E]{count: parts * blocks, lengths: lengths}.run(env, s.workers(env), func(scratch [][]E, i int) error {
		part, out := i/blocks, dw
		if part > 0 {
			out = partial[(part-1)*len(dw):]
		}
		sh := share{group: i % blocks / across / down, plane: i % across * planes, filter: i / across % down * filters}
		sh.planes, sh.filters = min(planes, s.Planes-sh.plane), min(filters, s.Filters-sh.filter)
		sh.from, sh.to = part*bands/parts, (part+1)*bands/parts
		return learn(scratch, sh, out[((sh.group*s.Filters+sh.filter)*s.Planes+sh.plane)*s.taps():])
	})
	for ; len(partial) > 0 && err == nil; partial = partial[len(dw):] {
		loops.Apply(loops.OpAdd, dw, dw, partial, nil, 0, 0)
	}
	return err
}

// addRows adds scale times the rows of sums, which are n long, to those of dw.
func addRows[E float](s *Shape, dw, sums []E, rows, n int, scale E) {
	for i := range rows {
		row := dw[i*s.Planes*s.taps():][:n]
		loops.Apply(loops.OpAddScaled, row, row, sums[i*n:], nil, scale, 0)
	}
}

// fewFilters is the most for which dot products beat a product whose lanes are filters.
const fewFilters = 3

// accumulateDirectly stages the gradient of the output with the pitch of the
// input. The gradient of a tap is then its dot product with that tap's run.
func accumulateDirectly[E float](env *work.Env, s *Shape, dw, x, dy []E, scale E) error {
	_, panel := loops.Lanes[E]()
	planes, filters := evenCut(s.Planes, 2*blockTaps/s.taps(), tileFilters), evenCut(s.Filters, 8*panel, panel)
	g := newStaging[E](s, cyclesPerOutput[E](s), func(int) int { return 512 })
	offsets, stride := g.offsets(1), spread[E](g.columns(g.most)+loops.Slack)
	width, depth := roundUp(filters, panel), planes*s.taps()
	lengths := []int{planes * g.planeStride, panel * stride, width * stride, depth * width, depth * panel}
	return learnInShares(env, s, dw, planes, filters, g.bands(), lengths, func(scratch [][]E, sh share, dw []E) error {
		staged, gradients, panels, sums, turned := scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
		depth := sh.planes * s.taps()
		clear(sums)
		for i := sh.from; i < sh.to; i++ {
			b, filter := g.band(i), sh.group*s.Filters+sh.filter
			columns := g.columns(b)
			clear(staged) // a stale NaN would survive a gradient of zero
			g.stage(staged, x, b, sh.group*s.Planes+sh.plane, sh.planes)
			if s.Filters <= fewFilters {
				g.stageOutput(gradients[:sh.filters*stride], stride, dy, b, filter, sh.filters)
				for k := range sh.filters {
					for tap, offset := range offsets {
						loops.AddDots(sums[k*depth+tap:], s.taps(), staged[offset:], g.planeStride, sh.planes, gradients[k*stride:][:columns])
					}
				}
			} else {
				for k := 0; k < sh.filters; k += panel {
					g.stageOutput(gradients, stride, dy, b, filter+k, min(panel, sh.filters-k))
					loops.Turn(panels[k*columns:], panel, gradients, stride, columns, panel)
				}
				g.addProducts(sums, width, staged, offsets, sh, panels, columns)
			}
			if err := env.Err(); err != nil {
				return err
			}
		}
		if s.Filters <= fewFilters {
			addRows(s, dw, sums, sh.filters, depth, scale)
			return nil
		}
		for k := 0; k < sh.filters; k += panel {
			loops.Turn(turned, depth, sums[k:], width, panel, depth)
			addRows(s, dw[k*s.Planes*s.taps():], turned, min(panel, sh.filters-k), depth, scale)
		}
		return nil
	})
}

// stageOutput copies a band of some planes of dy to runs that are stride apart,
// with zeros for the dropped results.
func (g *staging[E]) stageOutput(dst []E, stride int, dy []E, b band, plane, planes int) {
	clear(dst)
	for i := range b.images {
		from := planesOf(dy[g.output(b.image+i, plane)+b.top*g.W.Out+b.left:], g.outArea(), g.W.Out)
		loops.Stage(planesOf(dst[i*g.height*g.pitch:], stride, g.pitch), from, loops.Box{Planes: planes, Rows: b.rows, Cols: b.cols}, 1, 0)
	}
}

// addProducts adds to sums, which has a row for each tap of each plane, the
// products of the taps' runs with panels. It takes together the runs that are
// evenly spaced: those of all planes, or if they are few, of a column of taps.
func (g *staging[E]) addProducts(sums []E, width int, staged []E, offsets []int, sh share, panels []E, columns int) {
	lanes, panel := loops.Lanes[E]()
	add := func(row, rows, step, offset, spacing int) {
		runs := loops.Matrix[E]{Data: staged[offset:], Rows: rows, Cols: columns, RowStride: spacing, ColStride: 1}
		loops.Multiply(sums[row*width:], step*width, 1, runs, panels, roundUp(sh.filters, lanes), columns*panel, true)
	}
	if sh.planes >= min(g.H.Size, tileFilters) || g.h.copies > 1 && g.h.extra > 0 {
		for tap, offset := range offsets {
			add(tap, sh.planes, g.taps(), offset, g.planeStride)
		}
		return
	}
	for plane := range sh.planes {
		for x, offset := range offsets[:g.W.Size] {
			add(plane*g.taps()+x, g.H.Size, g.W.Size, plane*g.planeStride+offset, offsets[g.W.Size]-offsets[0])
		}
	}
}
