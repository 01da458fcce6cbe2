package chart

import (
	"cmp"
	"math"

	"gonum.org/v1/plot/vg"
)

// drawLegend names the series that have names. crowd says how much data an area would hide.
func (s *sheet) drawLegend(crowd func(vg.Rectangle) int) {
	m, room := s.m, s.area.Size()
	indent := entryIndent * m.line
	var named []int
	var names []string
	var width vg.Length
	for i, series := range s.Series {
		if series.Name != "" && vg.Length(len(named)+1)*m.line <= room.Y-2*m.margin {
			named, names = append(named, i), append(names, s.fitted(series.Name, room.X*0.7-indent))
			width = max(width, s.textWidth(names[len(names)-1]))
		}
	}
	if s.Legend.Hidden || s.hasLegendAbove() || len(named) == 0 {
		return
	}
	padding := m.margin / 2
	size := vg.Point{X: indent + width + 2*padding, Y: vg.Length(len(named))*m.line + padding}
	placed := func(across, up float64) vg.Rectangle {
		corner := s.area.Min.Add(vg.Point{
			X: m.margin + vg.Length(across)*(room.X-size.X-2*m.margin), Y: m.margin + vg.Length(up)*(room.Y-size.Y-2*m.margin),
		})
		corner = s.snapped(vg.Rectangle{Min: corner}).Min
		return vg.Rectangle{Min: corner, Max: corner.Add(size)}
	}
	box := placed(s.Legend.Across, s.Legend.Up)
	if fewest := math.MaxInt; !s.Legend.Placed {
		for _, place := range [][2]float64{{1, 1}, {0, 1}, {1, 0}, {0, 0}, {1, 0.5}, {0.5, 1}, {0.5, 0}} {
			if hidden := crowd(placed(place[0], place[1])); hidden < fewest {
				box, fewest = placed(place[0], place[1]), hidden
			}
		}
	}
	s.backdrop(box)
	for row, i := range named {
		s.drawEntry(vg.Point{X: box.Min.X + padding, Y: box.Max.Y - padding/2 - (vg.Length(row)+0.5)*m.line}, i, names[row])
	}
}

// An entry starts with a sample of its series, and its name is at an indent. Both are in lines of text.
const entrySample, entryIndent = 1.5, 2

// hasLegendAbove tells whether the legend goes above the data. In characters it
// does unless it was placed, since nothing would show through it.
func (s *sheet) hasLegendAbove() bool { return s.m.coarse && !s.Legend.Placed }

// drawLegendAbove names the series in up to three lines at the top of the area, and leaves the rest.
func (s *sheet) drawLegendAbove() {
	line, left := s.m.line, s.area.Min.X+3*s.m.line
	x, lines := s.area.Max.X, 0
	for i, series := range s.Series {
		if series.Name == "" || s.Legend.Hidden {
			continue
		}
		name := s.fitted(series.Name, s.area.Max.X-left-entryIndent*line)
		width := entryIndent*line + s.textWidth(name)
		if x+width > s.area.Max.X {
			if x, lines = left, lines+1; lines > 3 {
				return
			}
			s.area.Max.Y -= line
		}
		s.drawEntry(vg.Point{X: x, Y: s.area.Max.Y + line/2}, i, name)
		x += width + 1.5*line
	}
}

func (s *sheet) drawEntry(left vg.Point, i int, name string) {
	line, ink, style := s.m.line, s.inkOf(i), s.Series[i].Style
	right := left.Add(vg.Point{X: entrySample*line - s.m.grain})
	switch style.Kind {
	case Boxes, Filled:
		swatch := vg.Rectangle{Min: left.Sub(vg.Point{Y: line / 4}), Max: right.Add(vg.Point{Y: line / 4})}
		s.fill(corners(swatch), ink, cmp.Or(style.Opacity, opacities[style.Kind]))
	case Dots:
		style.Kind = Points // A dot alone is too small to have a colour.
	case Points, ErrorBars:
	default:
		s.stroke([]vg.Point{left, right}, ink, style)
	}
	if style.Kind == Points || style.Kind == ErrorBars || style.Kind == ErrorLines || s.marksLine(s.Series[i]) {
		s.mark(left.Add(right).Scale(0.5), ink, style)
	}
	s.write(left.Add(vg.Point{X: entryIndent * line}), name, 0, plain)
}
