package loops

import "testing"

// The C++ standard gives the 10000th output of MT19937 from the seed 5489.
func TestTwistGivesTheStandardStream(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		state := [TwisterWords]uint32{5489}
		for i := 1; i < len(state); i++ {
			state[i] = 1812433253*(state[i-1]^state[i-1]>>30) + uint32(i)
		}
		for range pieces(10000, TwisterWords) {
			loops.twist(&state)
		}
		if got := Temper(state[9999%TwisterWords]); got != 4123659995 {
			t.Errorf("got %d", got)
		}
	})
}

func TestTwisterLoopsMatchTwins(t *testing.T) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		random := newSource()
		word := func() Scalar { return Integer(random.Int64()) }
		eachLength(func(n, skew int) {
			words, far := newBuffer(Int, n+1, 0).filled(word), newBuffer(Int, n, skew).filled(word)
			got := words.clone(skew)
			loops.recur(got.data(), far.data(), n)
			twins.recur(words.data(), far.data(), n)
			expect(t, got, words, same, "recur")

			got, want := newBuffer(Double, n, skew/2), newBuffer(Double, n, 0)
			loops.uniforms(got.data(), far.data(), n, -0.3, 1.7)
			twins.uniforms(want.data(), far.data(), n, -0.3, 1.7)
			expect(t, got, want, same, "uniforms")
		})
	})
}
