// Package random draws the numbers that Torch7 draws: the same seed gives the
// same stream, so that an old experiment reproduces.
//
// A [Generator] is a 32-bit Mersenne Twister. Its methods [Generator.Uint32]
// and [Generator.Float64] are the raw stream. A [Distribution], made by
// [Uniform], [Normal] and their kin, turns that stream into numbers, one at a
// time with [Generator.Draw] or a tensor at a time with [Generator.Fill].
// [Generator.Perm], [Generator.Multinomial] and [Generator.AliasDraw] choose
// among items.
//
// # Reproducibility
//
// A tensor is filled in the order of its indices, whatever its strides, and
// filling it consumes exactly what as many single draws would. Integers and
// uniform numbers match Torch7 to the bit. The other distributions pass through
// a logarithm or a sine, whose last digit depends on the maths library.
package random

import (
	"math"
	"math/rand/v2"

	"github.com/wicklua/wick/core/internal/loops"
)

const stateWords = loops.TwisterWords

// A Generator is one stream of random numbers. Make one with [New]; assigning
// it forks the stream. It must not be used by two goroutines at once.
type Generator struct {
	seed  uint64
	words [stateWords]uint32
	// words[next : next+unread] have yet to be handed out.
	next, unread int

	// The Box-Muller transform yields two numbers. The second waits here in
	// polar form, as it does in Torch7's saved states.
	turn, height, radius float64
	hasSpare             bool

	// Numbers wait here on their way into a tensor, so that filling one
	// allocates nothing.
	reals    [blockLen]float64
	integers [blockLen]int64
}

// New returns a generator with the given seed.
func New(seed uint64) *Generator {
	g := new(Generator)
	g.Seed(seed)
	return g
}

// FreshSeed returns an unpredictable seed. It has only 32 bits, so that it
// survives being logged as a Lua number and given back.
func FreshSeed() uint64 { return uint64(rand.Uint32()) }

// Seed restarts the stream. Only the low 32 bits of the seed affect it.
func (g *Generator) Seed(seed uint64) {
	*g = Generator{seed: seed}
	word := uint32(seed)
	for i := range g.words { // Matsumoto and Nishimura's seeding of 2002
		g.words[i] = word
		word = 1812433253*(word^word>>30) + uint32(i+1)
	}
}

// InitialSeed returns the seed that the stream began with.
func (g *Generator) InitialSeed() uint64 { return g.seed }

// TypeName returns the name that scripts know the type by.
func (g *Generator) TypeName() string { return "torch.Generator" }

// Uint32 returns the next word of the stream.
func (g *Generator) Uint32() uint32 { return loops.Temper(g.take(1)[0]) }

// Float64 returns the next word of the stream as a number in [0, 1).
func (g *Generator) Float64() float64 { return float64(g.Uint32()) * 0x1p-32 }

// take consumes between 1 and n words of the state, which the caller tempers.
func (g *Generator) take(n int) []uint32 {
	if g.unread == 0 {
		loops.Twist(&g.words)
		g.next, g.unread = 0, stateWords
	}
	n = min(n, g.unread)
	g.next, g.unread = g.next+n, g.unread-n
	return g.words[g.next-n : g.next]
}

// uniforms fills out with Float64()*width + low.
func (g *Generator) uniforms(out []float64, low, width float64) {
	for len(out) > 0 {
		words := g.take(len(out))
		loops.Uniforms(out, words, low, width)
		out = out[len(words):]
	}
}

// normals fills out with standard normal numbers.
func (g *Generator) normals(out []float64) {
	if g.hasSpare && len(out) > 0 {
		sin, _ := sinCosTurn(g.turn)
		out[0], out = g.radius*sin, out[1:]
		g.hasSpare = false
	}
	pairs := len(out) &^ 1
	g.uniforms(out[:pairs], 0, 1)
	for i := 0; i < pairs; i += 2 {
		out[i], out[i+1] = g.boxMuller(out[i], out[i+1])
	}
	if pairs < len(out) {
		out[pairs], _ = g.boxMuller(g.Float64(), g.Float64())
		g.hasSpare = true
	}
}

// boxMuller turns two uniform numbers into two normal ones.
func (g *Generator) boxMuller(turn, height float64) (float64, float64) {
	g.turn, g.height, g.radius = turn, height, math.Sqrt(-2*logRest(height))
	sin, cos := sinCosTurn(turn)
	return g.radius * cos, g.radius * sin
}
