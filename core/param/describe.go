package param

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

// String returns a summary, and a table with a row for each layer. It is safe
// to show on a terminal.
func (n *Net) String() string {
	rows := [][]string{{"#", "type", "name", "inputs", "outputs", "weights", "params"}}
	total := int64(0)
	for i, l := range n.Layers {
		count := l.weightCount()
		total += count
		weights := ""
		if count > 0 {
			weights = strconv.FormatInt(count, 10)
		}
		if len(l.Weights) > 0 && l.Weights[0].Encoding > FP32 {
			weights += " " + l.Weights[0].Encoding.String()
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), shown(l.typeName), shown(l.Name),
			listSome(l.Inputs, 3), listSome(l.Outputs, 3), weights, l.describeParams()})
	}
	var b strings.Builder
	fmt.Fprintf(&b, "ncnn model: %s, %s, %s\ninputs:  %s\noutputs: %s",
		counted(len(n.Layers), "layer"), counted(len(n.Blobs()), "blob"), counted(total, "weight"), listSome(n.Inputs(), 32), listSome(n.Outputs(), 32))
	writeTable(&b, rows)
	return b.String()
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

// Dot returns the graph in the language of Graphviz: a box for each layer, an
// arrow for each blob, and an oval for each output or input that has no writer.
func (n *Net) Dot() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	label := func(s string) string { return escape(shown(s)) }
	var b strings.Builder
	b.WriteString("digraph model {\n  node [shape=box];\n")
	w := newWiring(n.Layers)
	for i, l := range n.Layers {
		fmt.Fprintf(&b, "  layer%d [label=\"%s\\n%s\", tooltip=\"%s\"];\n", i, label(l.Name), label(l.typeName), escape(l.describeParams()))
	}
	for i, l := range n.Layers {
		for j, blob := range l.Inputs {
			if writer := w.writer(blob); writer != nil {
				fmt.Fprintf(&b, "  layer%d -> layer%d [label=\"%s\"];\n", w.place[writer], i, label(blob))
			} else {
				fmt.Fprintf(&b, "  in%d_%d [shape=oval, color=red, label=\"%s\"];\n  in%[1]d_%[2]d -> layer%[1]d;\n", i, j, label(blob))
			}
		}
		for j, blob := range l.Outputs {
			if len(w.readers[blob]) == 0 {
				fmt.Fprintf(&b, "  out%d_%d [shape=oval, label=\"%s\"];\n  layer%[1]d -> out%[1]d_%[2]d;\n", i, j, label(blob))
			}
		}
	}
	return b.String() + "}\n"
}
