package kernel

// plan is how a product will be computed.
type plan struct {
	byDots  bool // with dotRows, which wastes no lanes on a narrow c
	packA   bool // copy strips of a, since its rows are not runs
	packB   bool // copy blocks of b into the order in which they are read
	bufferC bool // compute in a copy of c, since its rows are not runs

	blockRows, blockCols, blockDepth int
}

const (
	// cachedBytes is how far apart the ends of an operand may lie for it to
	// stay in cache whatever its strides.
	cachedBytes = 48 << 10

	// fewRows is the most rows of a for which b is read so few times that
	// packing it does not pay.
	fewRows = 12

	// streamDepth is how many rows of an unpacked b are read side by side:
	// few enough for the prefetcher to follow each.
	streamDepth = 16

	// maxBlockRows is enough rows for packing b to cost about 1% of the time.
	maxBlockRows = 16 * stripRows
)

// pieces returns how many pieces of the given size cover n.
func pieces(n, size int) int { return (n + size - 1) / size }

func roundUp(n, unit int) int { return pieces(n, unit) * unit }

// evenCut returns the size, a multiple of unit, that cuts n into as few pieces
// of at most limit as possible, and as evenly. limit is at least unit.
func evenCut(n, limit, unit int) int {
	if limit -= limit % unit; n <= limit {
		return n
	}
	return roundUp(pieces(n, pieces(n, limit)), unit)
}

// work returns the multiplications in g. A product with a vector waits for
// memory instead, and counts as wider than it is.
func (g *product) work() float64 {
	return float64(max(g.c.rows, 8)) * float64(max(g.c.cols, 8)) * float64(g.a.cols)
}

// cached reports whether all of v lies within a few pages.
func (v *view) cached() bool {
	return ((v.rows-1)*v.rowStride+(v.cols-1)*v.colStride)*v.size < cachedBytes
}

// choosePlan picks the cheapest way to compute c, or else its transpose bᵀaᵀ.
func (g *product) choosePlan() {
	if g.b.colStride == 1 && g.c.colStride == 1 && g.c.cols >= g.lanes && g.c.rows*g.c.cols <= cachedBytes && g.a.cached() && g.b.cached() && g.a.cols < cachedBytes {
		g.plan = plan{blockRows: g.c.rows, blockCols: g.c.cols, blockDepth: g.a.cols}
		return
	}
	a, b, c := g.b.transposed(), g.a.transposed(), g.c.transposed()
	straight, straightCost := g.cheapest(&g.a, &g.b, &g.c)
	turned, turnedCost := g.cheapest(&a, &b, &c)
	if g.plan = straight; turnedCost < straightCost {
		g.a, g.b, g.c, g.plan = a, b, c, turned
	}
	g.chooseBlocks()
}

// cheapest returns the better plan for c = a*b, and its cost. The unit is one
// vector multiplication; the other weights are measured against it.
func (g *product) cheapest(a, b, c *view) (plan, float64) {
	rows, cols, depth, lanes := float64(c.rows), float64(c.cols), float64(a.cols), float64(g.lanes)
	tiles := plan{
		packA:   a.colStride != 1 && c.cols > g.lanes && !a.cached(),
		packB:   b.colStride != 1 || c.rows > fewRows && b.rowStride > g.panel && !b.cached(),
		bufferC: c.colStride != 1,
	}
	// Each step in depth waits for the last, unless there are four sums to do.
	cost := depth * max(rows*float64(pieces(c.cols, g.lanes)), 4*float64(pieces(c.cols, g.panel)))
	if a.colStride != 1 && !a.cached() {
		cost += g.copyCost(a)
	}
	if tiles.packB {
		cost += g.copyCost(b)
	}
	if tiles.bufferC {
		cost += 2 * g.copyCost(c)
	}
	if a.colStride != 1 || c.cols > 2*max(g.lanes, 2) {
		return tiles, cost
	}

	dots := plan{byDots: true, packB: b.rowStride != 1}
	dotsCost := rows * cols * (1.5*depth/lanes + 6)
	if dots.packB {
		columns := b.transposed()
		dotsCost += g.copyCost(&columns)
	}
	if dotsCost < cost {
		return dots, dotsCost
	}
	return tiles, cost
}

// copyCost returns the cost of making the rows of v into runs.
func (g *product) copyCost(v *view) float64 {
	const perCopy = 100
	elements, lanes := float64(v.rows)*float64(v.cols), float64(g.lanes)
	switch {
	case v.colStride == 1:
		return perCopy + 2*elements/lanes
	case v.rowStride == 1 && min(v.rows, v.cols) >= 8:
		return perCopy + 6*elements/lanes
	}
	return perCopy + 1.5*elements
}

// chooseBlocks cuts the product so that every copy fits its scratch space.
func (g *product) chooseBlocks() {
	rows, cols, depth, room := g.c.rows, g.c.cols, g.a.cols, g.blockBytes/g.size
	if g.byDots {
		g.blockDepth, g.blockCols = evenCut(depth, min(room/cols, 16<<10/g.size), g.lanes), cols
		g.blockRows = evenCut(rows, 1<<23/(g.blockDepth*cols), 4)
		return
	}
	g.blockDepth = evenCut(depth, maxDepthBytes/g.size, g.lanes)
	if !g.packB && g.b.rowStride > g.panel && !g.b.cached() || !g.packA && g.a.colStride != 1 && !g.a.cached() {
		g.blockDepth = streamDepth
	}
	g.blockCols = evenCut(cols, min(room/g.blockDepth, 4096), g.panel)
	g.blockRows = maxBlockRows
	if g.bufferC {
		g.blockRows = min(maxBlockRows, maxBlockBytes/g.size/g.blockCols)
	}
	g.blockRows = evenCut(rows, g.blockRows, 12)
}

// pieceFor returns a piece of c small enough to give each worker several, so
// that they finish together. Pieces stay whole tiles.
func (g *product) pieceFor(workers int) (rows, cols int) {
	rows, cols = g.blockRows, g.blockCols
	wanted := int(min(4*float64(workers), 2*g.work()/sharedWork))
	for pieces(g.c.rows, rows)*pieces(g.c.cols, cols) < wanted {
		switch {
		case cols > g.panel && (2*cols > rows || rows <= 2*fewRows):
			cols = roundUp(pieces(cols, 2), g.panel)
		case rows > 2*fewRows:
			rows = roundUp(pieces(rows, 2), 12)
		default:
			return rows, cols
		}
	}
	return rows, cols
}
