// Package nn holds the loops of neural-network layers: the forward pass of
// each, and the gradients with respect to its input and its parameters.
//
// A layer is a small value that holds settings and no state: [Activation],
// [SoftMax], [Convolution], [TemporalConvolution], [Pooling], [Resampling],
// [BatchNorm], [CrossMapNorm], [Embedding]. Layers that have no settings are
// plain functions, such as [LinearForward]. The losses are [Loss], [ClassNLL]
// and [MultiMargin].
//
// Volumes have [VolumeConvolution], [VolumePooling] and [VolumeResampling]. The
// rarer layers are [TiedConvolution], [LocalConvolution], [RowConvolution],
// [FractionalPooling], [FeaturePooling], [GatedLinear], [GridSampler],
// [KeyedLinear] and [SparseForward], and the steps of recurrent ones,
// [LSTMForward] and [GRUForward]. For inference, [Convolution.Prepare] binds a
// convolution to its weights.
//
// The caller owns the weights, the outputs and whatever a forward pass leaves
// for the backward pass, and hands them in. So a layer may be used from many
// goroutines at once, on tensors that they do not share.
//
// # The three passes
//
// Forward writes the output. Backward takes the gradient of a loss with
// respect to that output, and writes the gradient with respect to the input.
// Accumulate adds the gradient with respect to the parameters, times a scale,
// to what their gradient tensors already hold.
//
// # Tensors
//
// Results come first in the argument list and are resized. The tensors of one
// call are all Float or all Double, but for indices, which are Long and count
// from 1. Any strides will do; contiguous tensors are not copied. A nil bias
// means none.
//
// A sample is a vector, a sequence (frames x features), an image (planes x
// height x width) or a volume (planes x time x height x width). One more leading
// dimension makes a batch of them, and the result then has it too.
//
// Every shape and index is checked, and one that does not fit is an error.
package nn
