package random

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

const (
	// blockLen numbers are drawn at a time, and stay in the first-level cache.
	blockLen = 512

	// pollEvery numbers take a millisecond or two at most.
	pollEvery = 1 << 16
)

// Fill sets every element of dst to a number from d, converted to dst's type.
func (g *Generator) Fill(env *work.Env, dst *tensor.Tensor, d Distribution) error {
	if err := d.check(); err != nil {
		return err
	}
	return fill(env, dst, g.reals[:], func(block []float64) error {
		g.sample(block, d)
		return nil
	})
}

// FillBernoulli sets each element of dst to 1 with the probability that the
// matching element of p, a Float or Double tensor, gives, and otherwise
// to 0.
func (g *Generator) FillBernoulli(env *work.Env, dst, p *tensor.Tensor) error {
	if dst.Len() != p.Len() {
		return fmt.Errorf("%w: %d elements, and %d probabilities", tensor.ErrShape, dst.Len(), p.Len())
	}
	p, err := tensor.Contiguous(env, p)
	switch {
	case err != nil:
		return err
	case p.Type() == tensor.Float:
		return tossEach(env, g, dst, tensor.Data[float32](p))
	case p.Type() == tensor.Double:
		return tossEach(env, g, dst, tensor.Data[float64](p))
	}
	return fmt.Errorf("%w: probabilities cannot be a %s", tensor.ErrType, p.TypeName())
}

func tossEach[E float32 | float64](env *work.Env, g *Generator, dst *tensor.Tensor, chances []E) error {
	return fill(env, dst, g.reals[:], func(block []float64) error {
		g.uniforms(block, 0, 1)
		n := min(len(block), len(chances))
		for i, chance := range chances[:n] {
			if !isProbability(float64(chance)) {
				return Bernoulli(float64(chance)).check()
			}
			block[i] = toss(block[i], float64(chance))
		}
		chances = chances[n:]
		return nil
	})
}

// FillBetween sets every element of dst as [Generator.Between] would.
func (g *Generator) FillBetween(env *work.Env, dst *tensor.Tensor, low, high int64) error {
	span, err := spanOf(low, high)
	if err != nil {
		return err
	}
	return fill(env, dst, g.integers[:], func(block []int64) error {
		for len(block) > 0 {
			words := g.take(len(block))
			for i, word := range words {
				block[i] = low + reduce(loops.Temper(word), span)
			}
			block = block[len(words):]
		}
		return nil
	})
}

// FillIntegers fills dst with integers from 0 up to the largest that its type
// counts to exactly, or to 2³² - 1 if that is less.
func (g *Generator) FillIntegers(env *work.Env, dst *tensor.Tensor) error {
	largest := [tensor.NumTypes]int64{
		tensor.Byte: math.MaxUint8, tensor.Char: math.MaxInt8, tensor.Short: math.MaxInt16,
		tensor.Int: math.MaxInt32, tensor.Long: math.MaxInt64,
		tensor.Half: 1 << 11, tensor.Float: 1 << 24, tensor.Double: 1 << 53,
	}
	return g.FillBetween(env, dst, 0, largest[dst.Type()])
}

// Perm makes dst a vector of the numbers 1 to n in random order.
func (g *Generator) Perm(env *work.Env, dst *tensor.Tensor, n int) error {
	if n <= 0 {
		return fmt.Errorf("length must be strictly positive, not %d", n)
	}
	if n <= math.MaxInt32 {
		return perm[int32](env, g, dst, n) // half the memory, and half the cache misses
	}
	return perm[int64](env, g, dst, n)
}

func perm[E int32 | int64](env *work.Env, g *Generator, dst *tensor.Tensor, n int) error {
	// Each item is held as its distance from its place, so that the fresh
	// slice of zeros is already the identity.
	items, err := work.Make[E](env, n)
	if err != nil {
		return err
	}
	// With the divisions done first, the cache misses of a block overlap.
	for first := 0; first < n-1; {
		words, steps := g.take(min(blockLen, n-1-first)), g.integers[:]
		for i, word := range words {
			steps[i] = reduce(loops.Temper(word), uint32(min(uint64(n-first-i), 1<<32)))
		}
		for _, ahead := range steps[:len(words)] {
			other := first + int(ahead)
			chosen := items[other] + E(other)
			items[other] = items[first] - E(ahead)
			items[first] = chosen + 1
			first++
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
	items[n-1] += E(n)
	return deliver(env, dst, items, n)
}

// poll asks env whether to stop, once in a while as the count goes up.
func poll(env *work.Env, count int) error {
	const turns = pollEvery / 16 // each may be a search that misses the cache at every step
	if count%turns != turns-1 {
		return nil
	}
	return env.Err()
}

// deliver resizes dst and copies values into it.
func deliver[E tensor.Element](env *work.Env, dst *tensor.Tensor, values []E, size ...int) error {
	if err := dst.Resize(env, size...); err != nil {
		return err
	}
	return tensor.Copy(env, dst, tensor.StorageFrom(values).Tensor())
}

// fill has draw refill the buffer until dst is full, in the order of its indices.
func fill[V float64 | int64](env *work.Env, dst *tensor.Tensor, buffer []V, draw func(block []V) error) error {
	if err := dst.Check(); err != nil {
		return err
	}
	if !dst.IsContiguous() {
		packed, err := tensor.New(env, dst.Type(), dst.Sizes()...)
		if err == nil {
			err = fill(env, packed, buffer, draw)
		}
		if err != nil {
			return err
		}
		return tensor.Copy(env, dst, packed)
	}
	run, size := contiguousBytes(dst), dst.Type().Size()
	for done := 0; len(run) > 0; done += len(buffer) {
		if err := poll(env, done-1); err != nil {
			return err
		}
		block := buffer[:min(len(buffer), len(run)/size)]
		if err := draw(block); err != nil {
			return err
		}
		loops.Convert(kernel.Type(dst.Type()), unsafe.Pointer(&run[0]), kernel.TypeOf[V](), unsafe.Pointer(&block[0]), len(block))
		run = run[len(block)*size:]
	}
	return nil
}

// contiguousBytes returns the memory of the contiguous t, or nil if another
// goroutine has shrunk its storage.
func contiguousBytes(t *tensor.Tensor) []byte {
	if t.Len() == 0 {
		return nil
	}
	all, size := t.Storage().Bytes(), t.Type().Size()
	start, end := t.Offset()*size, (t.Offset()+t.Len())*size
	if end > len(all) {
		return nil
	}
	return all[start:end]
}
