package random

import "github.com/wicklua/wick/core/kernel"

// MT19937, from Matsumoto and Nishimura, "Mersenne Twister" (1998), with the
// seeding of 2002.

const stateWords = kernel.TwisterWords

func seedWords(words *[stateWords]uint32, seed uint32) {
	for i := range words {
		words[i] = seed
		seed = 1812433253*(seed^seed>>30) + uint32(i+1)
	}
}

func twist(words *[stateWords]uint32) { kernel.Twist(words) }

func temper(word uint32) uint32 { return kernel.Temper(word) }

// scaleWords tempers words and maps them onto [low, low+width).
func scaleWords(out []float64, words []uint32, low, width float64) {
	kernel.Uniforms(out, words, low, width)
}

func unit(word uint32) float64 { return float64(word) * 0x1p-32 }

// affine is x*scale + shift. The conversion keeps the compiler from fusing the
// two, which would change the last bit on some machines.
func affine(x, scale, shift float64) float64 { return float64(x*scale) + shift }
