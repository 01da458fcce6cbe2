package param

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestCorpusGraphs(t *testing.T) {
	for _, row := range corpusTable(t, "expected.tsv") {
		t.Run(row[0], func(t *testing.T) {
			n := must(ParseGraph(nil, corpusFile(t, row[0])))
			wantEqual(t, graphFigures(n), strings.Join(row[1:7], " "))
			rewritten := must(ParseGraph(nil, textOf(n)))
			wantEqual(t, shortOf(rewritten), shortOf(n))
			if problems := report(rewritten); row[0] != "custom_layer.param" {
				wantEqual(t, problems, "")
			}
			if row[7] == "ncnn" && !bytes.Equal(binaryOf(n), corpusFile(t, row[0]+".bin")) {
				t.Error("the binary graph differs from ncnn2mem's")
			}
			back := must(ParseGraph(nil, textOf(must(ParseGraph(nil, binaryOf(n))))))
			wantEqual(t, graphFigures(back), graphFigures(n))
			for i, l := range n.Layers {
				wantEqual(t, back.Layers[i].params.String(), l.params.String())
			}
			if !bytes.Equal(binaryOf(back), binaryOf(n)) {
				t.Error("a trip through text changed the binary graph")
			}
		})
	}
}

func graphFigures(n *Net) string {
	entries, texts, sums := 0, 0, map[Kind]float64{}
	for _, l := range n.Layers {
		for _, v := range l.params.All() {
			entries++
			if v.kind == KindString {
				texts++
			}
			v.contains(func(number Value) bool {
				sums[number.kind] += number.Number()
				return false
			})
		}
	}
	return fmt.Sprintf("%d %d %d %.0f %.6g %d", len(n.Layers), len(n.Blobs()), entries, sums[KindInt], sums[KindFloat], texts)
}

func TestCorpusWeights(t *testing.T) {
	for _, row := range corpusTable(t, "expected_weights.tsv") {
		t.Run(row[0], func(t *testing.T) {
			n, data := must(ParseGraph(nil, corpusFile(t, row[0]))), corpusFile(t, row[1])
			noError(t, n.ReadWeights(nil, bytes.NewReader(data)))
			wantEqual(t, report(n), "")
			wantEqual(t, bytes.Equal(weightsOf(n), data), true)
			var tensors, elements, nonFinite int
			var sum, absolute float64
			kinds := map[Encoding]int{}
			for _, l := range n.Layers {
				for _, w := range l.Weights {
					tensors, elements = tensors+1, elements+must(w.Tensor(nil)).Len()
					kinds[w.Encoding]++
					for _, f := range must(w.floats(nil)) {
						if Float(f).nonFinite() {
							nonFinite++
						} else {
							sum, absolute = sum+float64(f), absolute+math.Abs(float64(f))
						}
					}
				}
			}
			wantEqual(t, fmt.Sprintf("%d %d %.6g %.6g %d %d %d %d %d %d %d", tensors, elements, sum, absolute, nonFinite,
				kinds[Raw], kinds[FP32], kinds[FP16], kinds[Int8], len(data)-len(n.rest.data), len(n.rest.data)), strings.Join(row[2:], " "))
			wantEqual(t, bytes.Equal(weightsOf(n), data), true)
		})
	}
}

// BenchmarkParseDict reads the dictionaries of real models, one call for each.
func BenchmarkParseDict(b *testing.B) {
	var dicts []string
	size := 0
	for _, row := range corpusTable(b, "expected.tsv") {
		if row[7] != "ncnn" {
			continue
		}
		text := corpusFile(b, row[0])
		lines := strings.Split(string(text), "\n")
		for _, l := range must(ParseGraph(nil, text)).Layers {
			if dict := strings.Join(strings.Fields(lines[l.line-1])[4+len(l.Inputs)+len(l.Outputs):], " "); dict != "" {
				dicts, size = append(dicts, dict), size+len(dict)
			}
		}
	}
	run := func(name string, parse func(string)) {
		b.Run("impl="+name, func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				for _, dict := range dicts {
					parse(dict)
				}
			}
		})
	}
	run("param", func(dict string) { must(ParseDict(nil, dict, "")) })
	run("strconv", func(dict string) { splitDict(dict) })
}

// splitDict is the reader that one would write first, with no types, order or checks.
func splitDict(dict string) map[int][]float64 {
	entries := map[int][]float64{}
	for entry := range strings.FieldsSeq(dict) {
		key, values, _ := strings.Cut(entry, "=")
		id, _ := strconv.Atoi(key)
		for value := range strings.SplitSeq(values, ",") {
			number, _ := strconv.ParseFloat(value, 32)
			entries[id] = append(entries[id], number)
		}
	}
	return entries
}

func BenchmarkParseGraph(b *testing.B) {
	text := corpusFile(b, "mobilenet_ssd.param")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		must(ParseGraph(nil, text))
	}
}

// BenchmarkLongDict shows that the rate does not depend on the length.
func BenchmarkLongDict(b *testing.B) {
	for _, n := range []int{1e3, 1e5, 1e7} {
		for name, text := range map[string]string{
			"entries": strings.Repeat("0=64 1=3 ", n/2),
			"array":   fmt.Sprintf("-23300=%d%s", n, strings.Repeat(",1.250000e-01", n)),
		} {
			b.Run(fmt.Sprintf("shape=%s/n=%d", name, n), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					must(ParseDict(nil, text, ""))
				}
			})
		}
	}
}
