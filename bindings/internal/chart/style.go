package chart

import (
	"encoding/hex"
	"fmt"
	"image/color"
	"strings"
)

// shorthands are Torch7's names for kinds.
var shorthands = map[string]Kind{
	"": LinesAndPoints, "+-": LinesAndPoints, "-": Lines, "+": Points, ".": Dots, "|": Boxes, "~": Spline, "v": Vectors, "V": Vectors,
}

// kindNames are gnuplot's.
var kindNames = [...][]string{
	LinesAndPoints: {"linesp$oints", "lp"}, Lines: {"l$ines"}, Points: {"p$oints"}, Dots: {"d$ots"},
	Boxes: {"boxes", "hist$ograms"}, Impulses: {"i$mpulses"}, Steps: {"st$eps"}, Spline: {"cs$plines"},
	Vectors: {"vec$tors"}, Filled: {"filledc$urves"}, ErrorBars: {"yerr$orbars", "err$orbars"},
	ErrorLines: {"yerrorl$ines", "errorl$ines"},
}

// NewSeries makes a series of at least two columns of one length. The style is
// one of Torch7's, such as "+-", or gnuplot's, such as "with lines lw 2 lc rgb 'red'".
// It also returns the words of the style that it has no use for.
func NewSeries(name, style string, columns [][]float64) (s Series, ignored []string, err error) {
	s = Series{Name: name, Columns: columns}
	kind, isShort := shorthands[style]
	if s.Style.Kind = kind; !isShort {
		for w := wordsOf(strings.Replace(style, "~", " acsplines ", 1)); len(w) > 0; {
			if rest := w; s.readOption(&rest, columns) {
				w = rest
			} else {
				ignored, w = append(ignored, w[0]), w[1:]
			}
		}
	}
	if need := map[Kind]int{Vectors: 4, ErrorBars: 3, ErrorLines: 3}[s.Style.Kind]; len(s.Columns) < max(need, 2) {
		return s, nil, fmt.Errorf("the style %q takes %d columns, and there are %d", style, max(need, 2), len(s.Columns))
	}
	return s, ignored, nil
}

func (s *Series) readOption(w *words, columns [][]float64) (ok bool) {
	style, n := &s.Style, 0.0
	for kind, names := range kindNames {
		if w.take(names...) {
			if style.Kind != Spline { // as in "smooth csplines with lines"
				style.Kind = Kind(kind)
			}
			return true
		}
	}
	switch {
	case w.take("w$ith", "s$mooth", "fill", "fs", "trans$parent", "nobo$rder", "lc", "linec$olor"):
		if w.between(1, 1e6, &n) {
			style.Color = inks[int(n-1)%len(inks)]
		}
	case w.take("acs$plines"):
		weight := 1.0
		w.between(1/huge, huge, &weight)
		style.Kind, style.Smoothing = Spline, 1/weight
	case w.take("solid"):
		style.Opacity = 1
		w.between(0, 1, &style.Opacity)
	case w.take("lw", "linew$idth"):
		return w.between(0, 50, &style.LineWidth)
	case w.take("ps", "points$ize"):
		return w.between(0, 50, &style.PointSize)
	case w.take("ls", "lines$tyle", "lt", "linet$ype"):
		if w.between(1, 1e6, &n) {
			style.Color = inks[int(n-1)%len(inks)]
		}
	case w.take("dt", "dasht$ype") && w.between(1, 1e6, &n):
		style.Dash = int(n - 1)
	case w.take("pt", "pointt$ype") && w.between(0, 1e6, &n):
		// gnuplot's hollow and solid shapes come in pairs from 4 on.
		style.Marker = []int{0, 3, 1, 0, 2, 4, 3, 0}[int(n)/2%8]
	case w.take("rgb$color"):
		name, _ := w.quoted()
		style.Color, ok = colorNamed(name)
		return ok
	case w.take("t$itle"):
		s.Name, ok = w.quoted()
		return ok
	case w.take("not$itle"):
		s.Name = ""
	case w.take("u$sing"):
		var chosen [][]float64
		for more := true; more && w.between(1, float64(len(columns)), &n); more = w.take(":") {
			chosen = append(chosen, columns[int(n)-1])
		}
		if len(chosen) > 1 {
			s.Columns = chosen
		}
		return len(chosen) > 1
	default:
		return false
	}
	return true
}

// colorNames are the commonest of gnuplot's.
const colorNames = ` black 000000 white ffffff gray bebebe grey c0c0c0 red ff0000 green 00ff00 blue 0000ff cyan 00ffff` +
	` magenta ff00ff yellow ffff00 orange ffa500 purple c080ff violet ee82ee brown a52a2a pink ffc0c0 gold ffd700 navy 000080` +
	` dark-red 8b0000 dark-green 006400 dark-blue 00008b forest-green 228b22`

func colorNamed(name string) (color.NRGBA, bool) {
	if _, rest, ok := strings.Cut(colorNames, " "+name+" "); ok {
		name, _, _ = strings.Cut(rest, " ")
	}
	rgb, err := hex.DecodeString(strings.TrimPrefix(name, "#"))
	if err != nil || len(rgb) != 3 {
		return color.NRGBA{}, false
	}
	return color.NRGBA{rgb[0], rgb[1], rgb[2], 0xff}, true
}
