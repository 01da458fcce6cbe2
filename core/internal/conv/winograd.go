package conv

import (
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// winograd is a convolution by F(4×4, 3×3), whose transforms package loops has.
//
// The output is cut into tiles of 4×4. The patch of input under each, and each
// kernel, is transformed into a spectrum of 36 numbers, and then the whole
// convolution is 36 matrix products, one for each place in a spectrum:
//
//	tiles x planes  ×  planes x filters  =  tiles x filters
//
// Planes and filters lie along the lanes, a panel of them at a time, so an image
// of any size fills the registers. The spectra of a large weight are four times
// its size, and making them in the cache is quicker than fetching them. So they
// are made again for each band, and kept only if the weight is small.
type winograd[E float] struct {
	*Shape
	panel        int
	down, across int // tiles in an image

	// turned says that the weight is that of the convolution whose backward pass
	// this is: planes x filters x taps, with the taps in reverse.
	turned bool
}

const (
	tileSide = 4
	places   = 36

	// leastPlanes is the fewest planes or filters that pay for the transforms.
	leastPlanes = 16

	// depthBlock is how many planes are multiplied between two visits to the sums.
	depthBlock = 64

	// keptBytes is the largest spectra of a weight that are kept.
	keptBytes = 2400 << 10
)

func (s *Shape) suitsWinograd() bool {
	dense := func(a Axis) bool { return a.Size == 3 && a.Stride == 1 && a.Dilation == 1 }
	return !s.Exact && dense(s.H) && dense(s.W) && min(s.Planes, s.Filters) >= leastPlanes
}

func newWinograd[E float](s *Shape) winograd[E] {
	_, panel := loops.Lanes[E]()
	return winograd[E]{Shape: s, panel: panel, down: pieces(s.H.Out, tileSide), across: pieces(s.W.Out, tileSide)}
}

// serves reports whether this is the method for the images x.
func (w *winograd[E]) serves(x []E) bool { return w.suitsWinograd() && w.pays() && moderate(x) }

// pays compares the two methods, in the cycles that each takes for a register of kernels.
func (w *winograd[E]) pays() bool {
	const perKernel, perTransform = 110, 170
	tiles, padded := float64(w.Images*w.down*w.across), float64(roundUp(w.Filters, w.panel))/float64(w.Filters)
	perTile := places/2*padded + perTransform/float64(w.Planes) + perTransform/float64(w.Filters)
	return perKernel+max(tiles, 4)*perTile < 1.15*9/2*float64(w.Images*w.outArea())
}

// panelLen is the length of the spectra of one panel of filters over some planes.
func (w *winograd[E]) panelLen(planes int) int { return places * spread[E](planes*w.panel) }

func (w *winograd[E]) spectraLen() int {
	return w.Groups * pieces(w.Filters, w.panel) * w.panelLen(w.Planes)
}

func (w *winograd[E]) keepsSpectra() bool { return w.spectraLen()/w.Groups*sizeOf[E]() <= keptBytes }

// spectra is a view of some, whose places are stride apart. Each is step after the last.
func spectra[E float](data []E, step, stride int) loops.Squares[E] {
	return loops.Squares[E]{Data: data, Stride: step, RowStride: 6 * stride, ColStride: stride}
}

// kernels is a view of a panel of filters that lie along the lanes, so that each tap is a panel.
func (w *winograd[E]) kernels(lanes []E) loops.Squares[E] {
	return loops.Squares[E]{Data: lanes, Stride: 9 * w.panel, RowStride: 3 * w.panel, ColStride: w.panel}
}

// tiles is a view of a row of them, in an image whose pixels are panels.
func (w *winograd[E]) tiles(pixels []E, pitch int) loops.Squares[E] {
	return loops.Squares[E]{Data: pixels, Stride: tileSide * w.panel, RowStride: pitch * w.panel, ColStride: w.panel}
}

// filterPlanes is how many planes of a panel of filters go to the lanes at a time.
const filterPlanes = 16

// kernel returns where one starts in the weight.
func (w *winograd[E]) kernel(group, filter, plane int) int {
	if w.turned {
		return 9 * ((group*w.Planes+plane)*w.Filters + filter)
	}
	return 9 * ((group*w.Filters+filter)*w.Planes + plane)
}

// transformPanel makes the spectra of the panel that starts at a filter of a
// group, over some planes.
func (w *winograd[E]) transformPanel(dst []E, stride int, weight []E, group, filter, plane, planes int, lanes, temp []E) {
	filters := min(w.panel, w.Filters-filter)
	if filters < w.panel {
		clear(lanes)
	}
	for i := 0; i < planes; i += filterPlanes {
		n := min(filterPlanes, planes-i)
		if w.turned {
			for k := range n {
				loops.TurnUpsideDown(lanes[9*k*w.panel:], w.panel, weight[w.kernel(group, filter, plane+i+k):], 9, 9, filters)
			}
		} else {
			loops.Turn(lanes, w.panel, weight[w.kernel(group, filter, plane+i):], 9*w.Planes, 9*n, filters)
		}
		loops.Convey(loops.ToFilter, spectra(dst[i*w.panel:], w.panel, stride), w.kernels(lanes), n, temp)
	}
}

// kernelsAfter returns the weight from a plane of a filter on, or from the next
// panel if there are no more planes. Fetching those kernels during the products
// that come before them saves up to a tenth of the time.
func (w *winograd[E]) kernelsAfter(weight []E, group, filter, plane int) []E {
	if plane == w.Planes {
		filter, plane = filter+w.panel, 0
	}
	return weight[min(w.kernel(group, filter, plane), len(weight)):]
}

// prefetch asks for the share of a block of kernels that goes with one place.
func (w *winograd[E]) prefetch(kernels []E, planes, place int) {
	if w.turned {
		loops.Prefetch(kernels, place/9*(planes/4)*9*w.Filters+place%9*w.panel, 9*w.Filters, planes/4)
	} else {
		loops.Prefetch(kernels, place*9*planes/places, 9*w.Planes, w.panel)
	}
}

// transformFilters makes the spectra of all of a weight.
func (w *winograd[E]) transformFilters(env *work.Env, dst, weight []E) error {
	panels, length := pieces(w.Filters, w.panel), w.panelLen(w.Planes)
	lengths := []int{9 * filterPlanes * w.panel, places * w.panel}
	return tasks[E]{count: w.Groups * panels, lengths: lengths}.run(env, w.workers(env), func(scratch [][]E, i int) error {
		w.transformPanel(dst[i*length:], length/places, weight, i/panels, i%panels*w.panel, 0, w.Planes, scratch[0], scratch[1])
		return nil
	})
}

// A band is some rows of tiles, counted through all images. stripRows of them,
// within one image, are moved between planes and spectra at a time.
func (w *winograd[E]) stripRows() int {
	return min(max(firstCache/sizeOf[E]()/(tileSide*tileSide*w.across*w.panel), 1), w.down)
}

// stripLen is the room for a panel of planes of one strip.
func (w *winograd[E]) stripLen() int {
	return w.panel * spread[E]((tileSide*w.stripRows()+2)*(tileSide*w.across+2)+loops.Slack)
}

// eachStrip visits the rows of tiles from first to end. tile counts from first.
func (w *winograd[E]) eachStrip(first, end int, visit func(image, top, rows, tile int)) {
	for row := first; row < end; {
		rows := min(w.stripRows(), w.down-row%w.down, end-row)
		visit(row/w.down, row%w.down*tileSide, rows, (row-first)*w.across)
		row += rows
	}
}

// workbench is the scratch memory of the transforms.
type workbench[E float] struct{ planar, pixels, temp []E }

func (w *winograd[E]) benchLengths(more ...int) []int {
	return append([]int{w.stripLen(), max(w.stripLen(), 9*filterPlanes*w.panel), places * w.panel}, more...)
}

// transformImages makes the spectra of a band of at most a panel of planes. They
// are the input's if t is ToPatch, and the output's if it is ToResponses.
func (w *winograd[E]) transformImages(t loops.Transform, dst loops.Squares[E], src []E, first, end, plane, planes int, bench workbench[E]) {
	height, width, padTop, padLeft, margin, start := w.H.In, w.W.In, w.H.Pad, w.W.Pad, 2, w.input
	if t == loops.ToResponses {
		height, width, padTop, padLeft, margin, start = w.H.Out, w.W.Out, 0, 0, 0, w.output
	}
	pitch, all := tileSide*w.across+margin, dst.Data
	x0, x1 := within(-padLeft, 1, pitch, width)
	w.eachStrip(first, end, func(image, top, rows, tile int) {
		area := (tileSide*rows + margin) * pitch
		stride := spread[E](area + loops.Slack)
		clear(bench.planar[:w.panel*stride])
		if y0, y1 := within(top-padTop, 1, tileSide*rows+margin, height); y0 < y1 && x0 < x1 {
			from := planesOf(src[start(image, plane)+(top-padTop+y0)*width+x0-padLeft:], height*width, width)
			loops.Stage(planesOf(bench.planar[y0*pitch+x0:], stride, pitch), from, loops.Box{Planes: planes, Rows: y1 - y0, Cols: x1 - x0}, 1, 0)
		}
		loops.Turn(bench.pixels, w.panel, bench.planar, stride, area, w.panel)
		for i := range rows {
			dst.Data = all[(tile+i*w.across)*dst.Stride:]
			loops.Convey(t, dst, w.tiles(bench.pixels[i*tileSide*pitch*w.panel:], pitch), w.across, bench.temp)
		}
	})
}

// finish writes a band of the output for a panel of filters, from its spectra.
func (w *winograd[E]) finish(y, sums []E, stride, first, end, plane int, bias []E, f loops.Rectifier[E], bench workbench[E]) {
	pitch := tileSide * w.across
	w.eachStrip(first, end, func(image, top, rows, tile int) {
		for i := range rows {
			from := spectra(sums[(tile+i*w.across)*w.panel:], w.panel, stride)
			loops.Convey(loops.FromResponses, w.tiles(bench.pixels[i*tileSide*pitch*w.panel:], pitch), from, w.across, bench.temp)
		}
		area := tileSide * rows * pitch
		planeStride := spread[E](area + loops.Slack)
		loops.Turn(bench.planar, planeStride, bench.pixels, w.panel, w.panel, area)
		box := loops.Box{Planes: len(bias), Rows: min(tileSide*rows, w.H.Out-top), Cols: w.W.Out}
		loops.Finish(y[w.output(image, plane)+top*w.W.Out:], w.outArea(), planesOf(bench.planar, planeStride, pitch), box, bias, f)
	})
}

func (w *winograd[E]) forward(env *work.Env, y, x []E, bank *Bank[E]) error {
	// Small bands stay in the cache, and large ones pay for the weight's spectra.
	const smallBand, largeBand = 32, 128
	switch {
	case bank.spectra != nil:
		return w.forwardInBands(env, y, x, bank, bank.spectra, smallBand)
	case !w.keepsSpectra() || w.Images*w.down*w.across <= 2*smallBand:
		return w.forwardInBands(env, y, x, bank, nil, largeBand)
	}
	return withScratch(env, []int{w.spectraLen()}, func(scratch [][]E) error {
		if err := w.transformFilters(env, scratch[0], bank.Weight); err != nil {
			return err
		}
		return w.forwardInBands(env, y, x, bank, scratch[0], smallBand)
	})
}

// forwardInBands makes the spectra of the weight as it goes, unless it is given them.
func (w *winograd[E]) forwardInBands(env *work.Env, y, x []E, bank *Bank[E], kept []E, bandTiles int) error {
	rows := evenCut(w.Images*w.down, bandTiles/w.across, 1)
	bands, workers := pieces(w.Images*w.down, rows), w.workers(env)
	filters := filterCut(w.Filters, w.Groups*bands, workers, 2*w.panel, w.panel)
	parts, block := pieces(w.Filters, filters), evenCut(w.Planes, depthBlock, w.panel)
	// The patches of each block of planes are a matrix for each place.
	width := roundUp(block, w.panel)
	patchStride, sumStride := spread[E](rows*w.across*width), spread[E](rows*w.across*w.panel)
	lengths := w.benchLengths(pieces(w.Planes, block)*places*patchStride, places*sumStride, w.panelLen(block))
	return tasks[E]{count: w.Groups * bands * parts, lengths: lengths}.run(env, workers, func(scratch [][]E, i int) error {
		bench, patches, sums := workbench[E]{scratch[0], scratch[1], scratch[2]}, scratch[3], scratch[4]
		group, first := i/parts/bands, i/parts%bands*rows
		end := min(first+rows, w.Images*w.down)
		for plane := 0; plane < w.Planes; plane += w.panel {
			dst := spectra(patches[plane/block*places*patchStride+plane%block:], width, patchStride)
			w.transformImages(loops.ToPatch, dst, x, first, end, group*w.Planes+plane, min(w.panel, w.Planes-plane), bench)
		}
		for filter := i % parts * filters; filter < min((i%parts+1)*filters, w.Filters); filter += w.panel {
			for plane := 0; plane < w.Planes; plane += block {
				a := loops.Matrix[E]{Rows: (end - first) * w.across, Cols: min(block, w.Planes-plane), RowStride: width, ColStride: 1}
				b, stride, coming := scratch[5], w.panelLen(block)/places, []E(nil)
				if kept != nil {
					stride = w.panelLen(w.Planes) / places
					b = kept[(group*pieces(w.Filters, w.panel)+filter/w.panel)*places*stride+plane*w.panel:]
				} else {
					w.transformPanel(b, stride, bank.Weight, group, filter, plane, a.Cols, bench.pixels, bench.temp)
					coming = w.kernelsAfter(bank.Weight, group, filter, plane+a.Cols)
				}
				for place := range places {
					w.prefetch(coming, block, place)
					a.Data = patches[(plane/block*places+place)*patchStride:]
					loops.Multiply(sums[place*sumStride:], w.panel, E(loops.Weights[place]), a, b[place*stride:], w.panel, 0, plane > 0)
				}
			}
			plane := group*w.Filters + filter
			w.finish(y, sums, sumStride, first, end, plane, bank.Bias[plane:][:min(w.panel, w.Filters-filter)], bank.Rectifier, bench)
			if err := env.Err(); err != nil {
				return err
			}
		}
		return nil
	})
}

// accumulate is the transpose of forward, with respect to the spectra of the
// weight: for each place, it sums the products of patches and responses over the tiles.
func (w *winograd[E]) accumulate(env *work.Env, dw, x, dy []E, scale E) error {
	const bandTiles, blockSide = 64, 128
	rows := evenCut(w.Images*w.down, bandTiles/w.across, 1)
	planes, filters := evenCut(w.Planes, blockSide, w.panel), evenCut(w.Filters, blockSide, w.panel)
	width := spread[E](roundUp(planes, w.panel))
	patchStride, responseStride, length := spread[E](rows*w.across*width), spread[E](rows*w.across*w.panel), w.panelLen(planes)
	lengths := w.benchLengths(places*patchStride, places*responseStride, pieces(filters, w.panel)*length, 9*filterPlanes*w.panel)
	return learnInShares(env, w.Shape, dw, planes, filters, pieces(w.Images*w.down, rows), lengths, func(scratch [][]E, sh share, dw []E) error {
		bench, patches, responses, sums, turned := workbench[E]{scratch[0], scratch[1], scratch[2]}, scratch[3], scratch[4], scratch[5], scratch[6]
		for i := sh.from; i < sh.to; i++ {
			first, end := i*rows, min((i+1)*rows, w.Images*w.down)
			for p := 0; p < sh.planes; p += w.panel {
				w.transformImages(loops.ToPatch, spectra(patches[p:], width, patchStride), x, first, end,
					sh.group*w.Planes+sh.plane+p, min(w.panel, sh.planes-p), bench)
			}
			for k := 0; k < sh.filters; k += w.panel {
				w.transformImages(loops.ToResponses, spectra(responses, w.panel, responseStride), dy, first, end,
					sh.group*w.Filters+sh.filter+k, min(w.panel, sh.filters-k), bench)
				for place := range places {
					a := loops.Matrix[E]{Data: patches[place*patchStride:], Rows: sh.planes, Cols: (end - first) * w.across, RowStride: 1, ColStride: width}
					loops.Multiply(sums[k/w.panel*length+place*(length/places):], w.panel, E(loops.Weights[place]), a,
						responses[place*responseStride:], w.panel, 0, i > sh.from)
				}
			}
			if err := env.Err(); err != nil {
				return err
			}
		}
		for k := 0; k < sh.filters; k += w.panel {
			for p := 0; p < sh.planes; p += filterPlanes {
				n := min(filterPlanes, sh.planes-p)
				loops.Convey(loops.FromFilter, w.kernels(bench.pixels), spectra(sums[k/w.panel*length+p*w.panel:], w.panel, length/places), n, bench.temp)
				loops.Turn(turned, 9*n, bench.pixels, w.panel, w.panel, 9*n)
				addRows(w.Shape, dw[9*(k*w.Planes+p):], turned, min(w.panel, sh.filters-k), 9*n, scale)
			}
		}
		return nil
	})
}
