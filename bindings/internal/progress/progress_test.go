package progress

import (
	"math"
	"strings"
	"testing"
	"time"
)

// screen is a terminal with a clock that only the test moves.
type screen struct {
	strings.Builder
	clock time.Time
}

func newScreen(columns int) (*screen, *Bar) {
	s := new(screen)
	return s, &Bar{out: s, columns: func() int { return columns }, now: func() time.Time { return s.clock }}
}

func (s *screen) drawings() []string { return strings.Split(s.String(), "\r")[1:] }

func TestDrawings(t *testing.T) {
	s, bar := newScreen(60)
	for done := range 5 {
		bar.Update(float64(done), 4)
		s.clock = s.clock.Add(2 * time.Second)
	}
	for i, want := range map[int]string{
		0: " [>.............]   0% 0/4 | ETA: 0ms | Step: 0ms          ",
		1: " [===>..........]  25% 1/4 | ETA: 6s | Step: 2s            ",
		4: " [==============] 100% 4/4 | Tot: 8s | Step: 2s            \n",
	} {
		if got := s.drawings()[i]; got != want {
			t.Errorf("drawing %d:\n%q, want\n%q", i, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	for _, test := range []struct {
		name            string
		counts          []float64
		drawings, lines int
	}{
		{"quick steps are skipped", []float64{1, 2, 3, 4, 5}, 2, 1},
		{"a second task", []float64{1, 5, 1, 5}, 4, 2},
		{"a task that is given up", []float64{1, 3, 1, 5}, 3, 2},
		{"past the total", []float64{4, 5, 6, 7}, 2, 1},
		{"the total twice", []float64{4, 5, 5}, 2, 1},
		{"unfinished", []float64{2}, 1, 1},
	} {
		s, bar := newScreen(0)
		for _, done := range test.counts {
			bar.Update(done, 5)
		}
		bar.Close()
		if len(s.drawings()) != test.drawings || strings.Count(s.String(), "\n") != test.lines {
			t.Errorf("%s: %q", test.name, s.String())
		}
	}
}

func TestAnyNumbersFitTheLine(t *testing.T) {
	odd := []float64{0, -1, 0.5, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, columns := range []int{1, 20, 80} {
		s, bar := newScreen(columns)
		bar.SetLabel("é\x1b[2J")
		for _, done := range odd {
			for _, total := range odd {
				s.clock = s.clock.Add(time.Second)
				bar.Update(done, total)
			}
		}
		for _, drawing := range s.drawings() {
			if len([]rune(strings.TrimSuffix(drawing, "\n"))) != columns-1 || strings.Contains(drawing, "\x1b") {
				t.Fatalf("%d columns: %q", columns, drawing)
			}
		}
	}
}
