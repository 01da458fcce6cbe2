package work_test

import (
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/wicklua/wick/core/work"
)

func TestMakeRefusesAbsurdSizes(t *testing.T) {
	for _, n := range []int{-1, math.MaxInt, math.MaxInt/8 + 1, 1 << 50} {
		_, err := work.Make[float64](nil, n)
		if _, ok := errors.AsType[*work.SizeError](err); !ok {
			t.Errorf("Make(%d) gave %v, want a SizeError", n, err)
		}
	}
}

func TestMakeAsksForBytes(t *testing.T) {
	full := errors.New("full")
	env := &work.Env{Reserve: func(bytes int64) error {
		if bytes > 80 {
			return full
		}
		return nil
	}}
	if got, err := work.Make[float64](env, 10); err != nil || len(got) != 10 {
		t.Errorf("80 bytes gave %d items and %v", len(got), err)
	}
	if _, err := work.Make[float64](env, 11); !errors.Is(err, full) {
		t.Errorf("88 bytes gave %v, want %v", err, full)
	}
}

func TestSplitMakesTheSamePiecesOnAnyNumberOfThreads(t *testing.T) {
	want := [][2]int{{0, 4}, {4, 8}, {8, 10}}
	for threads := range 5 {
		var mu sync.Mutex
		var got [][2]int
		err := (&work.Env{Threads: threads}).Split(10, 4, func(lo, hi int) {
			mu.Lock()
			defer mu.Unlock()
			got = append(got, [2]int{lo, hi})
		})
		slices.SortFunc(got, func(a, b [2]int) int { return a[0] - b[0] })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%d threads: pieces %v and error %v, want %v", threads, got, err, want)
		}
	}
}

func TestSplitStopsWhenAsked(t *testing.T) {
	stop := errors.New("stop")
	var done atomic.Int64
	env := &work.Env{Threads: 3, Stop: func() error {
		if done.Load() >= 5 {
			return stop
		}
		return nil
	}}
	err := env.Split(1000, 1, func(int, int) { done.Add(1) })
	if !errors.Is(err, stop) || done.Load() > 5+3 {
		t.Errorf("%d pieces ran, with error %v", done.Load(), err)
	}
}

func TestSplitPanicsOnTheCallersGoroutine(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	_ = (&work.Env{Threads: 4}).Split(100, 1, func(int, int) { panic("broken") })
}

// The bubble fails the test if a helper stays for good.
func TestSplitsInARowAndInsideEachOtherDoEachPieceOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := &work.Env{Threads: 2}
		split := func(n int, body func(lo, hi int)) {
			if err := env.Split(n, 1, body); err != nil {
				t.Error(err)
			}
		}
		var sum atomic.Int64
		for round := range 60 {
			split(2+round%3, func(_, _ int) { split(4, func(lo, _ int) { sum.Add(int64(lo)) }) })
		}
		if got, want := sum.Load(), int64(60*3*6); got != want {
			t.Errorf("the pieces add up to %d, and not %d", got, want)
		}
	})
}
