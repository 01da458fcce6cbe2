package chart

import (
	"slices"
	"strconv"
	"strings"
)

// Output is where a figure goes, as gnuplot's commands set it.
type Output struct {
	// Path is a file's, or "" for the screen.
	Path string
	// Format is one of the [Formats], or "" to go by the path.
	Format string
}

// Obey carries out gnuplot's commands that set and unset the title, labels,
// ranges, log scales, ticks, grid, key, size, terminal and output. It returns
// the commands that it does not know, which change nothing.
func (f *Figure) Obey(commands string, output *Output) (ignored []string) {
	for rest := wordsOf(commands); len(rest) > 0; {
		end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "\n" })
		if end < 0 {
			end = len(rest)
		}
		w, changed, newOutput := rest[:end], *f, *output
		if on := w.take("se$t"); (on || w.take("uns$et")) && changed.set(&w, on, &newOutput) {
			*f, *output = changed, newOutput
		} else if w := rest[:end]; end > 0 && !w.take("rep$lot", "ref$resh", "raise") {
			ignored = append(ignored, strings.Join(w, " "))
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return ignored
}

// set reads one setting. It passes over the fonts and offsets that may follow.
func (f *Figure) set(w *words, on bool, output *Output) bool {
	axes := map[string]*Axis{"x": &f.X, "y": &f.Y, "z": &f.Z, "cb": &f.Z}
	for name, axis := range axes {
		switch {
		case w.take(name + "l$abel"):
			axis.Label, _ = w.quoted()
			return true
		case w.take(name + "r$ange"):
			return axis.readRange(w)
		case w.take(name + "ti$cs"):
			return axis.readTicks(w, on)
		}
	}
	switch {
	case w.take("tit$le"):
		f.Title, _ = w.quoted()
	case w.take("g$rid"):
		f.Grid = on
	case w.take("log$scale"):
		for name, axis := range axes {
			if len(*w) == 0 || strings.Contains((*w)[0], name) {
				axis.Log = on
			}
		}
	case on && w.take("au$toscale"):
		for name, axis := range axes {
			if len(*w) == 0 || strings.Contains((*w)[0], name) {
				axis.From, axis.To = nil, nil
			}
		}
	case w.take("k$ey"):
		f.Legend.read(w, on)
	case w.take("si$ze"):
		if f.Ratio = 0; w.take("sq$uare") {
			f.Ratio = 1
		} else if w.take("ra$tio") {
			return w.between(-1, 20, &f.Ratio)
		}
	case w.take("o$utput"):
		output.Path, _ = w.quoted()
	case on && w.take("t$erminal") && len(*w) > 0:
		f.readTerminal(w, output)
	default:
		return false
	}
	return true
}

// readRange reads [from:to], in which a star or nothing follows the data.
func (a *Axis) readRange(w *words) bool {
	end := func(closer string) (*float64, bool) {
		if v, ok := w.number(); ok {
			return &v, w.take(closer)
		}
		w.take("*")
		return nil, w.take(closer)
	}
	opened := w.take("[")
	from, divided := end(":")
	to, closed := end("]")
	if a.From, a.To = from, to; w.take("rev$erse") && from != nil && to != nil && *from < *to {
		a.From, a.To = to, from
	}
	return opened && divided && closed
}

// readTicks reads a list such as ("low" 1, "high" 2, 3).
func (a *Axis) readTicks(w *words, on bool) bool {
	if a.Ticks = nil; !on {
		a.Ticks = []Tick{}
	}
	start := slices.Index(*w, "(")
	if start < 0 {
		return len(*w) == 0 || w.take("auto$freq")
	}
	*w = (*w)[start+1:]
	for more := true; more; more = w.take(",") {
		label, labelled := w.quoted()
		v, ok := w.number()
		if !ok {
			return false
		} else if !labelled {
			label = strconv.FormatFloat(v, 'g', -1, 64)
		}
		a.Ticks = append(a.Ticks, Tick{v, label})
	}
	return w.take(")")
}

func (l *Legend) read(w *words, on bool) {
	l.Hidden = !on || slices.Contains(*w, "off")
	has := func(word string) bool { return slices.Contains(*w, word) }
	if !slices.ContainsFunc([]string{"left", "right", "top", "bottom", "center", "middle"}, has) {
		return
	}
	l.Placed, l.Across, l.Up = true, 1, 1
	if has("left") {
		l.Across = 0
	} else if has("center") && !has("right") {
		l.Across = 0.5
	}
	if has("bottom") {
		l.Up = 0
	} else if has("middle") || has("center") && !has("top") {
		l.Up = 0.5
	}
}

func (f *Figure) readTerminal(w *words, output *Output) {
	output.Format = strings.Replace(strings.TrimSuffix((*w)[0], "cairo"), "postscript", "eps", 1)
	if !slices.Contains(Formats, output.Format) {
		output.Format = ""
	}
	if at := slices.Index(*w, "size"); at >= 0 {
		size := (*w)[at+1:]
		var width, height float64
		if size.between(0, MaxSide, &width) && size.take(",") && size.between(0, MaxSide, &height) {
			if max(width, height) < 32 { // gnuplot measures PDF and EPS in inches.
				width, height = width*fileDPI, height*fileDPI
			}
			f.Width, f.Height = int(width), int(height)
		}
	}
}
