package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// huge is beyond what is plotted, so that no span or sum overflows.
const huge = 1e300

// extent is the range of some values. It is empty if low is above high.
type extent struct{ low, high float64 }

var nothing = extent{math.Inf(1), math.Inf(-1)}

// shows tells whether an axis has a place for a value.
func (a Axis) shows(v float64) bool { return math.Abs(v) <= huge && (!a.Log || v >= 1/huge) }

func (e *extent) include(a Axis, values ...float64) {
	for _, v := range values {
		if a.shows(v) {
			e.low, e.high = min(e.low, v), max(e.high, v)
		}
	}
}

// A scale is an axis whose ends are known.
type scale struct {
	Axis
	from, to float64 // their logarithms, if the axis has those
}

func (a Axis) along(v float64) float64 {
	if a.Log {
		return math.Log10(v)
	}
	return v
}

// fit gives an axis the ends that it lacks. If it is to have some ticks, they
// move outwards to the next of those.
func (a Axis) fit(data extent, ticks int) scale {
	s := scale{Axis: a, to: 1}
	if data.low <= data.high {
		s.from, s.to = a.along(data.low), a.along(data.high)
	}
	hasFrom, hasTo := a.From != nil && a.shows(*a.From), a.To != nil && a.shows(*a.To)
	if hasFrom {
		s.from = a.along(*a.From)
		s.to = max(s.to, s.from)
	}
	if hasTo {
		s.to = a.along(*a.To)
		if !hasFrom {
			s.from = min(s.from, s.to)
		}
	}
	if size := math.Abs(s.from); math.Abs(s.to-s.from) <= max(1e-12*size, 1/huge) {
		margin := size / 10
		if a.Log || size < 1e-290 {
			margin = 1
		}
		if hasTo || !hasFrom {
			s.from -= margin
		}
		if hasFrom || !hasTo {
			s.to += margin
		}
		return s
	}
	if ticks == 0 || hasFrom && hasTo {
		return s
	}
	from, to := s.from-(s.to-s.from)/25, s.to+(s.to-s.from)/25
	if !a.Log && a.Ticks == nil {
		// Half a step is enough to look tidy, and wastes less of a small picture.
		step := roundStep((s.to-s.from)/float64(ticks)) / 2
		from, to = math.Floor(s.from/step+1e-9)*step, math.Ceil(s.to/step-1e-9)*step
	}
	if !hasFrom {
		s.from = from
	}
	if !hasTo {
		s.to = to
	}
	return s
}

// place returns where a value lies, from 0 to 1 within the ends, or NaN if nowhere.
func (s scale) place(v float64) float64 {
	if !s.shows(v) {
		return math.NaN()
	}
	return min(max((s.along(v)-s.from)/(s.to-s.from), -1e6), 1e6)
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that reaches a step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= step*(1-1e-9) {
			return times * power
		}
	}
	return 10 * power
}

// ticks returns the ticks within the ends, with about so many gaps at most. No step is below least.
func (s scale) ticks(gaps int, least float64) []Tick {
	low, high := min(s.from, s.to), max(s.from, s.to)
	ticks := slices.Clone(s.Ticks)
	switch {
	case ticks != nil:
	case s.Log && high-low >= 1:
		ticks = powerTicks(low, high, gaps)
	case s.Log:
		ticks = evenTicks(math.Pow(10, low), math.Pow(10, high), gaps, least)
	default:
		ticks = evenTicks(low, high, gaps, least)
	}
	return slices.DeleteFunc(ticks, func(t Tick) bool { return !(math.Abs(s.place(t.Value)-0.5) <= 0.5+1e-6) })
}

func evenTicks(low, high float64, gaps int, least float64) (ticks []Tick) {
	step := max(roundStep((high-low)/float64(gaps)), least)
	if !(step > 0) {
		return nil
	}
	largest := max(math.Abs(low), math.Abs(high))
	magnitude, fineness := int(math.Floor(math.Log10(largest))), int(math.Floor(math.Log10(step)+1e-9))
	for i := range gaps + 2 {
		v := (math.Floor(low/step) + float64(i)) * step
		label := strconv.FormatFloat(v+0, 'f', max(-fineness, 0), 64)
		if magnitude >= 6 || magnitude < -4 {
			label = short(strconv.FormatFloat(v+0, 'g', max(magnitude-fineness+1, 1), 64))
		}
		ticks = append(ticks, Tick{v, label})
	}
	return ticks
}

// powerTicks marks powers of ten between two exponents and, if there is room, 2 and 5 times them.
func powerTicks(low, high float64, gaps int) (ticks []Tick) {
	stride, multiples := math.Ceil((high-low)/float64(gaps)), []float64{1}
	if 3*(high-low) <= float64(gaps) || high-low < 2 && gaps > 3 {
		multiples = []float64{1, 2, 5}
	}
	for exponent := math.Floor(low/stride) * stride; exponent <= high; exponent += stride {
		for _, times := range multiples {
			v := times * math.Pow(10, exponent)
			ticks = append(ticks, Tick{v, short(strconv.FormatFloat(v, 'g', 5, 64))})
		}
	}
	return ticks
}

// short writes 1e+06 as 1e6.
func short(number string) string {
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(number)
}
