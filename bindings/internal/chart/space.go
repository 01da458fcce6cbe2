package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// maxMeshSide is how many lines of a mesh are drawn each way, at most.
const maxMeshSide = 100

// A piece is a point or a facet, at a depth.
type piece struct {
	depth  float64
	points []vg.Point
	ink    color.NRGBA
	style  Style
}

// project returns where a place in the unit cube is seen, and how far away it is.
// The view is gnuplot's: from 30 degrees above, and turned by 30.
func (s *sheet) project(place [3]float64) (at vg.Point, depth float64) {
	const sin, cos, tall = 0.5, 0.8660254037844386, 0.9
	across, depth := cos*place[0]+sin*place[1], cos*place[1]-sin*place[0]
	up := sin*(depth+sin) + tall*place[2]
	return vg.Point{
		X: s.within(s.area.Min.X, s.area.Max.X, across/(cos+sin)),
		Y: s.within(s.area.Min.Y, s.area.Max.Y, up/(sin*(cos+sin)+tall)),
	}, cos*depth - sin*place[2]
}

func (s *sheet) drawSpace() {
	m := s.m
	var scales [3]scale
	var ticks [3][]Tick
	gaps := min(gapsIn(s.area.Size().Y/2, 1.5*m.line), 6)
	for d, axis := range []Axis{s.X, s.Y, s.Z} {
		data := nothing
		for _, series := range s.Series {
			data.include(axis, series.Columns[d]...)
		}
		scales[d] = axis.fit(data, gaps)
		ticks[d] = scales[d].ticks(gaps, 0)
	}
	whole := s.area
	s.area.Min = s.area.Min.Add(vg.Point{X: s.widest(ticks[2]) + m.rim.X + m.line, Y: 1.5 * m.line})
	s.area.Max.X -= s.widest(ticks[1]) + 2*m.line
	if s.area = s.snapped(s.area); s.area.Size().X < 4*m.line || s.area.Size().Y < 2*m.line {
		return
	}
	s.drawCage(scales, ticks)

	var pieces []piece
	for i, series := range s.Series {
		pieces = append(pieces, s.piecesOf(series, s.inkOf(i), scales)...)
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(b.depth, a.depth) })
	for _, p := range pieces {
		if len(p.points) == 1 {
			s.mark(p.points[0], p.ink, p.style)
		} else {
			s.facet(p.points, p.ink)
		}
	}
	s.area = s.snapped(whole)
	s.drawLegend(func(vg.Rectangle) int { return 0 })
}

// drawCage draws the floor and the upright axis, with their labels.
func (s *sheet) drawCage(scales [3]scale, ticks [3][]Tick) {
	line := s.m.line
	at := func(place [3]float64) vg.Point {
		p, _ := s.project(place)
		return p
	}
	s.stroke([]vg.Point{at([3]float64{0, 0, 1}), at([3]float64{}), at([3]float64{1, 0, 0}), at([3]float64{1, 1, 0}),
		at([3]float64{0, 1, 0}), at([3]float64{})}, color.NRGBA{}, Style{LineWidth: 0.5})
	for d, edge := range []struct {
		start   [3]float64
		outward vg.Point
		align   vg.Length
	}{
		{[3]float64{0, 0, 0}, vg.Point{X: -line / 2, Y: -line * 0.8}, 0.75},
		{[3]float64{1, 0, 0}, vg.Point{X: line * 0.8, Y: -line / 3}, 0},
		{[3]float64{0, 0, 0}, vg.Point{X: -line * 0.6}, 1},
	} {
		place := edge.start
		for _, t := range ticks[d] {
			place[d] = scales[d].place(t.Value)
			p := at(place)
			s.stroke([]vg.Point{p, p.Add(edge.outward.Scale(0.3))}, color.NRGBA{}, Style{LineWidth: 0.5})
			s.write(p.Add(edge.outward), t.Label, edge.align, plain)
		}
		if place[d] = 0.5; d < 2 {
			further := vg.Point{X: edge.outward.X + vg.Length(2*d-1)*s.widest(ticks[d]), Y: -line}
			s.write(at(place).Add(edge.outward).Add(further), scales[d].Label, edge.align, plain)
		} else {
			s.write(at([3]float64{0, 0, 1}).Add(vg.Point{Y: line}), scales[d].Label, 0.5, plain)
		}
	}
}

func (s *sheet) piecesOf(series Series, ink color.NRGBA, scales [3]scale) (pieces []piece) {
	add := func(indices ...int) {
		p, height := piece{ink: ink, style: series.Style}, 0.0
		for _, i := range indices {
			var place [3]float64
			for d := range place {
				if place[d] = scales[d].place(series.Columns[d][i]); !(math.Abs(place[d]-0.5) <= 0.5+1e-9) {
					return
				}
			}
			at, depth := s.project(place)
			p.points, p.depth, height = append(p.points, at), p.depth+depth/float64(len(indices)), height+place[2]/4
		}
		if len(indices) > 1 && len(s.Series) == 1 {
			p.ink = shadeOf(0.15+0.75*height, true)
		}
		pieces = append(pieces, p)
	}
	count, width := len(series.Columns[0]), series.MeshWidth
	if width < 2 || count < 2*width {
		for i := range count {
			add(i)
		}
		return pieces
	}
	// Lines closer than a few grains would merge.
	side := min(max(int(s.area.Size().X/s.m.grain/10), 4), maxMeshSide)
	rows := count / width
	down, across := (rows+side-2)/side, (width+side-2)/side
	for top := 0; top < rows-1; top += down {
		for left := 0; left < width-1; left += across {
			bottom, right := min(top+down, rows-1), min(left+across, width-1)
			add(top*width+left, top*width+right, bottom*width+right, bottom*width+left)
		}
	}
	return pieces
}
