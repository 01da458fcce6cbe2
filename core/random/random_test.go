package random

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

var distributions = []Distribution{
	Uniform(-1, 3), Normal(1, 2), LogNormal(0.5, 0.25), Exponential(2), Cauchy(1, 2), Geometric(0.8), Bernoulli(0.3),
}

// The C++ standard requires this of every MT19937.
func TestTenThousandthWord(t *testing.T) {
	g := New(5489)
	for range 9999 {
		g.Uint32()
	}
	if got := g.Uint32(); got != 4123659995 {
		t.Errorf("got %d", got)
	}
}

func TestFillIsSingleDrawsInIndexOrder(t *testing.T) {
	for _, d := range distributions {
		bulk, single := New(1), New(1)
		// Odd counts leave a spare normal number for the next fill.
		for _, rows := range []int{1, 3, blockLen + 1, stateWords} {
			for _, strides := range [][]int{nil, {1, rows}, {7, 2}} {
				x := tensor.Empty(tensor.Double)
				Succeed(t, x.SetStorage(nil, nil, 1, []int{rows, 3}, strides))
				Succeed(t, bulk.Fill(nil, x, d))
				for cursor := Must(x.Cursor()); cursor.Next(); {
					if got, want := cursor.Get().Float(), Must(single.Draw(d)); got != want {
						t.Fatalf("%v, %d rows, strides %v: got %v, want %v", d, rows, strides, got, want)
					}
				}
			}
		}
		if !bytes.Equal(Must(bulk.MarshalBinary()), Must(single.MarshalBinary())) {
			t.Errorf("%v: the states differ", d)
		}
	}
}

func TestSinCosTurn(t *testing.T) {
	for i := range 1 << 16 {
		turn := float64(i) / (1 << 16)
		sin, cos := sinCosTurn(turn)
		wantSin, wantCos := math.Sincos(2 * math.Pi * turn)
		if math.Abs(sin-wantSin) > 0x1p-51*math.Abs(wantSin)+1e-29 || math.Abs(cos-wantCos) > 0x1p-51*math.Abs(wantCos)+1e-29 {
			t.Fatalf("turn %v: got %v, %v, want %v, %v", turn, sin, cos, wantSin, wantCos)
		}
	}
}

func TestLogRest(t *testing.T) {
	for i := range 1 << 16 {
		for _, word := range []uint32{uint32(i), uint32(i) * 65537, ^uint32(i)} {
			u := float64(word) * 0x1p-32
			if got, want := logRest(u), math.Log(1-u); math.Abs(got-want) > 0x1p-52*-want {
				t.Fatalf("log(1 - %v): got %v, want %v", u, got, want)
			}
		}
	}
}

func TestPermIsFisherYates(t *testing.T) {
	for _, n := range []int{1, 2, blockLen + 1, 2000} {
		g, model, want := New(3), New(3), make([]int64, n)
		for i := range want {
			want[i] = int64(i + 1)
		}
		for i := range n - 1 {
			other := i + int(model.Uint32())%(n-i)
			want[i], want[other] = want[other], want[i]
		}
		got := tensor.Empty(tensor.Long)
		Succeed(t, g.Perm(nil, got, n))
		if !slices.Equal(tensor.Data[int64](got), want) || g.Uint32() != model.Uint32() {
			t.Errorf("%d items: got %v", n, got)
		}
	}
}

func TestCategoriesComeInProportion(t *testing.T) {
	const draws = 40000
	weights := []float64{0, 1, 5, 0, 2, 8}
	g, p := New(4), tensor.From(weights)
	inverted, aliased, first := tensor.Empty(tensor.Long), Must(tensor.New(nil, tensor.Long, draws)), tensor.Empty(tensor.Long)
	aliases, keep, rows := tensor.Empty(tensor.Long), tensor.Empty(tensor.Double), tensor.Empty(tensor.Double)
	Succeed(t, g.Multinomial(nil, inverted, p, draws, true))
	Succeed(t, AliasSetup(nil, aliases, keep, p))
	Succeed(t, g.AliasDraw(nil, aliased, aliases, keep))
	Succeed(t, rows.SetStorage(nil, p.Storage(), 0, []int{draws, len(weights)}, []int{0, 1}))
	Succeed(t, g.Multinomial(nil, first, rows, 1, false))
	for method, drawn := range []*tensor.Tensor{inverted, aliased, first} {
		counts := make([]float64, len(weights))
		for _, category := range tensor.Data[int64](drawn) {
			counts[category-1]++
		}
		for i, count := range counts {
			if want := draws * weights[i] / 16; math.Abs(count-want) > 4*math.Sqrt(want) {
				t.Errorf("method %d: category %d came %v times, want about %v", method, i+1, count, want)
			}
		}
	}
}

func TestWithoutReplacementNothingComesTwice(t *testing.T) {
	g, drawn := New(5), tensor.Empty(tensor.Long)
	for range 100 {
		Succeed(t, g.Multinomial(nil, drawn, tensor.From([]float64{0, 1e30, 1e-30, 0, 1}), 5, false))
		if got := tensor.Data[int64](drawn); !slices.Equal(got, []int64{2, 5, 3, 1, 4}) {
			t.Fatalf("got %v", got)
		}
	}
}

func TestLongWorkStops(t *testing.T) {
	const n = 4 * pollEvery
	g, x := New(6), Must(tensor.New(nil, tensor.Float, n))
	env := &work.Env{Stop: func() error { return context.Canceled }}
	for i, err := range []error{
		g.Fill(env, x, Normal(0, 1)), g.FillIntegers(env, x), g.Perm(env, x, n),
		g.Multinomial(env, tensor.Empty(tensor.Long), tensor.From([]float64{1}), n, true),
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d: error %v", i, err)
		}
	}
}

func TestFillAllocatesNothing(t *testing.T) {
	g, x := New(7), Must(tensor.New(nil, tensor.Float, 2000))
	if n := testing.AllocsPerRun(10, func() { Succeed(t, g.Fill(nil, x, Normal(0, 1))) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// FuzzState overwrites the fields at both ends of a saved state.
func FuzzState(f *testing.F) {
	valid := Must(New(8).MarshalBinary())
	f.Add(valid[:24], []byte{1})
	f.Add([]byte("12345678\x70\x02\x00\x00\x01\x00\x00\x00\x6f\x02"), bytes.Repeat([]byte{0xff}, 32))
	f.Fuzz(func(t *testing.T, head, tail []byte) {
		state, g := slices.Clone(valid), New(8)
		copy(state, head)
		copy(state[StateBytes-32:], tail)
		if g.UnmarshalBinary(state) != nil && *g != *New(8) {
			t.Fatal("a refused state changed the generator")
		}
		Succeed(t, g.Fill(nil, Must(tensor.New(nil, tensor.Double, 2*stateWords)), Normal(0, 1)))
	})
}

func BenchmarkFill(b *testing.B) {
	values, g, peer := make([]float32, 1<<18), New(1), rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name string
		d    Distribution
		draw func() float64
	}{{"uniform", Uniform(0, 1), peer.Float64}, {"normal", Normal(0, 1), peer.NormFloat64}} {
		b.Run(c.name+"/impl=wick", func(b *testing.B) {
			for b.Loop() {
				Succeed(b, g.Fill(nil, tensor.From(values), c.d))
			}
		})
		b.Run(c.name+"/impl=rand", func(b *testing.B) {
			for b.Loop() {
				for i := range values {
					values[i] = float32(c.draw())
				}
			}
		})
	}
}
