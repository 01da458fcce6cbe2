// Package grow extends slices within a memory allowance.
package grow

import (
	"math"

	"github.com/wicklua/wick/core/internal/hugepage"
	"github.com/wicklua/wick/core/work"
)

// Room returns s with the capacity for n more elements. It grows by half at a
// time, so that appending stays linear, and it asks env before it allocates.
func Room[T any](env *work.Env, s []T, n int) ([]T, error) {
	if n >= 0 && n <= cap(s)-len(s) {
		return s, nil
	}
	return reallocate(env, s, n)
}

func reallocate[T any](env *work.Env, s []T, n int) ([]T, error) {
	if n < 0 || n > math.MaxInt/2 {
		return s, env.Allow(n, math.MaxInt32)
	}
	// A multiple of 8 keeps a byte slice aligned for any element type.
	capacity := (max(len(s)+n, len(s)+len(s)/2) + 7) &^ 7
	larger, err := work.Make[T](env, capacity)
	if err != nil {
		return s, err
	}
	hugepage.Prefer(larger)
	if err := Copy(env, larger, s); err != nil {
		return s, err
	}
	return larger[:len(s)], nil
}

// Copy is the built-in copy between separate blocks, which env can stop. Fresh
// memory fills at only a gigabyte or two a second.
func Copy[T any](env *work.Env, dst, src []T) error {
	const piece = 1 << 20
	for ; min(len(dst), len(src)) > piece; dst, src = dst[piece:], src[piece:] {
		copy(dst, src[:piece])
		if err := env.Err(); err != nil {
			return err
		}
	}
	copy(dst, src)
	return nil
}

// Append is the built-in append, within the allowance. On an error it returns
// s as it was.
func Append[T any](env *work.Env, s []T, more ...T) ([]T, error) {
	s, err := Room(env, s, len(more))
	if err != nil {
		return s, err
	}
	return append(s, more...), nil
}
