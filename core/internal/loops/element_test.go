package loops

import (
	"math"
	"testing"
)

func TestFloatToIntegerIsAsOnX86(t *testing.T) {
	for _, c := range []struct {
		typ  Type
		from float64
		want int64
	}{
		{Byte, -1, 255}, {Byte, 300.9, 44}, {Byte, 1e10 + 1, 0}, {Char, 200, -56}, {Short, 70000, 4464},
		{Short, math.NaN(), 0}, {Int, -2.9, -2}, {Int, 1<<31 - 0.5, math.MaxInt32}, {Int, 1 << 31, math.MinInt32},
		{Int, math.Inf(1), math.MinInt32}, {Long, 1 << 62, 1 << 62}, {Long, 1 << 63, math.MinInt64},
		{Long, math.NaN(), math.MinInt64},
	} {
		v := ValueOf(c.typ, Number(c.from))
		if got := Load(c.typ, pointer(&v)); got != Integer(c.want) {
			t.Errorf("%v as %v is %d, want %d", c.from, c.typ, got.Int(), c.want)
		}
	}
}

func TestTypeOf(t *testing.T) {
	got := []Type{TypeOf[uint8](), TypeOf[int8](), TypeOf[int16](), TypeOf[int32](), TypeOf[int64](), TypeOf[float32](), TypeOf[float64]()}
	for i, want := range realTypes {
		if got[i] != want {
			t.Errorf("%v is taken for %v", want, got[i])
		}
	}
}
