package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestPowRoundsWholePowersCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		x, n := 0.7+0.6*random.Float64(), random.IntN(1000)
		exact := big.NewFloat(1).SetPrec(200)
		for range n {
			exact.Mul(exact, big.NewFloat(x))
		}
		power, _ := exact.Float64()
		inverse, _ := exact.Quo(big.NewFloat(1), exact).Float64()
		if Pow(x, float64(n)) != power || Pow(x, float64(-n)) != inverse {
			t.Errorf("%v^±%d is %v, %v; want %v, %v", x, n, Pow(x, float64(n)), Pow(x, float64(-n)), power, inverse)
		}
	}
}

func TestPowAtTheEdges(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range [][3]float64{{10, 23, 1e23}, {10, -5, 1e-5}, {-2, 3, -8}, {4, 2.5, 32}, {0, -3, inf}, {2, 1024, inf}, {2, -1074, 5e-324}, {inf, -2, 0}, {1, inf, 1}} {
		if got := Pow(c[0], c[1]); got != c[2] {
			t.Errorf("%v^%v is %v, want %v", c[0], c[1], got, c[2])
		}
	}
	if got := Pow(-2, 2.5); !math.IsNaN(got) {
		t.Errorf("-2^2.5 is %v", got)
	}
}
