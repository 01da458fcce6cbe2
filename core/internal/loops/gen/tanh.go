package main

import (
	"fmt"
	"math"
	"math/big"
)

// Where a register holds sixteen Floats, one permutation looks up a coefficient
// for each lane, and tanh needs no exponential and no division. The pieces are
// [0, 1/16), and then two for each power of two.
const (
	tanhPieces = 16
	tanhTerms  = 8
	pieceShift = 22             // leaves the exponent and one more bit
	firstPiece = (127-4)<<1 - 1 // those bits, for the numbers just below 1/16
)

func (m *machine) tanhByPieces(x vector) vector {
	const saturated = 10
	rows := tanhTable()
	a := m.min(m.constant(saturated), m.abs(x))
	piece := m.op("VPMAXSD", m.pattern(firstPiece), m.shiftRight(a, pieceShift))
	lookUp := func(row int) vector {
		words := make([]uint64, tanhPieces/2)
		for i, v := range rows[row] {
			words[i/2] |= m.bitsOf(v) << (i % 2 * 32)
		}
		return m.op("VPERMPS", m.op("VMOVUPS", vector{m.table(fmt.Sprint("tanh", row), words...)}), piece)
	}
	offset, sum := m.sub(a, lookUp(tanhTerms)), lookUp(tanhTerms-1)
	for term := tanhTerms - 2; term >= 0; term-- {
		m.into(sum, "VFMADD213PS", lookUp(term), offset)
	}
	return m.withSignOf(x, sum)
}

// tanhTable returns a row for each coefficient, and then one of the centers. A
// piece lies in the column that the last four of its bits give.
func tanhTable() (rows [tanhTerms + 1][tanhPieces]float64) {
	start := func(piece int) float64 { return float64(math.Float32frombits(uint32(piece) << pieceShift)) }
	for term, c := range tanhSeries()[:tanhTerms/2] {
		rows[2*term+1][firstPiece%tanhPieces] = rounded(c)
	}
	for piece := firstPiece + 1; piece < firstPiece+tanhPieces; piece++ {
		from, to := start(piece), start(piece+1)
		center := tanhCenter(from, to)
		shifted := func(x *big.Float) *big.Float { return exactTanh(plus(x, exact(center))) }
		for row, v := range append(fit(shifted, from-center, to-center, tanhTerms), center) {
			rows[row][piece%tanhPieces] = v
		}
	}
	return rows
}

// tanhCenter returns a Float near the middle of a piece whose tanh is very
// nearly a Float too, so that the first coefficient loses nothing.
func tanhCenter(from, to float64) (center float64) {
	least := math.Inf(1)
	for i := -16; i <= 16; i++ {
		x := (from+to)/2 + float64(i)*(to-from)/1024
		y := rounded(exactTanh(exact(x)))
		if loss := math.Abs(y - float64(float32(y))); loss < least {
			center, least = x, loss
		}
	}
	return center
}
