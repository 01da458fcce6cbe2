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
	return larger[:copy(larger, s)], nil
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
