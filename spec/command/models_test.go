package command

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// trainedModel saves a checkpoint as a GPU would have, and a batch with what the model makes of it.
const trainedModel = `
	require 'cudnn'
	torch.manualSeed(1)
	local normalization = cudnn.SpatialBatchNormalization(4)
	normalization.running_mean:normal()
	local block = nn.ConcatTable():add(nn.Identity()):add(cudnn.SpatialConvolution(4, 4, 3, 3, 1, 1, 1, 1, 2))
	local model = nn.Sequential():add(cudnn.SpatialConvolution(3, 4, 3, 3)):add(normalization):add(cudnn.ReLU(true))
		:add(block):add(nn.CAddTable()):add(cudnn.SpatialAveragePooling(3, 3)):add(nn.View(-1):setNumInputDims(3))
		:add(nn.Linear(16, 5)):add(cudnn.LogSoftMax()):cuda()
	model:evaluate()
	local batch = torch.randn(3, 3, 8, 8):float()
	torch.save('batch.npz', {input = batch, output = model:forward(batch)})
	torch.save('x.npy', batch[1])
	torch.save('one.t7', {epoch = 3, nets = {best = model}, criterion = nn.MSECriterion(), f = function() os.exit(9) end})
	torch.save('two.t7', {G = model, D = nn.Sequential():add(nn.Euclidean(2, 2))})`

func TestConvertExportsAModel(t *testing.T) {
	s := newShell(t)
	s.run("-e", trainedModel)
	s.contains(s.output("convert", "--input", "3x8x8", "one.t7", "m.param"),
		"with the weights in m.bin", "the checkpoint's nets.best", "the largest difference from the original is")
	s.contains(s.output("inspect", "m.param", "m.bin"), "input (3x8x8)", "output (5)", "6560 multiply-adds", "No problems.")
	s.contains(s.output("convert", "--parameters", "--model", "G", "two.t7", "m.safetensors"), "10 tensors")
	s.contains(s.output("inspect", "m.safetensors"), "1.running_var", "3.1.weight", "4x2x3x3")
	s.fails(1, "choose one with --model: D, G", "convert", "--input", "3x8x8", "two.t7", "no.onnx")
	s.fails(1, "model.modules[1] (nn.Euclidean)", "convert", "--input", "2", "--model", "D", "two.t7", "no.onnx")
	s.fails(1, "as in --input 3x224x224", "convert", "one.t7", "no.onnx")
	s.fails(1, "model.modules[1] (nn.SpatialConvolution)", "convert", "--input", "4x8x8", "one.t7", "no.onnx")
	s.write("w.bin", s.read("one.t7"))
	s.fails(1, "w.bin is the input", "convert", "--input", "3x8x8", "w.bin", "w.param")
	s.write("open.param", tinyModel)
	s.fails(1, "does not give the size of a", "convert", "open.param", "no.onnx")
	s.output("convert", "--input", "a=5", "open.param", "open.onnx")
	s.fails(1, "writes but does not read", "inspect", "open.onnx")

	s.output("convert", "--input=3x8x8", "one.t7", "direct.onnx")
	s.output("convert", "m.param", "indirect.onnx")
	python := os.Getenv("WICK_PYTHON")
	if python == "" {
		t.Skip("WICK_PYTHON names no Python with onnx and onnxruntime")
	}
	peer := exec.Command(python, "-c", `
import numpy, onnx, onnxruntime
batch = numpy.load('batch.npz')
for path in 'direct.onnx', 'indirect.onnx':
    onnx.checker.check_model(path, full_check=True)
    output, = onnxruntime.InferenceSession(path).run(['output'], {'input': batch['input']})
    numpy.testing.assert_allclose(output, batch['output'], atol=1e-5)`)
	peer.Dir = s.folder
	if output, err := peer.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestDiffVerifiesAnEdit(t *testing.T) {
	s := newShell(t)
	s.run("-e", trainedModel+`
		local param = require 'param'
		local net = param.export(model, 'm.param', '3x8x8')
		net:save('binary.param.bin', 'binary.bin')
		net:clone():convert('fp16'):save('half.param', 'other.bin')
		net:clone():keep('ReLU.3', 'Linear.8'):save('part.param', 'part.bin')
		net:clone():remove('ReLU.3'):save('cut.param', 'cut.bin')
		net:layer('Linear.8').weights[2][1] = 0/0
		net:save('nan.param', 'nan.bin')`)
	differs := func(want string, args ...string) {
		t.Helper()
		if got := s.run(append([]string{"diff"}, args...)...); got.status != 1 || !strings.Contains(got.stdout, want) {
			t.Errorf("%v gives %v, and not %q", args, got, want)
		}
	}
	s.prints("Input input: 3x8x8.\nThe models agree in 12 blobs.\nLargest difference: 0.\n", "diff", "m.param", "m.param")
	s.contains(s.output("diff", "m.param", "binary.param.bin"), "agree in 1 blob")
	s.contains(s.output("diff", "--input", "x.npy", "one.t7", "m.param"), "The models agree")
	s.contains(s.output("diff", "part.param", "m.param"), "The models agree", "only m.param has it: output")
	s.contains(s.output("diff", "--tolerance", "0.01", "m.param", "half.param", "other.bin"), "The models agree")
	differs("First difference: blob SpatialConvolution.1,", "--tolerance", "1e-6", "m.param", "half.param", "other.bin")
	differs("First difference: blob SpatialConvolution.4.2,", "m.param", "cut.param")
	differs("Largest difference: blob Linear.8: by inf", "m.param", "nan.param")
	s.fails(1, "there is no half.bin", "diff", "m.param", "half.param")
	s.fails(1, "m.param: layer 'SpatialConvolution.1'", "diff", "--input", "2x8x8", "m.param", "cut.param")
	s.fails(1, "has no input data", "diff", "--input", "data=3x8x8", "m.param", "cut.param")
}
