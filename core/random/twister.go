package random

// MT19937, from Matsumoto and Nishimura, "Mersenne Twister" (1998), with the
// seeding of 2002.

const (
	stateWords = 624
	// Each new word depends on the one this far ahead, around the circle.
	reach = 397
)

func seedWords(words *[stateWords]uint32, seed uint32) {
	for i := range words {
		words[i] = seed
		seed = 1812433253*(seed^seed>>30) + uint32(i+1)
	}
}

// twist replaces every word of the state with its successor.
func twist(words *[stateWords]uint32) {
	const wrap, last = stateWords - reach, stateWords - 1
	recur(words[:wrap+1], words[reach:])
	recur(words[wrap:], words[:last-wrap])
	words[last] = successor(words[last], words[0], words[reach-1])
}

// recurGo advances the first len(far) words, and reads one more.
func recurGo(words, far []uint32) {
	current, following := words[:len(far)], words[1:len(far)+1]
	for i, word := range far {
		current[i] = successor(current[i], following[i], word)
	}
}

func successor(word, following, far uint32) uint32 {
	joined := word&0x80000000 | following&0x7fffffff
	return far ^ joined>>1 ^ -(following&1)&0x9908b0df
}

func temper(word uint32) uint32 {
	word ^= word >> 11
	word ^= word << 7 & 0x9d2c5680
	word ^= word << 15 & 0xefc60000
	return word ^ word>>18
}

func unit(word uint32) float64 { return float64(word) * 0x1p-32 }

// scaleWordsGo tempers words and maps them onto [low, low+width).
func scaleWordsGo(out []float64, words []uint32, low, width float64) {
	out = out[:len(words)]
	for i, word := range words {
		out[i] = affine(unit(temper(word)), width, low)
	}
}

// affine is x*scale + shift. The conversion keeps the compiler from fusing the
// two, which would change the last bit on some machines.
func affine(x, scale, shift float64) float64 { return float64(x*scale) + shift }

func recur(words, far []uint32) { recurGo(words, far) }

func scaleWords(out []float64, words []uint32, low, width float64) {
	scaleWordsGo(out, words, low, width)
}
