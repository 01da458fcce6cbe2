package loops

// method is which loop of [products] does the arithmetic.
type method uint8

const (
	byTiles method = iota // multiply, which reuses all that it loads
	byDots                // dotRows, which wastes no lanes on a narrow c
	byRuns                // addRows, which reads b in the order that memory likes
)

// plan is how a product will be computed.
type plan struct {
	method  method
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
	streamDepth = 24

	// runBytes is the longest vector that stays in the first-level cache while
	// the rows of a matrix pass by.
	runBytes = 16 << 10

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

// isSmall reports whether one call of multiply, on the operands as they lie, is
// as quick as any plan that could be found.
func (g *product) isSmall() bool {
	const planning = 1 << 9 // multiplications that take as long as choosing a plan
	if g.b.colStride != 1 || g.c.colStride != 1 {
		return false
	}
	work := float64(g.c.rows) * float64(g.c.cols) * float64(g.a.cols)
	return work <= planning || work < sharedWork && g.c.cols >= g.lanes && g.lanes == g.runLanes && g.a.cached() && g.b.cached()
}

// choosePlan picks the cheapest way to compute c, or else its transpose bᵀaᵀ.
func (g *product) choosePlan() {
	a, b, c := g.b.transposed(), g.a.transposed(), g.c.transposed()
	straight, straightCost := g.cheapest(&g.a, &g.b, &g.c)
	turned, turnedCost := g.cheapest(&a, &b, &c)
	if g.plan = straight; turnedCost < straightCost {
		g.a, g.b, g.c, g.plan = a, b, c, turned
	}
	g.chooseBlocks()
}

// cheapest returns the best plan for c = a*b, and its cost. The unit is one
// vector multiplication; the other weights are measured against it.
func (g *product) cheapest(a, b, c *view) (best plan, cost float64) {
	rows, cols, depth := float64(c.rows), float64(c.cols), float64(a.cols)
	best = plan{
		packA:   a.colStride != 1 && c.cols > g.lanes && !a.cached(),
		packB:   b.colStride != 1 || c.rows > fewRows && b.rowStride > g.panel && !b.cached(),
		bufferC: c.colStride != 1,
	}
	// Each step in depth waits for the last, unless there are four sums to do.
	cost = depth * max(rows*float64(pieces(c.cols, g.lanes)), 4*float64(pieces(c.cols, g.panel)))
	streams := c.rows == 1 && c.cols >= 8*g.panel && !b.cached()
	if streams || g.runLanes > g.lanes && c.cols >= 2*g.panel {
		best.method, best.packA, best.packB = byRuns, false, b.colStride != 1
		cost = rows * (depth*cols/float64(g.runLanes) + 30)
	}
	if a.colStride != 1 && !a.cached() {
		cost += g.copyCost(a)
	}
	if best.packB {
		cost += g.copyCost(b)
	}
	if best.bufferC {
		cost += 2 * g.copyCost(c)
	}
	if a.colStride != 1 || c.cols > 2*max(g.runLanes, 2) {
		return best, cost
	}

	dots := plan{method: byDots, packB: b.rowStride != 1}
	dotsCost := rows * cols * (1.5*depth/float64(g.runLanes) + 6)
	if dots.packB {
		columns := b.transposed()
		dotsCost += g.copyCost(&columns)
	}
	if dotsCost < cost {
		return dots, dotsCost
	}
	return best, cost
}

// copyCost returns the cost of making the rows of v into runs.
func (g *product) copyCost(v *view) float64 {
	const perCopy = 100
	elements, lanes := float64(v.rows)*float64(v.cols), float64(g.runLanes)
	switch {
	case v.colStride == 1:
		return perCopy + 2*elements/lanes
	case v.rowStride != 1 || min(v.rows, v.cols) < 8:
		return perCopy + 1.5*elements
	case v.cached():
		return perCopy + 6*elements/lanes
	}
	// A transposition hops between rows, which defeats the prefetcher.
	return perCopy + elements*min(32/lanes, 2)
}

// chooseBlocks cuts the product so that every copy fits its scratch space.
func (g *product) chooseBlocks() {
	rows, cols, depth, room := g.c.rows, g.c.cols, g.a.cols, g.blockBytes/g.size
	switch g.method {
	case byDots:
		g.blockDepth, g.blockCols = evenCut(depth, min(room/cols, runBytes/g.size), g.lanes), cols
		g.blockRows = evenCut(rows, 1<<23/(g.blockDepth*cols), 4)
		return
	case byRuns:
		g.blockCols = evenCut(cols, runBytes/g.size, cacheLine)
		g.blockDepth, g.blockRows = evenCut(depth, room/g.blockCols, 6), 4*stripRows
	default:
		g.blockDepth, g.blockRows = g.tileDepth(), maxBlockRows
		g.blockCols = evenCut(cols, min(room/g.blockDepth, 4096), g.panel)
	}
	if g.bufferC {
		g.blockRows = min(g.blockRows, maxBlockBytes/g.size/g.blockCols)
	}
	g.blockRows = evenCut(rows, g.blockRows, 12)
}

func (g *product) tileDepth() int {
	switch {
	case !g.packB && g.b.rowStride > g.panel && !g.b.cached(), !g.packA && g.a.colStride != 1 && !g.a.cached():
		return streamDepth
	case g.packA:
		// Shallow blocks can be wide, and a is packed again for each across.
		return evenCut(g.a.cols, maxDepthBytes/4/g.size, g.lanes)
	}
	return evenCut(g.a.cols, maxDepthBytes/g.size, g.lanes)
}

// pieceFor returns a piece of c small enough to give each worker several, so
// that they finish together. Pieces stay whole tiles.
func (g *product) pieceFor(workers int) (rows, cols int) {
	rows, cols = g.blockRows, g.blockCols
	each := 4.0
	if g.method == byRuns && g.c.rows == 1 {
		each = 1 // cutting the rows of b short costs more than waiting
	}
	wanted := int(min(each*float64(workers), 4*g.work()/sharedWork))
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
