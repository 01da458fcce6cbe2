package param

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

// String returns a summary, and a table with a row for each layer. It is safe
// to show on a terminal.
func (n *Net) String() string {
	m := n.measures()
	rows := [][]string{{"#", "type", "name", "inputs", "outputs", "shape", "weights", "mul-adds", "params"}}
	for i, l := range n.Layers {
		weights := figure(m.Weights[i])
		if len(l.Weights) > 0 && l.Weights[0].Encoding > FP32 {
			weights += " " + l.Weights[0].Encoding.String()
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), shown(l.typeName), shown(l.Name),
			listSome(l.Inputs, 3), listSome(l.Outputs, 3), m.shapesOf(l), weights, figure(m.MultiplyAdds[i]), l.describeParams()})
	}
	var b strings.Builder
	fmt.Fprintf(&b, "ncnn model: %s, %s, %s\ninputs:  %s\noutputs: %s", counted(len(n.Layers), "layer"), counted(len(n.Blobs()), "blob"),
		m.totals(), listSome(m.withShapes(n.Inputs()), 32), listSome(m.withShapes(n.Outputs()), 32))
	writeTable(&b, rows)
	return b.String()
}

func (n *Net) measures() *Measures {
	m, _ := n.Measure(nil, nil) // With no inputs and no limits it cannot fail.
	return m
}

// figure leaves out a count of 0.
func figure(count int64) string {
	switch count {
	case 0:
		return ""
	case Open:
		return "?"
	}
	return strconv.FormatInt(count, 10)
}

// totals counts the weights and, if the graph determines them, the multiply-adds.
func (m *Measures) totals() string {
	var weights, multiplyAdds int64
	for i := range m.Weights {
		weights, multiplyAdds = min(weights+m.Weights[i], 1<<62), min(multiplyAdds+m.MultiplyAdds[i], 1<<62)
	}
	if slices.Contains(m.MultiplyAdds, Open) {
		return counted(weights, "weight")
	}
	return counted(weights, "weight") + ", " + counted(multiplyAdds, "multiply-add")
}

// shapesOf lists the different shapes of a layer's outputs.
func (m *Measures) shapesOf(l *Layer) string {
	shapes := make([]string, len(l.Outputs))
	for i, blob := range l.Outputs {
		shapes[i] = m.Shapes[blob].String()
	}
	return listSome(distinct(shapes), 3)
}

// withShapes adds to the name of each blob what is known of its shape.
func (m *Measures) withShapes(blobs []string) []string {
	blobs = slices.Clone(blobs)
	for i, blob := range blobs {
		if shape := m.Shapes[blob]; shape != nil {
			blobs[i] = fmt.Sprintf("%s (%s)", blob, shape)
		}
	}
	return blobs
}

// writeTable starts a line for each row. A very long cell pushes the rest of its
// row along, and does not widen the column.
func writeTable(b *strings.Builder, rows [][]string) {
	const widest = 32
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			if width := utf8.RuneCountInString(cell); width <= widest {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, row := range rows {
		line := fmt.Sprintf("%*s", widths[0], row[0])
		for i, cell := range row[1:] {
			line += fmt.Sprintf("  %-*s", widths[i+1], cell)
		}
		b.WriteString("\n" + strings.TrimRight(line, " "))
	}
}

func listSome(names []string, most int) string {
	var texts []string
	for i, name := range names {
		if i == most-1 && len(names) > most {
			return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(names)-i)
		}
		texts = append(texts, shown(name))
	}
	return strings.Join(texts, ", ")
}

func (l *Layer) weightCount() (count int64) {
	for _, slot := range l.Slots() {
		count += max(slot.Count, 0)
	}
	return count
}

// describeParams lists the parameters by name, but for the shape hints.
func (l *Layer) describeParams() string {
	const mostElements = 8
	var texts []string
	for id, v := range l.params.All() {
		if id == catalog.ShapeHints {
			continue
		}
		var text string
		switch {
		case v.kind == KindString:
			text = strconv.Quote(v.data)
		case v.Len() > mostElements:
			text = fmt.Sprintf("{%d %s}", v.Len(), v.kind)
		case v.kind.IsArray():
			text = "{" + v.String() + "}"
		case v.nonFinite():
			text = fmt.Sprint(v.Number())
		default:
			text = v.String()
		}
		texts = append(texts, cmp.Or(l.class.Field(id).Name, strconv.Itoa(id))+"="+text)
	}
	return strings.Join(texts, " ")
}

// Dot returns the graph in the language of Graphviz: a box for each layer, with
// its counts, an arrow for each blob, with its shape, and an oval for each
// output or input that has no writer.
func (n *Net) Dot() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	label := func(s string) string { return escape(shown(s)) }
	var b strings.Builder
	b.WriteString("digraph model {\n  node [shape=box];\n")
	w, m := newWiring(n.Layers), n.measures()
	shaped := func(blob string) string {
		if shape := m.Shapes[blob]; shape != nil {
			return label(blob) + `\n` + shape.String()
		}
		return label(blob)
	}
	for i, l := range n.Layers {
		text := label(l.Name) + `\n` + label(l.typeName)
		if m.Weights[i] > 0 {
			text += `\n` + counted(m.Weights[i], "weight")
		}
		if m.MultiplyAdds[i] > 0 {
			text += `\n` + counted(m.MultiplyAdds[i], "multiply-add")
		}
		fmt.Fprintf(&b, "  layer%d [label=\"%s\", tooltip=\"%s\"];\n", i, text, escape(l.describeParams()))
	}
	for i, l := range n.Layers {
		for j, blob := range l.Inputs {
			if writer := w.writer(blob); writer != nil {
				fmt.Fprintf(&b, "  layer%d -> layer%d [label=\"%s\"];\n", w.place[writer], i, shaped(blob))
			} else {
				fmt.Fprintf(&b, "  in%d_%d [shape=oval, color=red, label=\"%s\"];\n  in%[1]d_%[2]d -> layer%[1]d;\n", i, j, label(blob))
			}
		}
		for j, blob := range l.Outputs {
			if len(w.readers[blob]) == 0 {
				fmt.Fprintf(&b, "  out%d_%d [shape=oval, label=\"%s\"];\n  layer%[1]d -> out%[1]d_%[2]d;\n", i, j, shaped(blob))
			}
		}
	}
	return b.String() + "}\n"
}
