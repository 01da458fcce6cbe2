package param

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/tensor"
)

func TestSlots(t *testing.T) {
	for layer, want := range map[string]string{
		"Convolution 0=2 5=1 6=18 8=101":            "T18 R2 R2 R1 R1",
		"Convolution 0=2 6=18 19=1":                 "",
		"Deconvolution 0=2 6=18 19=1":               "T18",
		"DeconvolutionDepthWise1D 6=18 28=1":        "",
		"Convolution3D 0=2 5=1 6=54 8=1":            "T54 R2",
		"ConvolutionDepthWise 0=4 6=36 7=4 8=1":     "T36 R4 R1",
		"ConvolutionDepthWise 0=4 6=36 7=4 8=102":   "T36 R1 R1 R1",
		"InnerProduct 0=2 1=1 2=6 8=2":              "T6 R2 R2 R1",
		"Embed 0=2 2=1 3=8 18=2":                    "T8 R2 R1",
		"BatchNorm 0=3":                             "R3 R3 R3 R3",
		"Scale 0=-233 1=1":                          "",
		"Scale 0=2 1=1":                             "R2 R2",
		"LayerNorm 0=2":                             "R2 R2",
		"RMSNorm 0=2":                               "R2",
		"GroupNorm 1=4 3=0":                         "",
		"Padding 6=3":                               "R3",
		"Requantize 1=2 2=3":                        "R1 R2 R3",
		"MemoryData":                                "",
		"MemoryData 0=2 1=3":                        "R6",
		"MemoryData 0=2 1=3 2=4 11=5 21=0":          "T120",
		"GRU 0=2 1=36 2=2 8=2":                      "T36 T16 T24 R12 R12",
		"LSTM 0=2 1=60 3=3":                         "T60 T12 T24 T6",
		"Gemm 4=1 5=1 6=1 7=2 8=3 9=4 10=3 18=2":    "T8 T12 T6 R2 R1",
		"Gemm 5=1 6=1 8=3 9=65 10=-1 18=611":        "T147 R6 R65",
		"MultiHeadAttention 0=4 2=12 3=5 18=2":      "T12 R4 T20 R4 T16 R4 T12 R3 R4 R4 R4 R1",
		"MultiHeadAttention 0=4 2=12 3=40 18=400":   "T8 R4 T80 R4 T8 R4 T6 R3 R4 R8 R4 R3",
		"MemoryData 0=2000000000 1=2000000000 2=99": "R72057594037927936",
	} {
		layerType, params, _ := strings.Cut(layer, " ")
		var got []string
		for _, slot := range layerOf(layerType + " l 0 0 " + params).Slots() {
			got = append(got, fmt.Sprintf("%s%d", map[bool]string{true: "T", false: "R"}[slot.Tagged], slot.Count))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", layer, got, want)
		}
	}
}

// dense returns a net with one tagged tensor of n elements.
func dense(n int, data []byte) (*Net, *Weight) {
	net := netOf(fmt.Sprintf("I|InnerProduct f 1 1 a b 0=1 2=%d", n))
	return net, must(net, net.ParseWeights(nil, data)).Layers[1].Weights[0]
}

func valuesOf(n int, data []byte) []float32 {
	_, w := dense(n, data)
	return must(w.floats(nil))
}

func TestWeightFileOfTheWrongSize(t *testing.T) {
	n := netOf("I|InnerProduct f 1 1 a b 0=1 2=4")
	wantError(t, n.ParseWeights(nil, make([]byte, 16)), "layer 'f'", "4 bytes missing")
	for size := range 20 {
		wantError(t, n.ParseWeights(nil, make([]byte, size)), "missing")
	}
	wantError(t, n.ParseWeights(nil, textOf(n)), "appears to be a graph")
	wantError(t, n.WriteWeights(nil, io.Discard), "no weight file was loaded")
	wantError(t, netOf("Bias b 0 0 0=-4").ParseWeights(nil, nil), "-4 elements")

	long := append(make([]byte, 39), 1)
	noError(t, n.ParseWeights(nil, long))
	wantParts(t, report(n), "20 bytes left over")
	wantEqual(t, bytes.Equal(weightsOf(n), long), true)
}

func TestEncodingsAreKept(t *testing.T) {
	table := make([]int, tableSize)
	table[5], table[6], table[7] = floatWord(1), floatWord(-2), floatWord(3)
	for encoding, data := range map[Encoding][]byte{
		FP32:  words(tagFP32Alt, floatWord(1), floatWord(-2), floatWord(3)),
		FP16:  append(words(tagFP16), 0, 0x3c, 0, 0xc0, 0, 0x42, 0xaa, 0xaa),
		Int8:  append(words(tagInt8), 1, 0xfe, 3, 0xaa),
		Table: slices.Concat(words(9), words(table...), []byte{5, 6, 7, 0xaa}),
	} {
		n, w := dense(3, data)
		values := must(w.Tensor(nil))
		wantEqual(t, values.Type() == tensor.Char, encoding == Int8)
		wantEqual(t, fmt.Sprint(must(w.floats(nil))), "[1 -2 3]")
		wantEqual(t, bytes.Equal(weightsOf(n), data), true)

		noError(t, tensor.Copy(nil, values, tensor.From([]float32{4, 5, -6})))
		_, back := dense(3, weightsOf(n))
		wantEqual(t, back.Encoding, encoding)
		wantEqual(t, fmt.Sprint(must(back.floats(nil))), "[4 5 -6]")
	}
}

func TestValuesThatDoNotFitAreRefused(t *testing.T) {
	for _, c := range []struct {
		encoding Encoding
		value    float64
	}{{FP16, 1e5}, {Int8, 0.5}, {Int8, 128}, {Int8, math.NaN()}} {
		n, _ := dense(1, words(0, 0))
		n.Layers[1].Weights[0] = NewWeight(tensor.From([]float64{c.value}))
		n.Layers[1].Weights[0].Encoding = c.encoding
		wantError(t, n.WriteWeights(nil, io.Discard), "layer 'f': its weight tensor: "+c.encoding.String()+" cannot hold")
	}
}

func TestManyValuesAreQuantized(t *testing.T) {
	const count = 1000
	n, w := dense(count, append(words(1), make([]byte, 4*tableSize+count)...))
	values := tensor.Data[float32](must(w.Tensor(nil)))
	for i := range values {
		values[i] = float32(math.Sin(float64(i)))
	}
	for i, got := range valuesOf(count, weightsOf(n)) {
		if math.Abs(float64(got-values[i])) > 1.001/255 {
			t.Fatalf("element %d is %v, want about %v", i, got, values[i])
		}
	}
}

func TestConvert(t *testing.T) {
	n := netOf("I|InnerProduct f 1 1 a b 0=1 1=1 2=1|InnerProduct g 1 1 b c 0=1 2=1")
	data := words(0, floatWord(1), floatWord(0.1), 0, floatWord(1e6))
	noError(t, n.ParseWeights(nil, data))
	wantError(t, n.Convert(nil, FP16), "layer 'g'", "fp16 cannot hold the value 1e+06")
	wantEqual(t, bytes.Equal(weightsOf(n), data), true)

	noError(t, n.ParseWeights(nil, words(0, floatWord(1), floatWord(0.1), tagInt8, 5)))
	noError(t, n.Convert(nil, FP16))
	wantEqual(t, bytes.Equal(weightsOf(n), words(tagFP16, 0x3c00, floatWord(0.1), tagInt8, 5)), true)
}

func TestWeightsAfterAnUnknownLayer(t *testing.T) {
	const graph = "I|Bias p 1 1 a b 0=1|Mine m 1 1 b c|ReLU r 1 1 c d|InnerProduct q 1 1 d e 0=1 2=1"
	n := netOf(graph)
	noError(t, n.ParseWeights(nil, words(1, 0, 2)))
	wantEqual(t, len(n.Layer("q").Weights), 1)
	wantError(t, n.ParseWeights(nil, words(1, 0)), "layer 'q'", "4 bytes missing")

	for _, rest := range [][]byte{words(0, 9, 0, 2), words(9, 0, 2)} {
		n = netOf(graph)
		noError(t, n.ParseWeights(nil, append(words(1), rest...)))
		n = must(n.Clone(nil))
		wantEqual(t, len(n.Layer("q").Weights), 0)
		wantParts(t, report(n), "layer 'm': it seems to have weights")
		bias := layerOf("Bias x 0 0 0=1")
		bias.Weights = []*Weight{NewWeight(tensor.From([]float32{0}))}
		wantError(t, n.Remove(nil, n.Layer("q")), "one block")
		wantError(t, n.InsertAfter(nil, "d", bias), "one block")
		wantError(t, n.Convert(nil, FP16), "cannot be told apart")

		noError(t, n.Remove(nil, n.Layer("p"), n.Layer("r")))
		wantEqual(t, bytes.Equal(weightsOf(n), rest), true)
		noError(t, n.InsertAfter(nil, "a", bias))
		noError(t, n.Layer("q").params.SetNumber(2, 2))
		wantError(t, n.WriteWeights(nil, io.Discard), "one block")
		noError(t, n.Keep(nil, nil, []string{"x"}))
		wantEqual(t, bytes.Equal(weightsOf(n), words(0)), true)
	}
}
