package loops

import (
	"sync"
	"unsafe"

	"github.com/wicklua/wick/core/work"
)

// Gemm sets c to alpha*a*b + beta*c. As in BLAS, c is not read where beta is
// zero, nor a and b where alpha is. The operands may have any strides, but c
// must overlap neither them nor itself. The result does not depend on the number
// of threads, and a product too small to share allocates nothing.
func Gemm[T Real](env *work.Env, alpha T, a, b Matrix[T], beta T, c Matrix[T]) error {
	return gemm(active(), env, alpha, &a, &b, beta, &c)
}

func gemm[T Real](t *table, env *work.Env, alpha T, a, b *Matrix[T], beta T, c *Matrix[T]) error {
	if a.Rows != c.Rows || a.Cols != b.Rows || b.Cols != c.Cols {
		return errShapes
	}
	if !a.fits() || !b.fits() || !c.fits() {
		return errExtent
	}
	if c.Rows == 0 || c.Cols == 0 {
		return nil
	}
	g := product{loopSet: &t.types[TypeOf[T]()], env: env, a: a.view(), b: b.view(), c: c.view()}
	if beta != 0 {
		g.beta = pack(beta)
	}
	if alpha == 0 || a.Cols == 0 {
		// Only beta*c is left, so multiply a column of zeros by a row of them.
		g.a = view{pointer(&zeroElement), g.size, c.Rows, 1, 0, 0}
		g.b = view{pointer(&zeroElement), g.size, 1, c.Cols, 0, 0}
	} else {
		g.alpha = pack(alpha)
	}
	return g.run()
}

// zeroElement is never written.
var zeroElement Value

// product is one call of Gemm, or a part of one.
//
// It is cut three ways. The columns of c are cut so that a block of b, packed,
// stays in the second-level cache; the depth is cut for the same reason; and
// the rows of a stream past that block, straight from where they lie:
//
//	         depth            cols
//	      ┌──┬──┬──┐      ┌────┬────┐
//	rows  │▒▒│  │  │  ×   │▓▓▓▓│    │ depth
//	      │▒▒│  │  │      ├────┼────┤
//	      └──┴──┴──┘      │    │    │
//	           a          └────┴────┘ b
//
// Only the plan and the cuts in depth affect the order of any sum, and they
// follow from the shapes and strides alone. So threads may share out the rows
// and columns in any way.
type product struct {
	*loopSet
	env         *work.Env
	a, b, c     view
	alpha, beta Value
	plan
}

const (
	// sharedWork is the least multiplications that pay for waking a thread.
	sharedWork = 1 << 23

	// stripRows is how many rows of a are packed, or multiplied between polls.
	stripRows = 96
)

func (g *product) run() error {
	if g.isSmall() {
		a, b, c := &g.a, &g.b, &g.c
		g.multiply(c.data, a.data, b.data, c.rows, c.cols, a.cols, c.rowStride, a.rowStride, a.colStride, b.rowStride, g.panel, g.alpha, g.beta)
		return nil
	}
	g.choosePlan()
	rows, cols := g.blockRows, g.blockCols
	if g.work() < sharedWork {
		g.env = nil // it will soon be over
	} else if workers := g.env.Workers(); workers > 1 {
		rows, cols = g.pieceFor(workers)
		return runShared(*g, rows, cols)
	}
	for j := 0; j < g.c.cols; j += cols {
		for i := 0; i < g.c.rows; i += rows {
			if err := g.piece(i, j, rows, cols); err != nil {
				return err
			}
		}
	}
	return nil
}

// runShared takes g by value, so that it reaches the heap only on this path.
func runShared(g product, rows, cols int) error {
	down, across := pieces(g.c.rows, rows), pieces(g.c.cols, cols)
	errs := make(chan error, 1)
	err := g.env.Split(down*across, 1, func(n, _ int) {
		if err := g.piece(n%down*rows, n/down*cols, rows, cols); err != nil {
			select {
			case errs <- err:
			default:
			}
		}
	})
	if len(errs) > 0 {
		return <-errs
	}
	return err
}

// piece computes at most rows by cols of c, from element (i, j) on.
func (g *product) piece(i, j, rows, cols int) error {
	var space *scratch
	if g.packA || g.packB || g.bufferC {
		space = scratches.Get().(*scratch)
		defer scratches.Put(space)
	}
	c := g.c.block(i, j, rows, cols)
	out := c
	if g.bufferC {
		if out = c.like(pointer(&space.c), c.cols); g.beta != 0 {
			g.copyView(out, c)
		}
	}
	for p, beta := 0, g.beta; p < g.a.cols; p, beta = p+g.blockDepth, g.one {
		a, b := g.a.block(i, p, rows, g.blockDepth), g.b.block(p, j, g.blockDepth, cols)
		switch g.method {
		case byDots:
			g.dotBlocks(&out, &a, &b, beta, space)
		case byRuns:
			g.runBlocks(&out, &a, &b, beta, space)
		default:
			if err := g.tileBlocks(&out, &a, &b, beta, space); err != nil {
				return err
			}
		}
		if err := g.env.Err(); err != nil {
			return err
		}
	}
	if g.bufferC {
		g.copyView(c, out)
	}
	return nil
}

// tileBlocks sets c to alpha*a*b + beta*c with the multiply loop.
func (g *product) tileBlocks(c, a, b *view, beta Value, space *scratch) error {
	panels, bStride, panelStride := b.data, b.rowStride, g.panel
	if g.packB {
		panels, bStride = pointer(&space.b), min(g.panel, roundUp(b.cols, g.lanes))
		panelStride = b.rows * bStride
		g.pack(panels, b, bStride)
	}
	for i := 0; i < c.rows; i += stripRows {
		if i > 0 {
			if err := g.env.Err(); err != nil {
				return err
			}
		}
		strip := a.block(i, 0, stripRows, a.cols)
		if g.packA {
			packed := strip.like(pointer(&space.a), strip.cols+cacheLine/g.size)
			g.copyView(packed, strip)
			strip = packed
		}
		g.multiply(c.at(i, 0), strip.data, panels, strip.rows, c.cols, a.cols,
			c.rowStride, strip.rowStride, strip.colStride, bStride, panelStride, g.alpha, beta)
	}
	return nil
}

// pack copies b to dst as panels, each with rows that are stride apart.
func (g *product) pack(dst pointer, b *view, stride int) {
	j := 0
	if b.colStride == 1 && b.cols >= g.panel {
		g.packPanels(dst, b.data, b.rows, b.cols/g.panel, b.rowStride)
		j = b.cols - b.cols%g.panel
	}
	for ; j < b.cols; j += g.panel {
		panel := b.block(0, j, b.rows, g.panel)
		g.copyView(panel.like(unsafe.Add(dst, j*b.rows*g.size), stride), panel)
	}
}

// asRuns returns a block of b, or of its transpose, with rows that are runs.
func (g *product) asRuns(b view, space *scratch) view {
	if !g.packB {
		return b
	}
	packed := b.like(pointer(&space.b), b.cols)
	g.copyView(packed, b)
	return packed
}

// dotBlocks sets c to alpha*a*b + beta*c with the dotRows loop.
func (g *product) dotBlocks(c, a, b *view, beta Value, space *scratch) {
	columns := g.asRuns(b.transposed(), space)
	// Rows that several columns need should stay in the first-level cache.
	step := c.rows
	if c.cols > 1 {
		step = roundUp(1+runBytes/(a.cols*g.size), 4)
	}
	for i := 0; i < c.rows; i += step {
		for j := range c.cols {
			g.dotRows(c.at(i, j), a.at(i, 0), columns.at(j, 0), min(step, c.rows-i), a.cols, c.rowStride, a.rowStride, g.alpha, beta)
		}
	}
}

// runBlocks sets c to alpha*a*b + beta*c with the addRows loop.
func (g *product) runBlocks(c, a, b *view, beta Value, space *scratch) {
	rows := g.asRuns(*b, space)
	for i := range c.rows {
		row := c.at(i, 0)
		if beta == 0 {
			g.loops[OpFill](row, nil, nil, nil, c.cols, 0, 0)
		} else if beta != g.one {
			g.loops[OpMulScalar](row, row, nil, nil, c.cols, beta, 0)
		}
		g.addRows(row, a.at(i, 0), rows.data, c.cols, a.cols, a.colStride, rows.rowStride, g.alpha)
	}
}

const (
	cacheLine     = 64
	maxDepthBytes = 2 << 10   // of a row in a block of a
	maxBlockBytes = 512 << 10 // the greatest blockBytes
)

// scratch holds the copies that one piece needs. It is large enough for the
// allocator to start it on a page.
type scratch struct {
	b, c [maxBlockBytes]byte
	a    [stripRows * (maxDepthBytes + cacheLine)]byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}
