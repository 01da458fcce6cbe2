package param

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

type tensors = map[string]*tensor.Tensor

func numbersOf(t *tensor.Tensor) string { return fmt.Sprint(Shape(t.Sizes()), tensor.Data[float32](t)) }

func ExampleNet_Run() {
	net, _ := ParseGraph(nil, []byte("7767517\n2 2\nInput in 0 1 data\nReLU relu 1 1 data out 0=0.5\n"))
	results, err := net.Run(nil, map[string]*tensor.Tensor{"data": tensor.From([]float32{-4, 3})})
	fmt.Println(results["out"].Sizes(), tensor.Data[float32](results["out"]), err)
	// Output: [1 1 2] [-2 3] <nil>
}

func TestLayersThatDoNotFit(t *testing.T) {
	const image, conv = "Input in 0 1 a 0=8 1=8 2=3|", "Convolution c 1 1 a b 0=2 1=1 6=6|"
	for graph, want := range map[string]string{
		image + conv + "Convolution x 1 1 b c 0=5 1=1 6=20":                                          "its weights are for 4 channels, but its input is 2x8x8",
		"I|" + conv + "ReLU r 1 1 b c|Convolution x 1 1 c d 0=5 1=1 6=20":                            "its weights are for 4 channels, but its input is 2x?x?",
		"I|" + conv + "ConvolutionDepthWise x 1 1 b c 0=4 1=3 6=36 7=4":                              "for 4 channels",
		"I|" + conv + "Deconvolution x 1 1 b c 0=1 1=2 6=12":                                         "for 3 channels",
		"I|" + conv + "BatchNorm x 1 1 b c 0=3":                                                      "for 3 channels",
		"I|" + conv + "PReLU x 1 1 b c 0=3":                                                          "for 3 channels",
		"I|" + conv + "InnerProduct x 1 1 b c 0=2 2=14":                                              "for 7 inputs, but its input is 2x?x?",
		"I|" + conv + "Pooling p 1 1 b c 4=1|InnerProduct x 1 1 c d 0=2 2=8":                         "for 4 inputs, but its input is 2",
		"I|InnerProduct f 1 1 a b 0=3 2=6|ReLU r 1 1 b c|InnerProduct x 1 1 c d 0=1 2=4":             "for 4 inputs, but its input has rows of 3",
		image + "Convolution x 1 1 a b 0=1 1=9 6=243":                                                "3x8x8, too small for its kernel of 9x9",
		image + "Convolution x 1 1 a b 0=1 1=1 3=0 6=3":                                              "its stride_w is 0",
		image + "Reshape x 1 1 a b 0=5 1=-1":                                                         "192 is not a multiple of 5",
		image + "Reshape x 1 1 a b 0=96":                                                             "3x8x8, which cannot become 96",
		image + "Slice x 1 2 a b c -23300=2,2,2":                                                     "it takes 2 from 2 on along axis 0",
		image + "Softmax x 1 1 a b 0=3 1=1":                                                          "no axis 3",
		image + "MemoryData m 0 1 m 0=8 1=7 2=3|Concat x 2 1 a m b":                                  "cannot join [3x8x8 3x7x8]",
		image + "MemoryData m 0 1 m 0=8 1=8 2=2|BinaryOp x 2 1 a m b":                                "3x8x8 and 2x8x8, which do not match",
		image + "MemoryData m 0 1 m 0=1 1=1 2=3|Eltwise x 2 1 a m b":                                 "3x8x8 and 3x1x1, which do not match",
		image + "Yolov3DetectionOutput x 1 1 a b 0=1 1=1 -23304=2,1.0,1.0 -23305=1,0.0 -23306=1,8.0": "takes an image of 6x?x?",
	} {
		problems := must(netOf(graph).Check(nil))
		if len(problems) != 1 || problems[0].Layer != "x" || !problems[0].isError() || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s\ngives %v, and not %q", graph, problems, want)
		}
	}
}

func TestMeasure(t *testing.T) {
	n := netOf("I|Dropout d 1 1 a b 0=0.5|Convolution c 1 1 b c 0=4 1=3 5=1 6=108|Mine m 1 1 c d|Pooling p 1 1 d e 4=1")
	wantEqual(t, fmt.Sprint(*must(n.Measure(nil, nil))), "{map[a:3x?x? b:3x?x? c:4x?x? d:?x?x? e:?] [0 0 112 0 0] [0 0 -1 0 0]}")
	wantEqual(t, must(n.Measure(nil, map[string]Shape{"a": {3, 5, 4}})).MultiplyAdds[2], 108*3*2)
	_, err := n.Measure(nil, map[string]Shape{"a": {3, 0}})
	wantError(t, err, "'a' cannot be 3x0")

	old := netOf("Input in 0 1 a 0=3 1=9 2=8|Convolution c 1 1 a b 0=4 1=3 6=108")
	wantParts(t, old.String(), "108 weights, 4536 multiply-adds", "inputs:  a (3x9x8)", "outputs: b (4x7x6)")
	wantParts(t, old.Dot(), `Convolution\n108 weights\n4536 multiply-adds`, `b\n4x7x6`)
}

func TestRunComputesOnlyWhatIsNeeded(t *testing.T) {
	n := netOf("I|Split s 1 2 a a0 a1|LSTM l 1 1 a0 never|AbsVal r 1 1 a1 b|Slice h 1 2 b c d -23300=2,1,1|BinaryOp m 2 1 c d e 0=1")
	x := tensor.From([]float32{-5, 2})
	results := must(n.Run(nil, tensors{"a": x}, "e", "b", "a1", "a"))
	wantEqual(t, numbersOf(results["e"])+numbersOf(results["b"]), "1x1x1 [3]1x1x2 [5 2]")
	tensor.Data[float32](results["a"])[0], tensor.Data[float32](results["a1"])[0] = 7, 8
	wantEqual(t, numbersOf(x), "2 [-5 2]")
	wantEqual(t, numbersOf(must(n.Run(nil, tensors{"b": tensor.From([]int32{1, 9}), "c": tensor.From([]float64{20})}, "e"))["e"]), "1x1x1 [11]")
}

func TestRunRefuses(t *testing.T) {
	x := waveOf("3x4x4", 0)
	for _, c := range []struct {
		graph   string
		inputs  tensors
		outputs []string
		want    string
	}{
		{"I|Mine m 1 1 a b|GRU g 1 1 b c", tensors{"a": x}, nil, "layer 'g': wick does not compute the type GRU"},
		{"I|Mine m 1 1 a b|Convolution c 2 1 b b c 19=1", tensors{"a": x}, nil, "dynamic_weight"},
		{"I|Mine m 1 1 a b|Bias c 1 1 b c 0=3", tensors{"a": x}, nil, "layer 'c': no weight file was loaded"},
		{"I|Mine m 1 1 a b|Clip c 1 1 b c 1=6", tensors{"a": x}, nil, "has an int where the layer wants a float"},
		{"I|Reshape r 1 1 a b 0=5|Mine m 1 1 b c", tensors{"a": x}, nil, "layer 'r': its input is 3x4x4"},
		{chain, nil, nil, "nothing is given for the input 'a'"},
		{chain, tensors{"x": x}, nil, "no blob is called 'x'; the inputs are a"},
		{chain, tensors{"a": x}, []string{"x"}, "no blob is called 'x'"},
		{chain, tensors{"a": tensor.Empty(tensor.Float)}, nil, "input 'a': the tensor is empty"},
		{chain, tensors{"a": nil}, nil, "there is no tensor"},
		{"I|Pooling p 1 1 a b 4=1", tensors{"a": waveOf("2x3x4x4", 0)}, nil, "one sample at a time"},
		{"I|BinaryOp m 2 1 a c b|ReLU r 1 1 b c", tensors{"a": x}, []string{"b"}, "depends on its own output"},
		{"I|ReLU r 1 1 a b|TanH t 1 1 a b", tensors{"a": x}, nil, "'b' is written twice"},
	} {
		n := netOf(c.graph)
		n.Custom = map[string]CustomLayer{"Mine": func(_ *Layer, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
			t.Errorf("%s began to run", c.graph)
			return inputs, nil
		}}
		_, err := n.Run(nil, c.inputs, c.outputs...)
		wantError(t, err, c.want)
	}
}

func TestRunNoticesChanges(t *testing.T) {
	n := netOf("I|Convolution c 1 1 a b 0=1 1=1 6=1")
	noError(t, n.ParseWeights(nil, words(0, floatWord(2049))))
	want := func(numbers string, x ...float32) {
		t.Helper()
		results := must(n.Run(nil, tensors{"a": tensor.From(x, 1, 1, -1)}))
		wantEqual(t, fmt.Sprint(tensor.Data[float32](results[n.Outputs()[0]])), numbers)
	}
	want("[2049]", 1)
	kept := n.plan
	want("[4098]", 2)
	wantEqual(t, n.plan, kept)
	want("[2049 -2049]", 1, -1)
	noError(t, n.Convert(nil, FP16))
	want("[2048 -2048]", 1, -1)
	weight := tensor.Data[float32](must(n.Layers[1].Weights[0].Tensor(nil)))
	want("[2048 -2048]", 1, -1)
	weight[0] = 3
	want("[3 -3]", 1, -1)
	noError(t, n.Layers[1].params.Set(9, Int(1)))
	want("[3 0]", 1, -1)
	noError(t, n.InsertAfter(nil, "b", layerOf("Dropout d 0 0 0=0.5")))
	want("[1.5 0]", 1, -1)
}

func TestCustomLayers(t *testing.T) {
	n := netOf("I|Split s 1 2 a a0 a1|Head h 1 1 a0 b 0=1|Reduction r 1 1 b c|BinaryOp m 2 1 a1 c d")
	length, failure := 1, errors.New("it broke")
	n.Custom = map[string]CustomLayer{"Head": func(l *Layer, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		if length < 0 {
			return nil, failure
		}
		tensor.Data[float32](inputs[0])[0] += float32(l.Params().Get(0).Number())
		return []*tensor.Tensor{tensor.From(tensor.Data[float32](inputs[0])[:length])}, nil
	}}
	wantEqual(t, report(n), "")
	inputs := tensors{"a": tensor.From([]float32{1, 10, 100})}
	wantEqual(t, numbersOf(must(n.Run(nil, inputs))["d"]), "1x1x3 [3 12 102]")
	length = 2
	wantEqual(t, numbersOf(must(n.Run(nil, inputs))["d"]), "1x1x3 [13 22 112]")
	length = 0
	_, err := n.Run(nil, inputs)
	wantError(t, err, "blob 'b' is empty")
	length = -1
	_, err = n.Run(nil, inputs)
	wantError(t, err, "layer 'h'")
	wantEqual(t, errors.Is(err, failure), true)
	wantError(t, n.WriteONNX(nil, io.Discard, map[string]Shape{"a": {3}}), "layer 'h': ONNX has no counterpart of Head")
	wantError(t, n.WriteONNX(nil, io.Discard, nil), "needs the size of the input 'a'")
}

func TestRunUsesMemoryAgain(t *testing.T) {
	const bytes = 4 * 8 * 64 * 64
	graph := "Input in 0 1 b0"
	for i := range 60 {
		graph += fmt.Sprintf("|Permute l%d 1 1 b%[1]d b%d 0=1", i, i+1)
	}
	total, x := int64(0), tensors{"b0": waveOf("8x64x64", 0)}
	env := &work.Env{Threads: 1, Reserve: func(n int64) error { total += n; return nil }}
	wantEqual(t, numbersOf(must(netOf(graph).Run(env, x))["b60"]), numbersOf(x["b0"]))
	if total < bytes || total > 3*bytes {
		t.Errorf("60 blobs of %d bytes took %d", bytes, total)
	}
	stop := errors.New("stop")
	_, err := netOf(graph).Run(&work.Env{Reserve: func(int64) error { return stop }}, x)
	wantEqual(t, errors.Is(err, stop), true)
}

// Asking for every blob rules out fused layers and shared memory, which must change no result.
func TestRandomGraphsRunAlikeInPartAndWhole(t *testing.T) {
	layers := []string{"ReLU 0=0.5", "Sigmoid", "Bias 0=3", "Scale 0=3 1=1", "Convolution 0=3 1=3 4=1 6=81", "Permute 0=5", "Noop", "InstanceNorm 2=0",
		"Reshape 0=3 1=3 2=3", "BinaryOp 0=1", "BinaryOp 0=2", "MatMul", "Deconvolution 0=3 1=1 6=9", "Own"}
	for seed := range uint64(100) {
		random, graph := rand.New(rand.NewPCG(seed, 0)), "Input in 0 1 b0"
		for i := range 20 {
			layerType, params, _ := strings.Cut(layers[random.IntN(len(layers))], " ")
			inputs := fmt.Sprint("1 1 b", max(i-random.IntN(2), 0))
			if layerType == "BinaryOp" || layerType == "MatMul" {
				inputs = fmt.Sprint("2 1 b", i, " b", random.IntN(i+1))
			}
			graph += fmt.Sprintf("|%s l%d %s b%d %s", layerType, i, inputs, i+1, params)
		}
		n, x := weigh(netOf(graph)), tensors{"b0": waveOf("3x3x3", 0)}
		n.Custom = map[string]CustomLayer{"Own": func(_ *Layer, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
			slices.Reverse(tensor.Data[float32](inputs[0]))
			return inputs, nil
		}}
		whole, wanted := must(n.Run(nil, x, n.Blobs()...)), []string{"b20", fmt.Sprint("b", random.IntN(20))}
		for range 2 {
			for blob, got := range must(n.Run(nil, x, wanted...)) {
				_, _, size := fingerprint(tensor.Data[float32](whole[blob]))
				if gap := must(tensor.Dist(nil, got, whole[blob], 1)); !(gap <= 1e-3*size+1e-6) {
					t.Fatalf("%s is off by %g in\n%s", blob, gap, graph)
				}
			}
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, c := range layerCases() {
		f.Add(textOf(c.net))
	}
	f.Fuzz(func(t *testing.T, graph []byte) {
		if n, err := ParseGraph(nil, graph); err == nil {
			tryEverything(t, n)
		}
	})
}

func TestOddParametersAreBorne(t *testing.T) {
	numbers := []int32{0, 0, 1, 1, 2, 3, 4, 5, 9, -1, -1, -2, -233, -234, 100, 65536, math.MaxInt32, math.MinInt32}
	random := rand.New(rand.NewPCG(2, 0))
	number := func() int32 { return numbers[random.IntN(len(numbers))] }
	for _, c := range layerCases() {
		for range 6 {
			n := must(c.net.Clone(nil))
			for range 1 + random.IntN(3) {
				l, id := n.Layers[max(random.IntN(len(n.Layers)), random.IntN(len(n.Layers)))], random.IntN(22)
				switch l.class.Field(id).Kind {
				case catalog.Int:
					_ = l.params.Set(id, Int(number()))
				case catalog.Ints:
					_ = l.params.Set(id, Ints([]int32{number(), number(), number(), number(), number()}[random.IntN(6):]...))
				case catalog.Float:
					_ = l.params.Set(id, Float(float32(number())))
				case catalog.Floats, catalog.FloatBits:
					_ = l.params.Set(id, Floats([]float32{float32(number()), float32(number())}[random.IntN(3):]...))
				}
			}
			tryEverything(t, n)
		}
	}
}

// tryEverything checks, describes, runs and exports a net that may make no sense.
func tryEverything(t *testing.T, n *Net) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%v\n%s\n%s", cause, n.Layers, debug.Stack())
		}
	}()
	const most = 1 << 16
	m, inputs := must(n.Measure(nil, nil)), tensors{}
	if _ = report(n) + n.String(); len(m.Weights) == 0 || slices.Max(m.Weights) > most {
		return
	}
	for _, l := range n.Layers {
		if slices.ContainsFunc(l.Slots(), func(s Slot) bool { return s.Count < 0 }) {
			return
		}
	}
	for _, blob := range n.Inputs() {
		if shape := m.Shapes[blob].internal(); !shape.Known() {
			inputs[blob], m.Shapes = waveOf("4x7x9", 0), nil
		} else if shape.Len() < most {
			inputs[blob] = waveOf(shape.String(), 0)
		}
	}
	env := &work.Env{Threads: 1, Reserve: func(bytes int64) error {
		if bytes > 16*most {
			return io.ErrShortBuffer
		}
		return nil
	}}
	results, _ := weigh(n).Run(env, inputs)
	for blob, y := range results {
		if shape := m.Shapes[blob].internal(); shape.Known() && shape.Len() != y.Len() {
			t.Errorf("%s was said to be %s, and is %v", blob, shape, y.Sizes())
		}
	}
	_ = n.WriteONNX(env, io.Discard, nil)
}
