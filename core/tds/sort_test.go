package tds

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/elem"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/work"
)

func vecOf[T any](t *testing.T, items []T, value func(T) elem.Value) *Vec {
	v := new(Vec)
	for _, item := range items {
		Succeed(t, v.Append(nil, value(item)))
	}
	return v
}

func checkSort[T float64 | string](t *testing.T, items []T, value func(T) elem.Value) {
	v := vecOf(t, items, value)
	Succeed(t, v.Sort(nil))
	slices.Sort(items)
	if !slices.Equal(contents(v), contents(vecOf(t, items, value))) {
		t.Errorf("got %v, want %v", contents(v), items)
	}
}

func TestSort(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for n := range 40 {
		numbers, words := make([]float64, n), make([]string, n)
		for i := range n {
			numbers[i], words[i] = float64(random.IntN(20)-10), fmt.Sprint(random.IntN(200))
		}
		checkSort(t, numbers, elem.Number)
		checkSort(t, words, elem.String)
	}
}

func TestSortNamesWhatItCannotCompare(t *testing.T) {
	for want, odd := range map[string]elem.Value{"string (element 2)": elem.String("a"), "nil (element 2)": {}} {
		v := vecOf(t, []float64{1}, elem.Number)
		Succeed(t, v.Append(nil, odd))
		if err := v.Sort(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mention of %s", err, want)
		}
	}
}

func TestFailedSortKeepsTheOrder(t *testing.T) {
	v := vecOf(t, []float64{3, 2, 1}, elem.Number)
	before, failure := contents(v), errors.New("no order")
	less := func(a, b float64) bool { return a < b }
	if err := SortBy(nil, v, func(elem.Value) (float64, error) { return 0, failure }, less); !errors.Is(err, failure) {
		t.Errorf("a failing key gave %v", err)
	}
	err := SortBy(nil, v, func(value elem.Value) (float64, error) { return value.Number(), v.Set(nil, 0, before[0]) }, less)
	if !errors.Is(err, ErrEditedDuringSort) {
		t.Errorf("a key that edits gave %v", err)
	}
	if !slices.Equal(contents(v), before) {
		t.Errorf("the order became %v", contents(v))
	}
}

func TestSortStops(t *testing.T) {
	v := &Vec{cells: make([]cell, pollEvery)}
	if err := v.Sort(&work.Env{Stop: func() error { return context.Canceled }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
