package tensor_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// rows and cols make a matrix that is cut into several pieces of work, none of
// them even.
const rows, cols = 517, 523

// largeCase is an operation on such a matrix, and element i of its result.
type largeCase struct {
	run  func(env *work.Env, dst *tensor.Tensor) error
	want func(i int) float64
}

func largeCases() map[string]largeCase {
	random, values := rand.New(rand.NewPCG(1, 1)), make([]float64, rows*cols)
	flags, reversed := make([]uint8, len(values)), make([]int64, rows)
	var flagged []float64
	for i := range values {
		if values[i] = random.Float64(); values[i] < 0.5 {
			flags[i], flagged = 1, append(flagged, values[i])
		}
		reversed[i%rows] = int64(rows - i%rows)
	}
	x, m, sorted := tensor.From(values, rows, cols), model{[]int{rows, cols}, values}, slices.Sorted(slices.Values(values))
	running := slices.Clone(values)
	for i := cols; i < len(running); i++ {
		running[i] += running[i-cols]
	}
	turned, where := Must(x.Transpose(0, 1)), func() *tensor.Tensor { return tensor.Empty(tensor.Long) }
	return map[string]largeCase{
		"add": {
			func(env *work.Env, dst *tensor.Tensor) error { return tensor.Add(env, dst, x, x) },
			func(i int) float64 { return 2 * values[i] }},
		"add transposed": {
			func(env *work.Env, dst *tensor.Tensor) error { return tensor.Add(env, dst, turned, x) },
			func(i int) float64 { return values[i%rows*cols+i/rows] + values[i] }},
		"sum of all": {
			func(env *work.Env, dst *tensor.Tensor) error {
				sum, err := tensor.SumAll(env, turned)
				return errors.Join(err, tensor.Full(nil, dst, sum, 1))
			},
			func(int) float64 { return total(values) }},
		"sum of columns": {
			func(env *work.Env, dst *tensor.Tensor) error { return tensor.Sum(env, dst, x, 0) },
			func(i int) float64 { return total(m.lane([]int{0, i}, 0)) }},
		"variance of rows": {
			func(env *work.Env, dst *tensor.Tensor) error { return tensor.Var(env, dst, x, 1, false) },
			func(i int) float64 { return variance(values[i*cols:][:cols]) }},
		"running sums": {
			func(env *work.Env, dst *tensor.Tensor) error { return tensor.CumSum(env, dst, x, 0) },
			func(i int) float64 { return running[i] }},
		"sort": {
			func(env *work.Env, dst *tensor.Tensor) error {
				return tensor.Sort(env, dst, where(), tensor.From(values), 0, false)
			},
			func(i int) float64 { return sorted[i] }},
		"topk": {
			func(env *work.Env, dst *tensor.Tensor) error {
				return tensor.TopK(env, dst, where(), tensor.From(values), 20, 0, false, true)
			},
			func(i int) float64 { return sorted[i] }},
		"mask": {
			func(env *work.Env, dst *tensor.Tensor) error {
				return tensor.MaskedSelect(env, dst, x, tensor.From(flags))
			},
			func(i int) float64 { return flagged[i] }},
		"index": {
			func(env *work.Env, dst *tensor.Tensor) error {
				return tensor.IndexSelect(env, dst, x, 0, tensor.From(reversed))
			},
			func(i int) float64 { return values[(rows-1-i/cols)*cols+i%cols] }},
	}
}

func TestLargeWork(t *testing.T) {
	for name, c := range largeCases() {
		t.Run(name, func(t *testing.T) {
			alone, shared := tensor.Empty(tensor.Double), tensor.Empty(tensor.Double)
			succeeds(t, c.run(&work.Env{Threads: 1}, alone))
			for i, got := range tensor.Data[float64](alone) {
				if !near(got, c.want(i)) {
					t.Fatalf("element %d is %v, want %v", i, got, c.want(i))
				}
			}
			succeeds(t, c.run(&work.Env{Threads: 3}, shared))
			if !bytes.Equal(alone.Storage().Bytes(), shared.Storage().Bytes()) {
				t.Error("the result depends on the number of threads")
			}
			if err := c.run(&work.Env{Stop: func() error { return context.Canceled }}, shared); !errors.Is(err, context.Canceled) {
				t.Errorf("once cancelled, it returned %v", err)
			}
		})
	}
}
