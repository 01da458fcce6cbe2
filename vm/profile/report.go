package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// How much a report shows.
const (
	functionRows = 15
	lineRows     = 10
	layerRows    = 60
	sourceWidth  = 60
)

// Time returns the time of all the samples.
func (p *Profile) Time() (total time.Duration) {
	for _, sample := range p.Samples {
		total += sample.Time
	}
	return total
}

// String returns tables of the costliest functions, the costliest lines of the
// scripts, and the layers. It holds nothing that a terminal would obey.
func (p *Profile) String() string {
	count := 0
	for _, sample := range p.Samples {
		count += sample.Count
	}
	if count == 0 {
		return fmt.Sprintf("Profile: no samples. One is taken every %v.\n", Period)
	}
	r := &report{Profile: p, total: p.Time()}
	fmt.Fprintf(&r.text, "Profile: %s in %d samples\n", duration(r.total), count)
	r.table("self\t\ttotal\t\t  function", r.functions())
	r.table("self\t\ttotal\t\t  line", r.lines())
	r.table("forward\t\tbackward\t\t  layer", r.layers())
	return r.text.String()
}

type report struct {
	*Profile
	total time.Duration
	text  strings.Builder
}

// row is two times, what they belong to, and a remark.
type row struct {
	times        [2]time.Duration
	name, remark string
}

func (r *report) table(heading string, rows []row) {
	if len(rows) == 0 {
		return
	}
	width := 0
	for _, row := range rows {
		width = max(width, len([]rune(row.name)))
	}
	out := tabwriter.NewWriter(&r.text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(out, "\n%s\n", heading)
	for _, row := range rows {
		for _, took := range row.times {
			if took == 0 {
				fmt.Fprint(out, "-\t\t")
			} else {
				fmt.Fprintf(out, "%s\t%.0f%%\t", duration(took), 100*took.Seconds()/r.total.Seconds())
			}
		}
		fmt.Fprintln(out, strings.TrimRight(inert(fmt.Sprintf("  %-*s  %s", width, row.name, row.remark)), " "))
	}
	_ = out.Flush() // to memory
}

// cost is the time in which something was the innermost, and that in which it was on the stack at all.
type cost[T any] struct {
	of          T
	self, total time.Duration
	sample      int // the last that counted, from 1: a recursive call counts once
}

// costliest sums the samples by what pick makes of a location, passing over those that it refuses.
func costliest[T comparable](samples []Sample, limit int, pick func(*Location) (T, bool)) []*cost[T] {
	var costs []*cost[T]
	index := map[T]*cost[T]{}
	for n, sample := range samples {
		self := sample.Time
		for _, location := range sample.Stack {
			of, ok := pick(location)
			if !ok {
				continue
			}
			if index[of] == nil {
				index[of] = &cost[T]{of: of}
				costs = append(costs, index[of])
			}
			if c := index[of]; c.sample != n+1 {
				c.self, c.total, c.sample, self = c.self+self, c.total+sample.Time, n+1, 0
			}
		}
	}
	slices.SortStableFunc(costs, func(a, b *cost[T]) int { return cmp.Or(cmp.Compare(b.self, a.self), cmp.Compare(b.total, a.total)) })
	return costs[:min(len(costs), limit)]
}

func (r *report) functions() (rows []row) {
	for _, c := range costliest(r.Samples, functionRows, func(l *Location) (*Function, bool) { return l.Function, true }) {
		where := c.of.File
		if c.of.Line > 0 {
			where = fmt.Sprintf("%s:%d", where, c.of.Line)
		}
		rows = append(rows, row{[2]time.Duration{c.self, c.total}, c.of.Name, where})
	}
	return rows
}

// lines charges a built-in to the script's line that called it, which is what its author can change.
func (r *report) lines() (rows []row) {
	type line struct {
		file, source string
		number       int
	}
	for _, c := range costliest(r.Samples, lineRows, func(l *Location) (line, bool) {
		return line{l.Function.File, l.Source, l.Line}, !l.Function.BuiltIn
	}) {
		source := c.of.source
		if letters := []rune(source); len(letters) > sourceWidth {
			source = string(letters[:sourceWidth-3]) + "..."
		}
		rows = append(rows, row{[2]time.Duration{c.self, c.total}, fmt.Sprintf("%s:%d", c.of.file, c.of.number), source})
	}
	return rows
}

// layers draws each model as a tree. A container's time includes its modules'.
func (r *report) layers() (rows []row) {
	var layers []*Layer
	times := map[*Layer][2]time.Duration{}
	for _, sample := range r.Samples {
		for layer := sample.Layer; layer != nil; layer = layer.Parent {
			both, known := times[layer]
			if !known {
				layers = append(layers, layer)
			}
			if sample.Backward {
				both[1] += sample.Time
			} else {
				both[0] += sample.Time
			}
			times[layer] = both
		}
	}
	sum := func(l *Layer) time.Duration { return times[l][0] + times[l][1] }
	slices.SortStableFunc(layers, func(a, b *Layer) int { return cmp.Compare(sum(b), sum(a)) })
	inside := map[*Layer][]*Layer{}
	for _, layer := range layers[:min(len(layers), layerRows)] {
		inside[layer.Parent] = append(inside[layer.Parent], layer)
	}
	var draw func(parent *Layer, margin string)
	draw = func(parent *Layer, margin string) {
		slices.SortStableFunc(inside[parent], func(a, b *Layer) int { return a.Index - b.Index })
		for _, layer := range inside[parent] {
			rows = append(rows, row{times: times[layer], name: margin + layer.label()})
			draw(layer, margin+"  ")
		}
	}
	draw(nil, "")
	if more := len(layers) - len(rows); more > 0 {
		rows = append(rows, row{name: fmt.Sprintf("and %d that took less", more)})
	}
	return rows
}

func duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// inert replaces control characters, bidirectional ones included.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
