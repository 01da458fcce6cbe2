package random

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Multinomial draws n categories, numbered from 1, in proportion to their
// weights. A vector of weights makes dst a vector, and a matrix makes it a
// matrix with the draws from each row.
//
// Without replacement no category comes twice in a row of dst. Those of weight
// zero come only when no other is left, and then in order.
func (g *Generator) Multinomial(env *work.Env, dst, weights *tensor.Tensor, n int, replace bool) error {
	if weights.Dim() != 1 && weights.Dim() != 2 {
		return fmt.Errorf("%w: probabilities should have 1 or 2 dimensions, not %d", tensor.ErrShape, weights.Dim())
	}
	size := weights.Sizes()
	categories := size[len(size)-1]
	size[len(size)-1] = n
	if n <= 0 {
		return fmt.Errorf("cannot draw %d samples", n)
	}
	if !replace && n > categories {
		return fmt.Errorf("cannot draw %d samples from %d categories without replacement", n, categories)
	}
	values, err := copyOf[float64](env, weights)
	if err != nil {
		return err
	}
	result, err := tensor.New(env, tensor.Long, size...)
	if err != nil {
		return err
	}

	draw, drawn := g.drawReplacing, tensor.Data[int64](result)
	if !replace {
		sums, err := work.Make[float64](env, 2<<bits.Len(uint(categories-1)))
		if err != nil {
			return err
		}
		draw = urn{g, sums}.draw
	}
	for row := range len(values) / categories {
		if err := env.Err(); err != nil {
			return err
		}
		if err := draw(env, drawn[row*n:][:n], values[row*categories:][:categories]); err != nil {
			return err
		}
	}
	return deliver(env, dst, drawn, size...)
}

// copyOf returns the elements of t in a slice that the caller may change.
func copyOf[E tensor.Element](env *work.Env, t *tensor.Tensor) ([]E, error) {
	converted, err := tensor.Convert(env, t, tensor.TypeOf[E]())
	if err != nil {
		return nil, err
	}
	return tensor.Data[E](converted), nil
}

// totalWeight sums the weights, and checks that they make a distribution.
func totalWeight(env *work.Env, weights []float64) (float64, error) {
	total := 0.0
	for i, weight := range weights {
		if !(weight >= 0) {
			return 0, fmt.Errorf("invalid multinomial distribution (probability %d is %v)", i+1, weight)
		}
		if err := poll(env, i); err != nil {
			return 0, err
		}
		total += weight
	}
	switch {
	case total == 0:
		return 0, errors.New("invalid multinomial distribution (sum of probabilities <= 0)")
	case math.IsInf(total, 0):
		return 0, errors.New("invalid multinomial distribution (sum of probabilities is infinite)")
	}
	return total, nil
}

// drawReplacing inverts the cumulative distribution, which it builds in weights.
func (g *Generator) drawReplacing(env *work.Env, out []int64, weights []float64) error {
	total, err := totalWeight(env, weights)
	if err != nil {
		return err
	}
	sum := 0.0
	for i, weight := range weights {
		if err := poll(env, i); err != nil {
			return err
		}
		sum += weight
		weights[i] = sum / total
	}
	for i := range out {
		if err := poll(env, i); err != nil {
			return err
		}
		// A draw of exactly 0 must not choose a first category of weight 0.
		category, _ := slices.BinarySearch(weights, max(g.Float64(), math.SmallestNonzeroFloat64))
		out[i] = int64(category) + 1
	}
	return nil
}

// An urn draws without replacement. It inverts the cumulative distribution of
// what is left, as Torch7 does, but in logarithmic time: sums is a binary tree
// with the weights in its second half, and sums[i] = sums[2i] + sums[2i+1].
// Sums are added afresh after each draw, so rounding never brings back a
// category that has gone.
type urn struct {
	source *Generator
	sums   []float64
}

func (u urn) draw(env *work.Env, out []int64, weights []float64) error {
	if _, err := totalWeight(env, weights); err != nil {
		return err
	}
	leaves := len(u.sums) / 2
	if err := grow.Copy(env, u.sums[leaves:], weights); err != nil {
		return err
	}
	for node := leaves - 1; node > 0; node-- {
		if err := poll(env, node); err != nil {
			return err
		}
		u.sums[node] = u.sums[2*node] + u.sums[2*node+1]
	}
	weightless := 0
	for i := range out {
		if err := poll(env, i); err != nil {
			return err
		}
		fraction := u.source.Float64()
		if u.sums[1] > 0 {
			out[i] = int64(u.remove(fraction*u.sums[1])) + 1
			continue
		}
		weightless += slices.Index(weights[weightless:], 0) + 1
		out[i] = int64(weightless)
	}
	return nil
}

// remove takes out the category at which the running sum reaches mass.
func (u urn) remove(mass float64) int {
	leaves, node := len(u.sums)/2, 1
	for node < leaves {
		node *= 2
		if left, right := u.sums[node], u.sums[node+1]; left == 0 || mass > left && right > 0 {
			mass -= left
			node++
		}
	}
	u.sums[node] = 0
	for parent := node / 2; parent > 0; parent /= 2 {
		u.sums[parent] = u.sums[2*parent] + u.sums[2*parent+1]
	}
	return node - leaves
}
