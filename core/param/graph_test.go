package param

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

func TestCheckExplains(t *testing.T) {
	const relu = "|I|ReLU r 1 1 a b"
	for graph, want := range map[string][]string{
		"H|2 2" + relu: nil,
		"H|3 2" + relu: {"line 2: error: the header declares 3 layers, but the graph has 2"},
		"H|1 2" + relu: {"line 2: error: the header declares 1 layer, but the graph has 2"},
		"H|2 1" + relu: {"line 2: error: the header declares 1 blob, but the graph has 2"},
		"H|2 9" + relu: {"line 2: warning: the header declares 9 blobs, but the graph has 2"},

		"1 1|Input in 0 1 a 3 8 8":                              {"line 1: error: the magic number 7767517 is missing"},
		"H|2 2|I|Reduction s 1 1 a b 0=3 1=0 -23303=1,1":        {"line 4: error: layer 's': ncnn calls it too old, since id 3 (axes) is set without the flag 5=1"},
		"H|2 2|I|Softmax s 1 1 a b 0=1":                         {"without the flag 1=1"},
		"H|2 2|I|Softmax s 1 1 a b 0=1 1=1":                     nil,
		"H|2 2|I|Clip c 1 1 a b 0=0.0 1=inf":                    {"warning: layer 'c': id 1 (max) is infinite"},
		"H|2 2|I|Clip c 1 1 a b 0=nan":                          {"id 0 (min) is NaN"},
		"H|2 2|I|Clip c 1 1 a b 0=0 1=6":                        {"error: layer 'c': id 1 (max) has an int where the layer wants a float"},
		"H|2 2|I|Concat c 1 1 a b 0=1.0":                        {"id 0 (axis) has a float where the layer wants an int"},
		"H|2 2" + relu + " 0=0,5":                               {"warning: layer 'r': id 0 (slope) is the array 0,5, where the layer wants one number"},
		"H|2 2" + relu + " 0=abc":                               {"is the string 'abc'"},
		"H|2 2" + relu + " 0=0.1 0=0.2":                         {"more than once"},
		"H|2 2" + relu + " 0=0.1234567891":                      {"more digits than ncnn could read"},
		"H|2 2" + relu + "|0=0.1":                               {"line 5: warning: layer 'r': its parameters go on in another line"},
		"H|2 2" + relu + " -23330=2,1,1":                        {"has 2 numbers for 1 output"},
		`H|2 2|I|Reshape r 1 1 a b 6="12345678901234"`:          {"a string that ncnn misread"},
		"H|3 3|I|Shape s 1 1 a b|Relu g 1 1 b c":                {"line 4: error: layer 's': unknown type 'Shape'", "ncnn spells it ReLU"},
		"H|2 2|I|ReLU " + strings.Repeat("x", 256) + " 1 1 a b": {"has 256 bytes, and ncnn reads 255"},

		"H|3 2" + relu + "|ReLU r 1 1 b b": {"declares 2 blobs, but the graph has 3",
			"line 4: warning: layer 'r': layer 'r' (line 5) has the same name", "line 4: error: layer 'r': blob 'b' is also written by layer 'r' (line 5)",
			"line 5: warning: layer 'r': layer 'r' (line 4) has the same name", "line 5: error: layer 'r': blob 'b' is also written by layer 'r' (line 4)"},
		"H|2 3|I|ReLU r 1 1 x b":                                 {"no layer writes its input 'x'"},
		"H|2 3|ReLU r 1 1 a b|I":                                 {"its input 'a' is not written until layer 'in' (line 4)"},
		"H|3 3" + relu + "|TanH t 1 1 a c":                       {"layer 't': blob 'a' is also read by layer 'r' (line 4), with no Split"},
		"H|2 2|I|BinaryOp m 2 1 a a b":                           {"with no Split"},
		"H|2 2|I|BinaryOp m 1 1 a b":                             {"this BinaryOp takes 2 inputs, not 1"},
		"H|2 2|I|Convolution c 1 1 a b 0=5 1=3 6=108":            {"not a multiple of num_output x kernel_w x kernel_h = 45"},
		"H|2 2|I|ConvolutionDepthWise c 1 1 a b 0=4 1=1 6=4 7=3": {"not a multiple of group = 3"},
		"H|2 2|I|BatchNorm n 1 1 a b":                            {"give its slope tensor 0 elements"},
	} {
		n := must(ParseGraph(nil, expand(graph)))
		problems := must(n.Check(nil))
		if len(problems) != len(want) {
			t.Errorf("%s:\n%s", graph, report(n))
			continue
		}
		for i, p := range problems {
			wantParts(t, p.String(), want[i])
		}
		if again := report(must(ParseGraph(nil, textOf(n)))); strings.Contains(again, "saving") {
			t.Errorf("%s: saving did not mend %s", graph, again)
		}
	}
}

func TestGraphErrors(t *testing.T) {
	for graph, want := range map[string]string{
		"H|2 2|I|ReLU r 1 1 a b 0=":            "line 4, column 18: layer 'r': id 0 (slope): the value is missing",
		"H|2 2|I|ReLU r 1 1 a b -23300=1, 4=1": "line 4, column 25: layer 'r': id 0 (slope): a number is missing",
		"H|2 2|I|ReLU r 1 1 a b 32=1":          "line 4, column 16: layer 'r': id 32 is outside the range 0..31",
		"H|2 2|I|ReLU r 1 1 a 0=0.1":           "it declares 1 input and 1 output, but names 1 blob",
		"H|2 2|I|ReLU r 1 1 a b c":             "but found 'c'",
		"H|2 2|I|ReLU r -1 1 a b":              "the number of inputs is expected, but found '-1'",
		"H|2 2|I|ReLU r 2000000000 1 a b":      "past the limit",
		"H|2 2|I|ReLU":                         "the name of a layer is missing",
		"H|2 2|# hello|I":                      "line 3, column 1: the format has no comments",
		"H|I":                                  "the number of layers is expected, but found 'Input'",
		"H|1 1|Input\u00a0in\u00a00 1 a":       "no-break spaces",
		"H|0 0":                                "no layers",
		"1 1|Input in 0 1 a 3 8.5 8":           "value 2: an integer is expected",
		"1 1|Slice s 0 1 a 2 1":                "id 0 (slices): a number is missing",
		"1 1|Slice s 0 1 a 1 1 1":              "too many values",
		"My model|H|1 1|I":                     "line 1 should be 7767517, and is 'My model'",
		"":                                     "the file is empty",
		"version https://git-lfs.github.com":   "Git LFS pointer",
		"<!DOCTYPE html>":                      "a web page",
		"\x08\x06\x12\x07pytorch":              "ONNX",
		"\x47\x6b\x30\x01\x00\x3c\x00":         "a weight file",
		"\x00\x00\x00\x00\x00\x00\x80":         "a weight file",
	} {
		_, err := ParseGraph(nil, expand(graph))
		wantError(t, err, want)
	}
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	for _, graph := range []string{`H|2 2|I|Reshape r 1 1 a é 0=1 6=w`, "2 2|I|ReLU r 1 1 a b 0.5"} {
		clean := string(expand(graph))
		want := must(ParseGraph(nil, []byte(clean)))
		for _, text := range []string{
			"\ufeff" + clean, clean + "\x00", strings.TrimSpace(clean),
			strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
			strings.ReplaceAll(clean, " ", "\t"), "\n" + strings.ReplaceAll(clean, "\n", " \n\t\n"),
			must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		} {
			got := must(ReadGraph(nil, strings.NewReader(text)))
			wantEqual(t, shortOf(got), shortOf(want))
			wantEqual(t, len(must(got.Check(nil))), len(must(want.Check(nil))))
		}
	}
}

func TestPreMagicText(t *testing.T) {
	n := must(ParseGraph(nil, expand("6 7|Input in 0 1 a 3 8 9|Slice s 1 2 a b c 2 1 -233|Eltwise e 2 1 b c d 1 2 1 -1|"+
		"DropoutV2 o 1 1 d e 1|ConcatV2 k 1 1 e f 1|PriorBox p 1 1 f g 1 0 2 .1 .1 .2 .2 1 0 -233 -233 8 8 .5 30 2 3")))
	wantEqual(t, shortOf(n), "Input in 0 1 a 0=9 1=8 2=3|Slice s 1 2 a b c -23300=2,1,-233|Eltwise e 2 1 b c d 0=1 -23301=2,1.0,-1.0|"+
		"Dropout o 1 1 d e 0=1.0|Concat k 1 1 e f 0=1|"+
		"PriorBox p 1 1 f g -23300=1,30.0 -23302=2,2.0,3.0 3=0.1 4=0.1 5=0.2 6=0.2 7=1 8=0 9=-233 10=-233 11=8.0 12=8.0 13=0.5")
}

func TestBinaryGraphs(t *testing.T) {
	old := words(3, 4, 16, 0, 1, 0, 3, 8, 9, 31, 1, 2, 0, 1, 2, 2, 1, -233, 53, 1, 1, 1, 3, floatWord(0.5))
	n := must(ParseGraph(nil, old))
	const want = "Input Input_0 0 1 blob_0 0=9 1=8 2=3|Slice Slice_1 1 2 blob_0 blob_1 blob_2 -23300=2,1,-233|Dropout Dropout_2 1 1 blob_1 blob_3 0=0.5"
	wantEqual(t, shortOf(n), want)
	wantEqual(t, shortOf(must(ParseGraph(nil, binaryOf(n)))), want)
	for _, whole := range [][]byte{old, binaryOf(n)} {
		for size := range whole {
			if _, err := ParseGraph(nil, whole[:size]); err == nil {
				t.Errorf("%d of %d bytes were accepted", size, len(whole))
			}
		}
	}
	wantParts(t, report(must(ParseGraph(nil, append(binaryOf(n), 1, 2)))), "leave 2 bytes unread")
}

func TestCustomNumbersSurvive(t *testing.T) {
	data := words(magic, 3, 3, 257, 0, 1, 0, -233, 200, 1, 1, 0, 1, -233, 256, 1, 1, 1, 2, -233)
	n := must(ParseGraph(nil, textOf(must(ParseGraph(nil, data)))))
	wantEqual(t, bytes.Equal(binaryOf(n), data), true)
	noError(t, n.InsertAfter(nil, "blob_0", NewLayer("Mine", "")))
	wantEqual(t, must(ParseGraph(nil, binaryOf(n))).Layers[1].Type(), "Custom#2")
}

func TestTypeNumbers(t *testing.T) {
	for index, name := range map[int]string{0: "AbsVal", 33: "Split", 59: "Yolov3DetectionOutput", 79: "MultiHeadAttention", 109: "RotaryEmbed", 110: "Builtin#110"} {
		wantEqual(t, typeOfIndex(index), name)
	}
	for index, old := range oldTypes[:49] {
		wantEqual(t, catalog.Named(old.name).Index, index)
	}
}

func TestNamesStayText(t *testing.T) {
	n := netOf("Input \x1b[2J\"\\ 0 1 a\x9b<&")
	wantParts(t, n.String(), `\x1b[2J`, `a\x9b<&`)
	wantParts(t, n.Dot(), `label="\\x1b[2J\\\"\\\\\nInput"`, `label="a\\x9b<&amp;"`, "layer0 -> out0_0")
	n.Layers[0].Name = "two words"
	wantError(t, n.WriteText(nil, new(bytes.Buffer)), "cannot hold a blank")
}

func TestFailedSaveLeavesBothFiles(t *testing.T) {
	folder := t.TempDir()
	graph, weights := filepath.Join(folder, "m.param"), filepath.Join(folder, "m.bin")
	n := netOf("I|Bias b 1 1 a b 0=1")
	noError(t, n.ParseWeights(nil, words(7)))
	noError(t, n.Save(nil, graph, weights))
	before := textOf(n)
	noError(t, n.Layers[1].params.SetNumber(0, 2))
	wantError(t, n.Save(nil, graph, weights), "layer 'b': its bias tensor has 1 element, but its parameters call for 2")
	wantError(t, n.Save(nil, graph, graph), "a file each")
	wantEqual(t, slices.Equal(must(os.ReadFile(graph)), before), true)
	wantEqual(t, slices.Equal(must(os.ReadFile(weights)), words(7)), true)
	wantEqual(t, len(must(os.ReadDir(folder))), 2)
}
