package loops

// These are the bulk loops of MT19937, from Matsumoto and Nishimura, "Mersenne
// Twister" (1998).

// TwisterWords is the size of the Mersenne Twister's state.
const TwisterWords = 624

// Twist replaces every word of a Mersenne Twister's state with its successor.
func Twist(state *[TwisterWords]uint32) { active().twist(state) }

func (t *table) twist(state *[TwisterWords]uint32) {
	const reach = 397 // each new word depends on the one this far ahead, around the circle
	const wrap, last = TwisterWords - reach, TwisterWords - 1
	t.recur(first(state[:]), first(state[reach:]), wrap)
	t.recur(first(state[wrap:]), first(state[:]), last-wrap)
	state[last] = successor(state[last], state[0], state[reach-1])
}

// recur advances n words, and reads one more.
func recur(words, far pointer, n int) {
	current := run[uint32](words, n+1)
	for i, word := range run[uint32](far, n) {
		current[i] = successor(current[i], current[i+1], word)
	}
}

func successor(word, following, far uint32) uint32 {
	joined := word&0x80000000 | following&0x7fffffff
	return far ^ joined>>1 ^ -(following&1)&0x9908b0df
}

// Temper turns a word of the Mersenne Twister's state into its output.
func Temper(word uint32) uint32 {
	word ^= word >> 11
	word ^= word << 7 & 0x9d2c5680
	word ^= word << 15 & 0xefc60000
	return word ^ word>>18
}

// Uniforms sets dst[i] to Temper(words[i])/2³² * width + low for each word. The
// product is rounded before the sum on every processor.
func Uniforms(dst []float64, words []uint32, low, width float64) {
	active().uniforms(first(dst[:len(words):len(dst)]), first(words), len(words), low, width)
}

func uniforms(dst, words pointer, n int, low, width float64) {
	out := run[float64](dst, n)
	for i, word := range run[uint32](words, n) {
		out[i] = float64(float64(Temper(word))*0x1p-32*width) + low
	}
}
