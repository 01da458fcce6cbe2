// Package param reads, checks, edits, runs and writes the models of ncnn.
//
// A model is a graph, in text or binary, and a file of weights. [ReadGraph]
// gives a [Net] from a graph of any generation, and [Net.ReadWeights] adds the
// weights. Each [Layer] has a [Dict] of parameters, which [ParseDict],
// [DecodeDict] and [ReadDict] also read on their own.
//
// # Reading and checking
//
// A reader refuses only what has no clear meaning, with an [*Error] that gives
// the position. Whatever else would make ncnn fail, or compute the wrong thing,
// is loaded so that it can be mended, and [Net.Check] lists it.
//
// # Editing
//
// The fields of a Net and its layers may be changed directly, and nothing then
// changes with them. The methods that edit a Net do more. Each happens whole or
// not at all, leaves every layer after those that feed it, and adds, resizes or
// dissolves Split layers so that no blob that it touches has two readers. It
// refuses to add a fault to the wiring, and bears with those already there.
//
// An edit works only on the layers that it touches. Before it, the net compares
// every layer with its index, to find direct changes; [Net.Track] saves that too.
//
// # Shapes, running and ONNX
//
// One rule for each type of layer (internal/lower) turns it into operations of
// a small graph (internal/graph). [Net.Measure] and [Net.Check] follow the rules
// for shapes alone, [Net.Run] compiles the graph, and [Net.WriteONNX] writes it.
//
// # Writing
//
// Text is written in the subset that old and new versions of ncnn read alike,
// and floats so that it reads back the same bits. Weights that were not changed are
// written as they were read.
package param
