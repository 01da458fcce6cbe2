package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// opacities are those of areas, unless a style has its own.
var opacities = map[Kind]float64{Boxes: 0.85, Filled: 0.35}

// A stretch is a series with what its kind derives from its columns.
type stretch struct {
	Series
	xs, ys      []float64
	lows, highs []float64 // the other end of each bar, area or arrow, or both ends
	lefts       []float64 // the sides of boxes, or the ends of arrows
	rights      []float64
}

func (s Series) stretch() stretch {
	t := stretch{Series: s, xs: s.Columns[0], ys: s.Columns[1]}
	sum := func(a []float64, sign float64, b []float64) []float64 {
		sums := make([]float64, len(a))
		for i := range sums {
			sums[i] = a[i] + sign*b[i]
		}
		return sums
	}
	switch extra := s.Columns[2:]; s.Style.Kind {
	case Spline:
		t.xs, t.ys = spline(t.xs, t.ys, s.Style.Smoothing)
	case Vectors:
		t.rights, t.highs = sum(t.xs, 1, extra[0]), sum(t.ys, 1, extra[1])
	case ErrorBars, ErrorLines:
		if len(extra) == 1 {
			t.lows, t.highs = sum(t.ys, -1, extra[0]), sum(t.ys, 1, extra[0])
		} else {
			t.lows, t.highs = extra[0], extra[1]
		}
	case Filled, Impulses:
		if t.lows = make([]float64, len(t.xs)); s.Style.Kind == Filled && len(extra) > 0 {
			t.lows = extra[0]
		}
	case Boxes:
		// A box reaches half way to its nearer neighbour.
		halves := make([]float64, len(t.xs))
		for i, x := range t.xs {
			halves[i] = math.Inf(1)
			for _, other := range t.xs[max(i-1, 0):min(i+2, len(t.xs))] {
				if half := math.Abs(other-x) / 2; half > 0 && half < halves[i] {
					halves[i] = half
				}
			}
			if math.IsInf(halves[i], 1) {
				halves[i] = 0.5
			}
		}
		t.lows, t.lefts, t.rights = make([]float64, len(t.xs)), sum(t.xs, -1, halves), sum(t.xs, 1, halves)
	}
	return t
}

func (s *sheet) drawPlane() {
	xs, ys := nothing, nothing
	stretches := make([]stretch, len(s.Series))
	for i, series := range s.Series {
		t := series.stretch()
		stretches[i] = t
		for _, column := range [][]float64{t.xs, t.lefts, t.rights} {
			xs.include(s.X, column...)
		}
		// Only what is in view decides the height.
		for j, x := range t.xs {
			if s.X.From != nil && s.X.To != nil && (x-*s.X.From)*(x-*s.X.To) > 0 ||
				s.X.To == nil && s.X.From != nil && x < *s.X.From || s.X.From == nil && s.X.To != nil && x > *s.X.To {
				continue
			}
			for _, column := range [...][]float64{t.ys, t.lows, t.highs} {
				if column != nil {
					ys.include(s.Y, column[j])
				}
			}
		}
	}
	if !s.drawAxes(s.X, s.Y, xs, ys, false) {
		return
	}
	for _, areas := range []bool{true, false} { // Areas go behind the rest.
		for i, t := range stretches {
			if (t.Style.Kind == Filled) == areas {
				s.drawStretch(t, s.inkOf(i))
			}
		}
	}
	s.drawLegend(func(box vg.Rectangle) (hidden int) {
		for _, t := range stretches {
			// Lines and bars are sampled between their points too.
			const samples = 400
			for k := 0; k <= samples && len(t.xs) > 0; k++ {
				whole, part := math.Modf(float64(k*(len(t.xs)-1)) / samples)
				i := int(whole)
				p, next := s.at(t.xs[i], t.ys[i]), min(i+1, len(t.xs)-1)
				if t.Style.Kind == Boxes {
					i = k * (len(t.xs) - 1 + k%2) / (samples + 1)
					p = s.at(t.lefts[i]+float64(k%5)/4*(t.rights[i]-t.lefts[i]), t.ys[i])
				} else if t.Style.Kind != Points && t.Style.Kind != Dots {
					p = p.Add(s.at(t.xs[next], t.ys[next]).Sub(p).Scale(vg.Length(part)))
				}
				if t.lows != nil && k%2 == 1 {
					p.Y += (s.floorOf(t.lows[i]) - p.Y) * vg.Length(k%8) / 7
				}
				if contains(box, p) {
					hidden++
				}
			}
		}
		return hidden
	})
}

// floorOf is yOf, but gives the foot of a logarithmic axis for what is below it.
func (s *sheet) floorOf(v float64) vg.Length {
	if s.y.Log && v <= 0 {
		return s.area.Min.Y
	}
	return s.yOf(v)
}

// marksLine tells whether a line has its points marked, which it does not if they would hide it.
func (s *sheet) marksLine(series Series) bool {
	return series.Style.Kind == LinesAndPoints && vg.Length(len(series.Columns[0]))*max(s.m.line/2, 8*s.m.grain) < s.area.Size().X
}

func (s *sheet) drawStretch(t stretch, ink color.NRGBA) {
	points := make([]vg.Point, len(t.xs))
	for i := range points {
		points[i] = s.at(t.xs[i], t.ys[i])
	}
	style := t.Style
	switch style.Kind {
	case LinesAndPoints, Lines, Spline, ErrorLines:
		s.line(points, ink, style)
	case Steps:
		var stairs []vg.Point
		for i, p := range points {
			stairs = append(stairs, vg.Point{X: p.X, Y: points[max(i-1, 0)].Y}, p)
		}
		s.line(stairs, ink, style)
	case Filled:
		s.band(t, points, ink)
	}
	seen := map[[4]int32]bool{}
	isNew := func(a, b vg.Point) bool { // A million points fall on far fewer grains.
		key := [4]int32{int32(a.X / s.m.grain), int32(a.Y / s.m.grain), int32(b.X / s.m.grain), int32(b.Y / s.m.grain)}
		was := seen[key]
		seen[key] = true
		return !was
	}
	marked := s.marksLine(t.Series) || slices.Contains([]Kind{Points, Dots, ErrorBars, ErrorLines}, style.Kind)
	for i, p := range points {
		switch style.Kind {
		case Impulses:
			if foot := (vg.Point{X: p.X, Y: s.floorOf(0)}); isNew(foot, p) {
				s.line([]vg.Point{foot, p}, ink, style)
			}
		case Boxes:
			box := vg.Rectangle{Min: vg.Point{X: s.xOf(t.lefts[i]), Y: s.floorOf(0)}, Max: vg.Point{X: s.xOf(t.rights[i]), Y: p.Y}}
			if gap := box.Size().X / 12; gap >= s.m.grain/2 {
				box.Min.X, box.Max.X = box.Min.X+gap, box.Max.X-gap
			}
			if isPlace(box.Size()) && t.ys[i] != 0 && isNew(box.Min, box.Max) {
				s.shade(corners(box), ink, cmp.Or(style.Opacity, opacities[Boxes]))
			}
		case Vectors:
			tip := s.at(t.rights[i], t.highs[i])
			back := p.Sub(tip)
			back = back.Scale(min(0.3, s.m.line/2/vg.Length(math.Hypot(float64(back.X), float64(back.Y)))))
			side := vg.Point{X: back.Y, Y: -back.X}.Scale(0.45)
			s.line([]vg.Point{p, tip}, ink, style)
			s.line([]vg.Point{tip.Add(back).Add(side), tip, tip.Add(back).Sub(side)}, ink, style)
		case ErrorBars, ErrorLines:
			low, high, half := s.floorOf(t.lows[i]), s.yOf(t.highs[i]), s.m.line/5
			thin := Style{LineWidth: 0.7 * cmp.Or(style.LineWidth, 1)}
			s.line([]vg.Point{{X: p.X, Y: low}, {X: p.X, Y: high}}, ink, thin)
			s.line([]vg.Point{{X: p.X - half, Y: low}, {X: p.X + half, Y: low}}, ink, thin)
			s.line([]vg.Point{{X: p.X - half, Y: high}, {X: p.X + half, Y: high}}, ink, thin)
		}
		// A point between two gaps has no line to show it.
		alone := style.Kind <= Lines && (i == 0 || !isPlace(points[i-1])) && (i+1 == len(points) || !isPlace(points[i+1]))
		if (marked || alone) && contains(s.area, p) && isNew(p, p) {
			s.mark(p, ink, style)
		}
	}
}

// runs calls f with the bounds of each run of n items that has no gap.
func runs(n int, isWhole func(i int) bool, f func(from, to int)) {
	for from, to := 0, 0; from < n; from = to + 1 {
		for to = from; to < n && isWhole(to); {
			to++
		}
		if to-from > 1 {
			f(from, to)
		}
	}
}

// line strokes what is in view of a line.
func (s *sheet) line(points []vg.Point, ink color.NRGBA, style Style) {
	view := draw.Canvas{Rectangle: s.area}
	runs(len(points), func(i int) bool { return isPlace(points[i]) }, func(from, to int) {
		for _, piece := range view.ClipLinesXY(thinned(points[from:to], s.m.grain)) {
			s.stroke(piece, ink, style)
		}
	})
}

// shade fills what is in view of a polygon.
func (s *sheet) shade(polygon []vg.Point, ink color.NRGBA, opacity float64) {
	view := draw.Canvas{Rectangle: s.area}
	if polygon = view.ClipPolygonXY(polygon); len(polygon) > 2 {
		s.fill(polygon, ink, opacity)
	}
}

func (s *sheet) band(t stretch, upper []vg.Point, ink color.NRGBA) {
	lower := make([]vg.Point, len(upper))
	for i, p := range upper {
		lower[i] = vg.Point{X: p.X, Y: s.floorOf(t.lows[i])}
	}
	runs(len(upper), func(i int) bool { return isPlace(upper[i]) && isPlace(lower[i]) }, func(from, to int) {
		back := thinned(lower[from:to], s.m.grain)
		slices.Reverse(back)
		s.shade(append(thinned(upper[from:to], s.m.grain), back...), ink, cmp.Or(t.Style.Opacity, opacities[Filled]))
	})
}

// thinned returns a line that looks the same with fewer points: of each run
// within one grain's width, only the first, the extremes and the last.
func thinned(points []vg.Point, grain vg.Length) (kept []vg.Point) {
	for len(points) > 0 {
		column, n, lowest, highest := math.Floor(float64(points[0].X/grain)), 1, 0, 0
		for ; n < len(points) && math.Floor(float64(points[n].X/grain)) == column; n++ {
			if points[n].Y < points[lowest].Y {
				lowest = n
			} else if points[n].Y > points[highest].Y {
				highest = n
			}
		}
		for _, i := range slices.Compact([]int{0, min(lowest, highest), max(lowest, highest), n - 1}) {
			kept = append(kept, points[i])
		}
		points = points[n:]
	}
	return kept
}
