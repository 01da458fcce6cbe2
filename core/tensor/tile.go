package tensor

import (
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
)

const (
	// shortRun is the length below which a run does not pay for a kernel call.
	shortRun = 8

	// narrowestTranspose is the fewest rows and columns that pay for a transposition.
	narrowestTranspose = 3
)

// tiling cuts the last two dimensions of a job, its rows and columns, into tiles.
type tiling struct {
	rows, cols         int
	tileRows, tileCols int
	down, across       int // tiles in one plane
	tiles              int
}

// chooseTiles picks the dimension that serves as rows, and the size of a tile.
func (j *job) chooseTiles() {
	sizes := j.all[0].sizes()
	row, col := len(sizes)-2, len(sizes)-1
	gathers, transposes := sizes[col] < shortRun, false
	for i := range j.operands {
		strides := j.all[i].strides()
		gathers = gathers || strides[col] != 1
		for d, shortest := 0, strides[col]; d < col && !transposes; d++ {
			if sizes[d] > 1 && 0 < strides[d] && strides[d] < shortest {
				row, shortest = d, strides[d]
			}
		}
		transposes = transposes || sizes[row] > 1 && 0 < strides[row] && strides[row] < strides[col]
	}
	if sizes[row]*sizes[col] < tileSide {
		for d := range col {
			if sizes[d] > sizes[row] {
				row = d
			}
		}
	}
	j.swap(row, col-1)
	j.rows, j.cols = sizes[col-1], sizes[col]

	area := grain
	switch {
	case transposes && min(j.rows, j.cols) >= shortRun:
		area = tileSide * tileSide
	case gathers:
		area = chunkLen
	}
	j.tileCols = min(j.cols, area)
	if transposes {
		j.tileCols = min(j.cols, area/min(j.rows, tileSide))
	}
	j.tileRows = min(j.rows, area/j.tileCols)
	j.down, j.across = ceilDiv(j.rows, j.tileRows), ceilDiv(j.cols, j.tileCols)
	j.tiles = j.all[0].count() / (j.rows * j.cols) * j.down * j.across
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// tile is a block of rows and columns in memory. Strides count elements.
type tile struct {
	first                unsafe.Pointer
	rowStride, colStride int
}

// column returns the address of element i of the first row.
func (t tile) column(i int, typ Type) unsafe.Pointer {
	return unsafe.Add(t.first, i*t.colStride*typ.Size())
}

func (j *job) runTiles(lo, hi int) error {
	s := borrowScratch()
	defer s.giveBack()
	var tiles [maxOperands]tile
	for index := lo; index < hi; index++ {
		band := index / j.across
		row, col := band%j.down*j.tileRows, index%j.across*j.tileCols
		start := (band/j.down*j.rows+row)*j.cols + col
		for i := range j.operands {
			o := &j.all[i]
			strides := o.strides()[o.dim-2:]
			tiles[i] = tile{o.at(o.position(start)), strides[0], strides[1]}
		}
		if err := j.runTile(s, &tiles, min(j.tileRows, j.rows-row), min(j.tileCols, j.cols-col)); err != nil {
			return err
		}
	}
	return nil
}

// runTile takes through a buffer each operand whose rows are not contiguous,
// and every operand if rows are so short that the tile had better be one run.
func (j *job) runTile(s *scratch, tiles *[maxOperands]tile, rows, cols int) error {
	if j.isMove() {
		moveTile(j.to, tiles[0], tiles[1], rows, cols)
		return nil
	}
	out, whole := tiles[0], true
	for i := range j.operands {
		t := &tiles[i]
		if t.colStride != 1 || j.cols < shortRun && t.rowStride != cols {
			buffer := tile{s.buffer(i), cols, 1}
			if i > 0 {
				moveTile(j.from, buffer, *t, rows, cols)
			}
			*t = buffer
		}
		whole = whole && t.rowStride == cols
	}

	runs, length := rows, cols
	if whole {
		runs, length = 1, rows*cols
	}
	var p addresses
	for r := range runs {
		for i := range j.operands {
			p[i] = unsafe.Add(tiles[i].first, r*tiles[i].rowStride*j.all[i].typ.Size())
		}
		if err := j.run(&p, length); err != nil {
			return err
		}
	}
	if tiles[0] != out {
		moveTile(j.to, out, tiles[0], rows, cols)
	}
	return nil
}

// moveTile copies src to dst.
func moveTile(typ Type, dst, src tile, rows, cols int) {
	if dst.colStride == 1 && src.rowStride == 1 && src.colStride > 1 && min(rows, cols) >= narrowestTranspose {
		loops.Transpose(typ.raw(), dst.first, dst.rowStride, src.first, src.colStride, rows, cols)
		return
	}
	if cols < shortRun && rows > cols {
		rows, cols = cols, rows
		dst.rowStride, dst.colStride = dst.colStride, dst.rowStride
		src.rowStride, src.colStride = src.colStride, src.rowStride
	}
	for r := range rows {
		loops.CopyStrided(typ.raw(), unsafe.Add(dst.first, r*dst.rowStride*typ.Size()), dst.colStride,
			unsafe.Add(src.first, r*src.rowStride*typ.Size()), src.colStride, cols)
	}
}
