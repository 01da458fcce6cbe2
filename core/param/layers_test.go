package param

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/npy"
	"github.com/wicklua/wick/core/param/internal/lower"
	"github.com/wicklua/wick/core/tensor"
)

// A layerCase is a row of testdata/layers.tsv, which explains them.
type layerCase struct {
	name     string
	net      *Net
	inputs   map[string]*tensor.Tensor
	recorded []string
}

// wave returns numbers between -1 and 1, the same on every processor.
func wave(n, phase int) []float32 {
	data := make([]float32, n)
	for k := range data {
		data[k] = float32(math.Sin(float64(k*37+phase*101) / 100))
	}
	return data
}

func sizesOf(text string) (sizes []int) {
	for size := range strings.SplitSeq(text, "x") {
		sizes = append(sizes, must(strconv.Atoi(size)))
	}
	return sizes
}

func waveOf(shape string, phase int) *tensor.Tensor {
	n := 1
	for _, size := range sizesOf(shape) {
		n *= size
	}
	return tensor.From(wave(n, phase), sizesOf(shape)...)
}

// weigh gives every layer weights of a sensible size.
func weigh(n *Net) *Net {
	for place, l := range n.Layers {
		l.Weights = nil
		for i, slot := range l.Slots() {
			data, gain, shift := wave(int(slot.Count), 10+place+i), float32(0.3), float32(0)
			switch {
			case slot.Name == "variance":
				shift = 1
			case strings.HasSuffix(slot.Name, "_scale"), strings.HasSuffix(slot.Name, "_scales"):
				gain, shift = 20, 110
			}
			for k := range data {
				data[k] = float32(gain*data[k]) + shift
			}
			l.Weights = append(l.Weights, NewWeight(tensor.From(data)))
		}
	}
	return n
}

func caseOf(inputs, layers string) layerCase {
	c := layerCase{name: inputs + " " + layers, inputs: map[string]*tensor.Tensor{}}
	var lines, blobs []string
	for i, input := range strings.Fields(inputs) {
		blob := "in" + strconv.Itoa(i)
		if list, given := strings.CutPrefix(input, "="); given {
			var data []float32
			for number := range strings.SplitSeq(list, ",") {
				data = append(data, float32(must(strconv.ParseFloat(number, 32))))
			}
			c.inputs[blob] = tensor.From(data)
		} else {
			c.inputs[blob] = waveOf(input, i+1)
		}
		l := NewLayer(inputType, blob)
		for axis, id := range [][]int{{0}, {1, 0}, {2, 1, 0}, {2, 11, 1, 0}}[c.inputs[blob].Dim()-1] {
			_ = l.params.Set(id, Int(int32(c.inputs[blob].Size(axis))))
		}
		lines, blobs = append(lines, fmt.Sprintf("Input %s 0 1 %[1]s %s", blob, l.params)), append(blobs, blob)
	}
	for i, layer := range strings.Split(layers, "|") {
		head, params, _ := strings.Cut(layer, " ")
		layerType, count, _ := strings.Cut(head+"*1", "*")
		var outputs []string
		for k := range int(count[0] - '0') {
			outputs = append(outputs, fmt.Sprintf("out%d_%d", i, k))
		}
		lines = append(lines, fmt.Sprintf("%s layer%d %d %d %s %s", layerType, i, len(blobs), len(outputs), strings.Join(slices.Concat(blobs, outputs), " "), params))
		blobs = outputs
	}
	c.net = weigh(netOf(strings.Join(lines, "|")))
	return c
}

func layerCases() (cases []layerCase) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/layers.tsv")))) {
		if columns := strings.Split(line, "\t"); line[0] != '#' {
			c := caseOf(columns[0], columns[1])
			c.recorded = strings.Fields(columns[2])
			cases = append(cases, c)
		}
	}
	return cases
}

// fingerprint returns the sum of some elements, that with element j, counted from 1, times sin(j), and that of their magnitudes.
func fingerprint(data []float32) (sum, weighted, magnitude float64) {
	for j, x := range data {
		sum, weighted, magnitude = sum+float64(x), weighted+float64(x)*math.Sin(float64(j+1)), magnitude+math.Abs(float64(x))
	}
	return sum, weighted, magnitude
}

// wantRecorded compares a tensor with a shape, a sum and a weighted sum.
func wantRecorded(t *testing.T, got *tensor.Tensor, recorded []string) {
	t.Helper()
	if got.Len() == 0 {
		wantEqual(t, "empty", recorded[0])
		return
	}
	wantEqual(t, Shape(got.Sizes()).String(), recorded[0])
	sum, weighted, magnitude := fingerprint(tensor.Data[float32](got))
	for i, figure := range []float64{sum, weighted} {
		if want := must(strconv.ParseFloat(recorded[1+i], 64)); !(math.Abs(figure-want) <= 2e-6*magnitude+1e-6) {
			t.Errorf("figure %d is %.7g, and ncnn's is %.7g", i+1, figure, want)
		}
	}
}

func TestLayersComputeWhatNcnnDoes(t *testing.T) {
	untried := lower.Types()
	for _, c := range layerCases() {
		t.Run(c.name, func(t *testing.T) {
			wantEqual(t, report(c.net), "")
			results, err := c.net.Run(nil, c.inputs)
			noError(t, err)
			for i, blob := range c.net.Outputs() {
				wantRecorded(t, results[blob], c.recorded[3*i:])
			}
		})
		untried = slices.DeleteFunc(untried, func(name string) bool {
			return slices.ContainsFunc(c.net.Layers, func(l *Layer) bool { return l.typeName == name })
		})
	}
	wantEqual(t, strings.Join(untried, " "), "")
}

// Whatever is left open of the inputs, no layer is blamed and no size that is claimed is wrong.
func TestOpenShapesAreSound(t *testing.T) {
	for _, c := range layerCases() {
		full := must(c.net.Measure(nil, nil)).Shapes
		for _, ids := range [][]int{{0}, {1}, {0, 1}, {0, 1, 2, 11}} {
			n := must(c.net.Clone(nil))
			for _, l := range n.Layers[:len(c.inputs)] {
				rank := c.inputs[l.Name].Dim()
				for _, id := range ids {
					if len(ids) == 4 || id < rank-1 && (id == 0 || rank > 2) {
						noError(t, l.params.Set(id, Value{}))
					}
				}
				if len(ids) == 4 && rank != 3 { // With no sizes at all, the layers for images take it for one.
					n = nil
					break
				}
			}
			if n == nil {
				continue
			}
			if problems := report(n); problems != "" {
				t.Errorf("%s, without ids %v: %s", c.name, ids, problems)
			}
			for _, blob := range n.Outputs() {
				shape := must(n.Measure(nil, nil)).Shapes[blob]
				if _, ok := shape.internal().Merge(full[blob].internal()); !ok {
					t.Errorf("%s, without ids %v: %s is said to be %s, and is %s", c.name, ids, blob, shape, full[blob])
				}
			}
		}
	}
}

// peerCheck reads NAME.onnx, and a batch for each of its inputs and outputs from NAME.BLOB.npy.
const peerCheck = `
import glob, sys, numpy, onnx, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for path in sorted(glob.glob(sys.argv[1] + '/*.onnx')):
    try:
        onnx.checker.check_model(path, full_check=True)
        session = onnxruntime.InferenceSession(path, options)
        array = lambda name: numpy.load(path[:-len('onnx')] + name + '.npy')
        results = session.run(None, {port.name: array(port.name) for port in session.get_inputs()})
        for port, got in zip(session.get_outputs(), results):
            want = array(port.name)
            assert list(got.shape) == [len(want)] + port.shape[1:], got.shape
            numpy.testing.assert_allclose(got.reshape(want.shape), want, rtol=1e-4, atol=1e-5 * abs(want).max())
    except Exception as error:
        print(open(path[:-len('onnx')] + 'txt').read(), error)
`

// saveForPeer writes a case as ONNX, with a batch of its inputs and of some others, and what Run makes of them.
func saveForPeer(t *testing.T, stem string, c layerCase) {
	shapes, others := map[string]Shape{}, map[string]*tensor.Tensor{}
	for blob, x := range c.inputs {
		shapes[blob], others[blob] = x.Sizes(), waveOf(Shape(x.Sizes()).String(), 7+len(blob)+int(blob[len(blob)-1]))
	}
	var model bytes.Buffer
	if err := c.net.WriteONNX(nil, &model, shapes); err != nil {
		t.Errorf("%s: %v", c.name, err)
		return
	}
	noError(t, os.WriteFile(stem+".onnx", model.Bytes(), 0o600))
	noError(t, os.WriteFile(stem+".txt", []byte(c.name), 0o600))
	for _, pair := range [][2]map[string]*tensor.Tensor{{c.inputs, others}, {must(c.net.Run(nil, c.inputs)), must(c.net.Run(nil, others))}} {
		for blob, x := range pair[0] {
			batch := tensor.From(slices.Concat(tensor.Data[float32](x), tensor.Data[float32](pair[1][blob])), append([]int{2}, x.Sizes()...)...)
			var file bytes.Buffer
			noError(t, npy.Write(nil, &file, batch))
			noError(t, os.WriteFile(stem+"."+blob+".npy", file.Bytes(), 0o600))
		}
	}
}

func runPeer(t *testing.T, cases []layerCase) {
	python, folder := os.Getenv("WICK_PYTHON"), t.TempDir()
	if python == "" {
		t.Skip("WICK_PYTHON names no Python with onnx and onnxruntime")
	}
	for i, c := range cases {
		saveForPeer(t, filepath.Join(folder, strconv.Itoa(i)), c)
	}
	if output, err := exec.Command(python, "-c", peerCheck, folder).Output(); err != nil || len(output) > 0 {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestLayersInONNXRuntime(t *testing.T) {
	cases := slices.DeleteFunc(layerCases(), func(c layerCase) bool {
		last := c.net.Layers[len(c.net.Layers)-1]
		atan2 := last.typeName == "BinaryOp" && last.params.integer(0, 0)/2 == 5
		if len(c.inputs) > 0 && !lower.Direct(last.typeName) && !atan2 {
			return false
		}
		if err := c.net.WriteONNX(nil, new(bytes.Buffer), nil); len(c.inputs) > 0 {
			wantError(t, err, "ONNX has no counterpart", last.Name)
		}
		return true
	})
	// A constant is the same for the whole batch, and must be repeated to be joined to it.
	token := weigh(netOf("Input in 0 1 in 0=3 1=2|MemoryData m 0 1 m 0=3 1=1|Concat c 2 1 m in out"))
	runPeer(t, append(cases, layerCase{name: "a constant and a batch", net: token, inputs: map[string]*tensor.Tensor{"in": waveOf("2x3", 1)}}))
}

func corpusModel(t testing.TB, name string) *Net {
	n := must(ParseGraph(nil, corpusFile(t, name+".param")))
	noError(t, n.ParseWeights(nil, corpusFile(t, name+".bin")))
	return n
}

func TestCorpusOutputs(t *testing.T) {
	results := map[string]map[string]*tensor.Tensor{}
	for _, row := range corpusTable(t, "expected_outputs.tsv") {
		if results[row[0]] == nil {
			n, x := corpusModel(t, row[0]), waveOf(row[1], 0)
			for k := range x.Len() {
				tensor.Data[float32](x)[k] = float32(math.Sin(float64(float32(k) * 0.37)))
			}
			results[row[0]] = must(n.Run(nil, map[string]*tensor.Tensor{n.Inputs()[0]: x}))
		}
		t.Run(row[0]+"/"+row[2], func(t *testing.T) { wantRecorded(t, results[row[0]][row[2]], row[3:]) })
	}
}

func TestCorpusInONNXRuntime(t *testing.T) {
	var cases []layerCase
	for name, shape := range map[string]string{"fastestdet": "3x64x96", "ultraface_rfb320": "3x48x64", "mtcnn_det1": "3x21x30"} {
		n := corpusModel(t, name)
		cases = append(cases, layerCase{name: name, net: n, inputs: map[string]*tensor.Tensor{n.Inputs()[0]: waveOf(shape, 0)}})
	}
	runPeer(t, cases)
}
