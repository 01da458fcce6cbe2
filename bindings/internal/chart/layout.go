package chart

import (
	"image"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
)

// A surface is what a figure is drawn on. Its y runs upwards. A colour with no
// alpha is that of text.
type surface interface {
	measures() measures
	textWidth(text string) vg.Length

	// write puts a line of text at a height. The point is at its left end, its
	// middle or its right end if align is 0, 0.5 or 1.
	write(at vg.Point, text string, align vg.Length, face face)
	stroke(points []vg.Point, ink color.NRGBA, style Style)
	fill(polygon []vg.Point, ink color.NRGBA, opacity float64)
	// facet is a piece of a mesh, which hides what was drawn before.
	facet(polygon []vg.Point, ink color.NRGBA)
	mark(at vg.Point, ink color.NRGBA, style Style)
	// paint fills an area with the picture that sample gives at a size.
	paint(area vg.Rectangle, sample func(width, height int) image.Image)
	// frame draws the axes around an area, with ticks at those places.
	frame(area vg.Rectangle, xs, ys []vg.Length, grid bool)
	// backdrop clears an area for a legend.
	backdrop(area vg.Rectangle)
}

// measures are the proportions of a surface.
type measures struct {
	size   vg.Point
	margin vg.Length
	line   vg.Length // the height of a line of text
	rim    vg.Point  // the room between a frame and its labels
	cell   vg.Point  // the edges of areas are multiples of this
	grain  vg.Length // the smallest detail that shows
	// tickRoom is the least distance between ticks, in lines of text.
	tickRoom vg.Length
	// coarse says that text cannot run upwards, and that nothing is translucent.
	coarse bool
}

type face uint8

const (
	plain face = iota
	heading
	upwards
)

// A sheet is one drawing of a figure.
type sheet struct {
	*Figure
	surface
	m    measures
	area vg.Rectangle // where the data goes
	x, y scale
}

func (f *Figure) drawOn(on surface) {
	m := on.measures()
	s := &sheet{Figure: f, surface: on, m: m}
	s.area = vg.Rectangle{Min: vg.Point{X: m.margin, Y: m.margin}, Max: m.size.Sub(vg.Point{X: m.margin, Y: m.margin})}
	if f.Title != "" {
		for line := range strings.Lines(f.Title) {
			s.write(vg.Point{X: m.size.X / 2, Y: s.area.Max.Y - m.line/2}, s.fitted(strings.TrimSpace(line), m.size.X*0.85), 0.5, heading)
			if s.area.Max.Y -= m.line; s.area.Max.Y < m.size.Y/2 {
				break
			}
		}
		s.area.Max.Y -= m.margin / 2
	}
	if s.hasLegendAbove() {
		s.drawLegendAbove()
	}
	switch {
	case f.Matrix != nil:
		s.drawMatrix()
	case f.InSpace:
		s.drawSpace()
	default:
		s.drawPlane()
	}
}

// fitted shortens text to a width. It cuts the start, since paths differ at the end.
func (s *sheet) fitted(text string, width vg.Length) string {
	const longest = 400
	if len(text) < longest && s.textWidth(text) <= width {
		return text
	}
	runes := []rune(text)
	runes = runes[max(len(runes)-longest, 0):]
	for len(runes) > 0 && s.textWidth("…"+string(runes)) > width {
		runes = runes[1:]
	}
	return "…" + string(runes)
}

func (s *sheet) widest(ticks []Tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, s.textWidth(t.Label))
	}
	return width
}

// gapsIn returns how many gaps of some size fit in a length.
func gapsIn(length, gap vg.Length) int { return min(max(int(length/gap), 2), 10) }

// drawAxes lays out and draws the axes for some data, and leaves the area within
// them. If whole is set, ticks are whole numbers. It is false if there is no room.
func (s *sheet) drawAxes(x, y Axis, xs, ys extent, whole bool) bool {
	m, least := s.m, 0.0
	if whole {
		least = 1
	}
	if y.Label != "" && !m.coarse {
		s.area.Min.X += m.line + m.margin/2
	} else if y.Label != "" {
		s.area.Max.Y -= m.line
	}
	if x.Label != "" {
		s.area.Min.Y += m.line + m.margin/4
	}
	s.area.Min.Y += m.line + m.rim.Y
	s.area.Max.Y -= m.margin / 2

	yGaps := gapsIn(s.area.Size().Y, m.tickRoom*m.line)
	s.y = y.fit(ys, yGaps)
	labelWidth := min(s.widest(s.y.ticks(yGaps, least)), m.size.X/3)
	s.area.Min.X += labelWidth + m.rim.X

	var xTicks []Tick
	for xGaps := gapsIn(s.area.Size().X, 3*m.line); ; xGaps-- {
		s.x = x.fit(xs, xGaps)
		if xTicks = s.x.ticks(xGaps, least); xGaps == 1 || vg.Length(len(xTicks))*(s.widest(xTicks)+m.line) <= s.area.Size().X {
			break
		}
	}
	s.area.Max.X -= min(s.widest(xTicks)/2, m.size.X/8)
	before := s.area.Size()
	if s.shape(); s.area.Size().X < 2*m.cell.X || s.area.Size().Y < m.cell.Y {
		return false
	}
	if after := s.area.Size(); after.X < before.X-m.line {
		xTicks = s.x.ticks(gapsIn(after.X, s.widest(xTicks)+2*m.line), least)
	}
	yTicks := s.y.ticks(min(yGaps, gapsIn(s.area.Size().Y, m.tickRoom*m.line)), least)

	var across, up []vg.Length
	free := vg.Length(math.Inf(-1))
	for _, t := range xTicks {
		at, half := s.xOf(t.Value), s.textWidth(t.Label)/2
		if across = append(across, at); at-half >= free || s.x.from > s.x.to { // A script's own labels may collide.
			s.write(vg.Point{X: at, Y: s.area.Min.Y - m.rim.Y - m.line/2}, t.Label, 0.5, plain)
			free = at + half + m.line/4
		}
	}
	for _, t := range yTicks {
		up = append(up, s.yOf(t.Value))
		s.write(vg.Point{X: s.area.Min.X - m.rim.X, Y: s.yOf(t.Value)}, s.fitted(t.Label, labelWidth+m.line), 1, plain)
	}
	middle, left := s.area.Min.Add(s.area.Max).Scale(0.5), s.area.Min.X-m.rim.X-labelWidth
	s.write(vg.Point{X: middle.X, Y: s.area.Min.Y - m.rim.Y - 1.5*m.line - m.margin/4}, s.fitted(x.Label, m.size.X), 0.5, plain)
	if !m.coarse {
		s.write(vg.Point{X: left - m.margin/2 - m.line/2, Y: middle.Y}, s.fitted(y.Label, m.size.Y), 0.5, upwards)
	} else {
		s.write(vg.Point{X: left, Y: s.area.Max.Y + m.line/2}, y.Label, 0, plain)
	}
	s.frame(s.area, across, up, s.Grid && !whole)
	return true
}

// shape gives the area the figure's ratio, and edges that suit the surface.
func (s *sheet) shape() {
	size, ratio := s.area.Size(), s.Ratio
	if ratio < 0 {
		ratio = math.Abs((s.y.to - s.y.from) / (s.x.to - s.x.from))
	}
	if ratio > 0 && size.X > 0 && size.Y > 0 {
		ratio := vg.Length(min(max(ratio, 0.05), 20))
		spare := size.Sub(vg.Point{X: min(size.X, size.Y/ratio), Y: min(size.Y, size.X*ratio)}).Scale(0.5)
		s.area.Min, s.area.Max = s.area.Min.Add(spare), s.area.Max.Sub(spare)
	}
	s.area = s.snapped(s.area)
}

func (s *sheet) snapped(r vg.Rectangle) vg.Rectangle {
	snap := func(v, unit vg.Length) vg.Length { return vg.Length(math.Round(float64(v/unit))) * unit }
	return vg.Rectangle{
		Min: vg.Point{X: snap(r.Min.X, s.m.cell.X), Y: snap(r.Min.Y, s.m.cell.Y)},
		Max: vg.Point{X: snap(r.Max.X, s.m.cell.X), Y: snap(r.Max.Y, s.m.cell.Y)},
	}
}

// within returns the place at a fraction of a range, whose ends are in its first and last grains.
func (s *sheet) within(from, to vg.Length, fraction float64) vg.Length {
	return from + s.m.grain/2 + vg.Length(fraction)*(to-from-s.m.grain)
}

func (s *sheet) xOf(v float64) vg.Length { return s.within(s.area.Min.X, s.area.Max.X, s.x.place(v)) }

func (s *sheet) yOf(v float64) vg.Length { return s.within(s.area.Min.Y, s.area.Max.Y, s.y.place(v)) }

func (s *sheet) at(x, y float64) vg.Point { return vg.Point{X: s.xOf(x), Y: s.yOf(y)} }

func isPlace(p vg.Point) bool { return !math.IsNaN(float64(p.X + p.Y)) }

func contains(r vg.Rectangle, p vg.Point) bool {
	return p.X >= r.Min.X && p.X <= r.Max.X && p.Y >= r.Min.Y && p.Y <= r.Max.Y
}

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}
