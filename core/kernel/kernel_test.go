package kernel

import (
	"slices"
	"testing"
)

func TestGemv(t *testing.T) {
	a, y := Dense([]float32{1, 2, 3, 4, 5, 6}, 2, 3), []float32{1, -1, 1}
	ones := Vector[float32]{Data: []float32{1}, Len: 3}
	if err := Gemv(nil, 2, a, ones, 1, Vector[float32]{Data: y, Len: 2, Stride: 2}); err != nil || !slices.Equal(y, []float32{13, -1, 31}) {
		t.Errorf("got %v, %v", y, err)
	}
}

func TestSlices(t *testing.T) {
	x, y := make([]float64, 3), []float64{1, 3, 2}
	Exp(x, x)
	Axpy(x, 2, y)
	Scale(x, -1, x)
	if !slices.Equal(x, []float64{-3, -7, -5}) || Total(x) != -15 || Dot(x, y) != -34 || IndexOfMax(y) != 1 {
		t.Errorf("got %v", x)
	}
}
