package mathlib

import (
	"math"

	"github.com/wicklua/wick/vm/machine"
)

// generator is L'Ecuyer's combination of four Tausworthe generators, with a
// period near 2^223. Its parameters and seeding are those of LuaJIT, so a
// seeded script draws the numbers that it drew there.
//
// Explicit float64 conversions in this file keep the compiler from fusing a
// multiplication with an addition, which would change the stream on arm64.
type generator [4]uint64

// components gives each generator's trinomial x^degree + x^tap + 1, and how
// many bits it advances at a time.
var components = [4]struct{ degree, tap, advance uint }{{63, 31, 18}, {58, 19, 28}, {55, 24, 7}, {47, 21, 8}}

func (g *generator) seed(x float64) {
	for i, c := range components {
		x = float64(x*math.Pi) + math.E
		// The state is the word's top bits, which must not all be zero.
		least := uint64(1) << (64 - c.degree)
		if g[i] = math.Float64bits(x); g[i] < least {
			g[i] += least
		}
	}
	for range 10 {
		g.next()
	}
}

// next returns a multiple of 2^-52 from 0 up to 1.
func (g *generator) next() float64 {
	var combined uint64
	for i, c := range components {
		feedback := (g[i]<<c.tap ^ g[i]) >> (c.degree - c.advance)
		state := g[i] &^ (1<<(64-c.degree) - 1)
		g[i] = state<<c.advance ^ feedback
		combined ^= g[i]
	}
	return float64(combined%(1<<52)) / (1 << 52)
}

func (g *generator) random(L *machine.Thread) int {
	if L.Top() == 0 {
		return result(L, g.next())
	}
	low, high := 1.0, L.CheckNumber(1)
	if L.Top() > 1 {
		low, high = high, L.CheckNumber(2)
	}
	return result(L, math.Floor(g.next()*(high-low+1))+low)
}

func (g *generator) randomseed(L *machine.Thread) int {
	g.seed(L.CheckNumber(1))
	return 0
}
