package random

import (
	"fmt"
	"math"
	"unsafe"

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
// matching element of p gives, and otherwise to 0.
func (g *Generator) FillBernoulli(env *work.Env, dst, p *tensor.Tensor) error {
	if dst.Len() != p.Len() {
		return fmt.Errorf("%w: %d elements, and %d probabilities", tensor.ErrShape, dst.Len(), p.Len())
	}
	chances, err := p.Cursor()
	if err != nil {
		return err
	}
	return fill(env, dst, g.reals[:], func(block []float64) error {
		g.uniforms(block, 0, 1)
		for i := 0; i < len(block) && chances.Next(); i++ {
			chance := chances.Get().Float()
			if err := Bernoulli(chance).check(); err != nil {
				return err
			}
			block[i] = toss(block[i], chance)
		}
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
				block[i] = low + reduce(temper(word), span)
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
	for i := range n - 1 {
		if err := poll(env, i); err != nil {
			return err
		}
		ahead := E(int64(g.Uint32()) % int64(n-i))
		j := i + int(ahead)
		chosen := items[j] + E(j)
		items[j] = items[i] - ahead
		items[i] = chosen + 1
	}
	items[n-1] += E(n)
	return deliver(env, dst, items, n)
}

// poll asks env whether to stop, once in a while as the count goes up.
func poll(env *work.Env, count int) error {
	if count%pollEvery != pollEvery-1 {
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
	cursor, err := dst.Cursor()
	if err != nil {
		return err
	}
	count, from, run := dst.Len(), kernel.TypeOf[V](), contiguousBytes(dst)
	for done := 0; done < count; done += len(buffer) {
		if done%pollEvery == 0 && done > 0 {
			if err := env.Err(); err != nil {
				return err
			}
		}
		block := buffer[:min(len(buffer), count-done)]
		if err := draw(block); err != nil {
			return err
		}
		if run != nil {
			size := dst.Type().Size()
			target := run[done*size : (done+len(block))*size]
			kernel.Convert(kernel.Type(dst.Type()), unsafe.Pointer(&target[0]), from, unsafe.Pointer(&block[0]), len(block))
			continue
		}
		for i := 0; i < len(block) && cursor.Next(); i++ {
			if from == kernel.Long {
				cursor.Set(tensor.Integer(int64(block[i])))
			} else {
				cursor.Set(tensor.Number(float64(block[i])))
			}
		}
	}
	return nil
}

// contiguousBytes returns the memory of t, or nil if it is not a single run.
func contiguousBytes(t *tensor.Tensor) []byte {
	if t.Len() == 0 || !t.IsContiguous() {
		return nil
	}
	all, size := t.Storage().Bytes(), t.Type().Size()
	start, end := t.Offset()*size, (t.Offset()+t.Len())*size
	if end > len(all) {
		return nil
	}
	return all[start:end]
}
