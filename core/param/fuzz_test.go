package param

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

func FuzzParseDict(f *testing.F) {
	f.Add(`0=100 1=1.25 -23303=3,0.1,2,inf 4=abc 5="a b" 6=1e-5,2,`)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDict(nil, text, "")
		if err != nil {
			return
		}
		written := string(must(d.AppendText(nil)))
		again := must(ParseDict(nil, written, ""))
		wantEqual(t, string(must(again.AppendText(nil))), written)
		for id, v := range d.All() {
			if !v.contains(Value.nonFinite) {
				wantEqual(t, again.Get(id), v)
			}
		}
	})
}

func FuzzDecodeDict(f *testing.F) {
	f.Add(must(dictOf("0=100 1=1.25 -23310=2,0.1,2 4=abc").AppendBinary(nil)), "Convolution")
	f.Fuzz(func(t *testing.T, data []byte, layerType string) {
		d, _, err := DecodeDict(nil, data, 0, layerType)
		streamed, streamErr := ReadDict(nil, bytes.NewReader(data), layerType)
		if wantEqual(t, err == nil, streamErr == nil); err != nil {
			return
		}
		wantEqual(t, streamed.String(), d.String())
		again := must(ReadDict(nil, bytes.NewReader(must(d.AppendBinary(nil))), layerType))
		wantEqual(t, slices.EqualFunc(again.entries, d.entries, func(a, b entry) bool { return a.Value == b.Value }), true)
	})
}

func FuzzModel(f *testing.F) {
	const model = diamond + "|Mine u 1 1 d e|InnerProduct f 1 1 e f 0=1 1=1 2=2 -23330=4,1,1,1,1"
	f.Add(textOf(netOf(model)), words(tagFP16, 1, 2), uint64(0))
	f.Add(binaryOf(netOf(model)), words(0, 1, 2, 3, 4), uint64(1))
	f.Add(expand("2 3|Input in 0 1 a 3 8 8|Slice s 1 2 a b c 2 1 -233"), []byte{}, uint64(2))
	f.Add(words(2, 2, 16, 0, 1, 0, 3, 8, 9, 10, 1, 1, 0, 1, 1, 1, 0), []byte{}, uint64(3))
	f.Fuzz(func(t *testing.T, graph, weights []byte, seed uint64) {
		n, err := ParseGraph(nil, graph)
		if err != nil {
			return
		}
		if n.ParseWeights(nil, weights) == nil {
			for _, l := range n.Layers {
				for _, w := range l.Weights {
					must(w.Tensor(nil))
				}
			}
			wantEqual(t, bytes.Equal(weightsOf(n), weights), true)
		}
		wantEqual(t, len(must(ParseGraph(nil, binaryOf(n))).Layers), len(n.Layers))
		if n.WriteText(nil, io.Discard) == nil {
			wantEqual(t, shortOf(must(ParseGraph(nil, textOf(n)))), shortOf(n))
		}
		random := rand.New(rand.NewPCG(seed, 0))
		for step := 0; step < 4 && len(n.Blobs()) > 0 && n.WriteText(nil, io.Discard) == nil; step++ {
			if before := n.String() + n.Dot() + report(n); randomEdit(n, random, step) != nil {
				wantEqual(t, n.String()+n.Dot()+report(n), before)
			}
		}
	})
}
