package param

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/tensor"
)

const (
	chain   = "I|ReLU r 1 1 a b|TanH t 1 1 b c"
	diamond = "I|Split s 1 2 a a0 a1|Sigmoid g 1 1 a0 b|BinaryOp m 2 1 a1 b c 0=2|TanH t 1 1 c d"
	hinted  = "Input in 0 1 a -23330=4,3,8,8,2|Pooling p 1 1 a b 1=2 2=2 -23330=4,3,4,4,2|ReLU r 1 1 b c -23330=4,3,4,4,2"
)

func TestEdits(t *testing.T) {
	add := func(line string) func(*Net) error { return func(n *Net) error { return n.Add(nil, layerOf(line)) } }
	named := func(n *Net, names string) (layers []*Layer) {
		for name := range strings.FieldsSeq(names) {
			layers = append(layers, n.Layer(name))
		}
		return layers
	}
	remove := func(names string) func(*Net) error {
		return func(n *Net) error { return n.Remove(nil, named(n, names)...) }
	}
	replace := func(names, with string) func(*Net) error {
		return func(n *Net) error { return n.Replace(nil, named(n, names), netOf(with).Layers...) }
	}
	keep := func(from, to string) func(*Net) error {
		return func(n *Net) error { return n.Keep(nil, strings.Fields(from), strings.Fields(to)) }
	}
	rename := func(from, to string) func(*Net) error {
		return func(n *Net) error { return n.RenameBlob(nil, from, to) }
	}
	after := func(blob, line string) func(*Net) error {
		return func(n *Net) error { return n.InsertAfter(nil, blob, layerOf(line)) }
	}
	// A want that starts with ! is an error, after which nothing may have changed.
	for i, c := range []struct {
		graph string
		edit  func(*Net) error
		want  string
	}{
		{chain, rename("b", "x"), "I|ReLU r 1 1 a x|TanH t 1 1 x c"},
		{chain, rename("b", "b"), chain},
		{chain, rename("b", "c"), "!already a blob called 'c'"},
		{chain, rename("q", "x"), "!no blob is called 'q'"},
		{chain, rename("b", "x y"), "!cannot hold a blank"},
		{"I|ReLU r 1 1 typo b", rename("typo", "a"), "I|ReLU r 1 1 a b"},

		{chain, after("b", "Mish x 0 0"), "I|ReLU r 1 1 a b|Mish x 1 1 b x|TanH t 1 1 x c"},
		{chain, after("b", "Mish r 0 0"), "!already a layer called 'r'"},
		{chain, after("a", "BinaryOp x 1 0 c"), "!would depend on its own output"},
		{chain, after("b", "BinaryOp x 0 0"), "!takes 2 inputs"},
		{chain, after("b", "BinaryOp x 1 0 a"), "I|Split split_a 1 2 a a_splitncnn_0 a_splitncnn_1|ReLU r 1 1 a_splitncnn_0 b|BinaryOp x 2 1 b a_splitncnn_1 x|TanH t 1 1 x c"},
		{diamond, func(n *Net) error { return n.InsertBefore(nil, n.Layer("m"), "a1", NewLayer("Mish", "")) },
			"I|Split s 1 2 a a0 a1|Sigmoid g 1 1 a0 b|Mish mish 1 1 a1 mish|BinaryOp m 2 1 mish b c 0=2|TanH t 1 1 c d"},
		{diamond, add("Mish x 1 1 a y"), "I|Split s 1 3 a a0 a1 a_splitncnn_2|Sigmoid g 1 1 a0 b|BinaryOp m 2 1 a1 b c 0=2|TanH t 1 1 c d|Mish x 1 1 a_splitncnn_2 y"},
		{diamond, add("Mish x 1 1 a0 y"), "I|Split s 1 3 a a0 a1 a_splitncnn_2|Sigmoid g 1 1 a0 b|BinaryOp m 2 1 a1 b c 0=2|TanH t 1 1 c d|Mish x 1 1 a_splitncnn_2 y"},
		{chain, add("Mish x 1 1 q y"), "!no layer would write its input 'q'"},
		{"I|TanH t 1 1 b c", add("ReLU r 1 1 a b"), chain},
		{"TanH t 1 1 b c|ReLU r 1 1 a b|I", func(n *Net) error { return n.Tidy(nil) }, chain},

		{chain, remove("r"), "I|TanH t 1 1 a c"},
		{chain, remove("r t"), "I"},
		{chain, remove("in"), "!no input to pass on"},
		{diamond, remove("m"), "!say which of its inputs to pass on: a1, b"},
		{diamond, remove("s"), "!2 of its outputs are read"},
		{diamond, remove("m t"), "I|Sigmoid g 1 1 a b"},
		{diamond, remove("g m t"), "I"},
		{diamond, func(n *Net) error { return n.Bypass(nil, n.Layer("m"), "b") }, "I|Sigmoid g 1 1 a b|TanH t 1 1 b d"},
		{chain, func(n *Net) error { return n.Remove(nil, NewLayer("ReLU", "r")) }, "!not in the net"},

		{chain, replace("r", "Mish x 0 0|ELU y 0 0"), "I|Mish x 1 1 a x|ELU y 1 1 x b|TanH t 1 1 b c"},
		{chain, replace("r", "Mish r 0 1 z"), "I|Mish r 1 1 a z|TanH t 1 1 z c"},
		{diamond, replace("g m", "Swish w 0 0"), "I|Swish w 1 1 a c|TanH t 1 1 c d"},
		{diamond, replace("in g m", "Input j 0 0"), "Input j 0 1 c|TanH t 1 1 c d"},
		{diamond, replace("s", "Mish x 0 0"), "!has 1 output, not 2"},

		{diamond, keep("", "b"), "I|Sigmoid g 1 1 a b"},
		{diamond, keep("", "a0"), "I|Split s 1 1 a a0"},
		{diamond, keep("c", ""), "Input input_c 0 1 c|TanH t 1 1 c d"},
		{diamond, keep("a a0", "c"), "Input input_a0 0 1 a0|I|Sigmoid g 1 1 a0 b|BinaryOp m 2 1 a b c 0=2"},
		{diamond, keep("b", "d"), "!also depend on 'a'"},
		{diamond, keep("a c", "d"), "!no output depends on the input 'a'"},

		{hinted, keep("b", ""), "Input input_b 0 1 b -23330=4,3,4,4,2 0=4 1=4 2=2|ReLU r 1 1 b c -23330=4,3,4,4,2"},
		{hinted, remove("p"), "Input in 0 1 a -23330=4,3,8,8,2|ReLU r 1 1 a c"},
		{hinted, add("Mish x 1 1 b y"), "Input in 0 1 a -23330=4,3,8,8,2|Pooling p 1 1 a b 1=2 2=2 -23330=4,3,4,4,2|" +
			"Split split_b 1 2 b b_splitncnn_0 b_splitncnn_1 -23330=8,3,4,4,2,3,4,4,2|ReLU r 1 1 b_splitncnn_0 c -23330=4,3,4,4,2|Mish x 1 1 b_splitncnn_1 y"},
		{"I|Split s 1 3 a x y z -23330=12,1,5,1,1,1,5,1,1,1,5,1,1|ReLU r 1 1 x b", remove("r"), "I|Split s 1 2 a y z -23330=8,1,5,1,1,1,5,1,1"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			n := netOf(c.graph)
			err := c.edit(n)
			if message, fails := strings.CutPrefix(c.want, "!"); fails {
				wantError(t, err, message)
				wantEqual(t, shortOf(n), c.graph)
				return
			}
			noError(t, err)
			wantEqual(t, shortOf(n), c.want)
			wantEqual(t, report(n), "")
		})
	}
}

// randomEdit makes an edit that may well be refused. Each Bias that it brings
// has the number in its name for a weight.
func randomEdit(n *Net, random *rand.Rand, step int) error {
	blobs := n.Blobs()
	blob := func() string { return blobs[random.IntN(len(blobs))] }
	layer := func() *Layer { return n.Layers[random.IntN(len(n.Layers))] }
	l := layerOf(fmt.Sprintf("Bias %d 0 0 0=1", step))
	l.Weights = []*Weight{NewWeight(tensor.From([]float32{float32(step)}))}
	switch random.IntN(20) {
	case 0:
		return n.Keep(nil, []string{blob()}, nil)
	case 1:
		return n.Keep(nil, nil, []string{blob(), blob(), blob()})
	case 2:
		return n.RenameBlob(nil, blob(), fmt.Sprint("renamed", step))
	case 3, 4:
		return n.Remove(nil, layer(), layer())
	case 5, 6:
		return n.Replace(nil, []*Layer{layer(), layer()}[random.IntN(2):], l)
	case 7, 8:
		if l := layer(); len(l.Inputs) > 0 {
			return n.Bypass(nil, l, l.Inputs[random.IntN(len(l.Inputs))])
		}
	case 9, 10, 11:
		return n.InsertAfter(nil, blob(), layerOf(fmt.Sprintf("Concat c%d 2 0 %s %s", step, blob(), blob())))
	case 12, 13, 14:
		l.Inputs = []string{blob()}
		return n.Add(nil, l)
	}
	return n.InsertAfter(nil, blob(), l)
}

func TestRandomEditsKeepTheNetSound(t *testing.T) {
	for seed := range uint64(60) {
		random, n := rand.New(rand.NewPCG(seed, 0)), netOf(diamond)
		noError(t, n.ParseWeights(nil, nil))
		for step := 0; step < 50 && len(n.Layers) > 2; step++ {
			before, layers := shortOf(n), slices.Clone(n.Layers)
			if err := randomEdit(n, random, step); err != nil {
				wantEqual(t, shortOf(n), before)
				wantEqual(t, slices.Equal(n.Layers, layers), true)
				continue
			}
			saved := must(ParseGraph(nil, textOf(n)))
			noError(t, saved.ParseWeights(nil, weightsOf(n)))
			if problems := report(saved); problems != "" {
				t.Fatalf("seed %d, step %d:\n%s\n%s\n%s", seed, step, before, shortOf(n), problems)
			}
			for _, l := range saved.Layers {
				if l.typeName == "Bias" {
					wantEqual(t, fmt.Sprint(must(l.Weights[0].floats(nil))[0]), l.Name)
				}
			}
		}
	}
}

// A net that keeps its index, told of direct changes or left to find them, edits as one that starts afresh each time.
func TestTheIndexStaysRight(t *testing.T) {
	const broken = "TanH t 1 1 b c|ReLU r 1 1 a b|I|ReLU l 1 1 m n|ReLU k 1 1 n m|Mish r 1 1 a c"
	for seed := range uint64(45) {
		var histories [3]string
		for mode := range histories {
			random, n := rand.New(rand.NewPCG(seed, 0)), netOf([]string{diamond, hinted, broken}[seed%3])
			edited := map[*Layer]bool{}
			if mode == 2 {
				n.Track(func(l *Layer) { edited[l] = true })
			}
			for step := 0; step < 30 && len(n.Layers) > 2; step++ {
				switch l := n.Layers[random.IntN(len(n.Layers))]; random.IntN(8) {
				case 0:
					l.setHints([]int32{1, 5, 1, 1})
				case 1:
					if blobs := n.Blobs(); len(l.Inputs) > 0 {
						l.Inputs[0] = blobs[random.IntN(len(blobs))]
					}
					if mode == 2 {
						n.Changed(l)
					}
				}
				if mode == 0 {
					n.Changed()
				}
				before := map[*Layer]string{}
				for _, l := range n.Layers {
					before[l] = fmt.Sprint(l.Inputs, l.Outputs)
				}
				clear(edited)
				err := randomEdit(n, random, step)
				numbers, _ := n.blobNumbers()
				histories[mode] += fmt.Sprintln(err == nil, numbers)
				for _, l := range n.Layers {
					histories[mode] += fmt.Sprintln(l.typeName, l.hasHints(), n.Layer(l.Name).typeName, n.Producer(l.Outputs[0]) == l, len(n.Consumers(l.Outputs[0])))
					if old, stayed := before[l]; mode == 2 && stayed && old != fmt.Sprint(l.Inputs, l.Outputs) && !edited[l] {
						t.Fatalf("seed %d: the change to %s was not reported", seed, l)
					}
				}
			}
		}
		if histories[1] != histories[0] || histories[2] != histories[0] {
			t.Fatalf("seed %d: the three nets went different ways", seed)
		}
	}
}

func longChain(layers int) *Net {
	var b strings.Builder
	b.WriteString("Input in 0 1 b0")
	for i := range layers {
		fmt.Fprintf(&b, "|%s l%d 1 1 b%[2]d b%d", []string{"ReLU", "Flatten"}[i%2], i, i+1)
	}
	return netOf(b.String())
}

func TestManyLayersAtOnce(t *testing.T) {
	n := longChain(4 * few)
	for _, l := range slices.Clone(n.Layers) {
		side := NewLayer("TanH", "side_"+l.Name)
		side.Inputs, side.Outputs = slices.Clone(l.Outputs), []string{side.Name}
		n.Layers = append(n.Layers, side)
	}
	noError(t, n.Tidy(nil))
	wantEqual(t, report(n), "")
	wantEqual(t, len(n.Layers), 12*few+2)
	noError(t, n.Remove(nil, slices.DeleteFunc(slices.Clone(n.Layers), func(l *Layer) bool { return l.typeName != "TanH" })...))
	wantEqual(t, shortOf(n), shortOf(longChain(4*few)))

	// Each of these halves the room between two places, until there is none.
	for range 100 {
		noError(t, n.InsertAfter(nil, "b1", NewLayer("Mish", "")))
	}
	for _, l := range n.Layers { // The list that is ranged over must not change.
		if l.typeName == "Mish" {
			noError(t, n.Remove(nil, l))
		}
	}
	wantEqual(t, shortOf(n), shortOf(longChain(4*few)))
}

// BenchmarkEdit inserts a layer in the middle of a chain, and removes it.
func BenchmarkEdit(b *testing.B) {
	for _, layers := range []int{500, 5000, 50000} {
		for _, tracked := range []bool{false, true} {
			b.Run(fmt.Sprintf("layers=%d/tracked=%t", layers, tracked), func(b *testing.B) {
				n, middle := longChain(layers), fmt.Sprint("b", layers/2)
				if tracked {
					n.Track(func(*Layer) {})
				}
				n.indexed()
				for b.Loop() {
					l := NewLayer("Flatten", "new")
					noError(b, cmp.Or(n.InsertAfter(nil, middle, l), n.Remove(nil, l)))
				}
			})
		}
	}
}
