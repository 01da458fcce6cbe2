package param

import (
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/param/internal/lower"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

func (s *stage) run(env *work.Env, blobs map[string]blob, custom map[string]CustomLayer) error {
	if len(s.outputs) > 0 {
		if err := s.runProgram(env, blobs); err != nil {
			return err
		}
	}
	if s.last != nil {
		if err := s.last.compute(env, blobs, custom[s.last.typeName]); err != nil {
			return s.last.blame(err)
		}
	}
	for _, name := range s.spent {
		delete(blobs, name)
	}
	return nil
}

func errEmpty(name string) error { return fmt.Errorf("blob %s is empty", quote(name)) }

func (s *stage) runProgram(env *work.Env, blobs map[string]blob) error {
	given, data := make([]blob, len(s.inputs)), make([][]float32, len(s.inputs))
	for i, name := range s.inputs {
		if given[i] = blobs[name]; given[i].shape == nil {
			return errEmpty(name)
		}
		data[i], given[i].data = given[i].data, nil
	}
	if s.program == nil || !slices.EqualFunc(given, s.given, func(a, b blob) bool { return slices.Equal(a.shape, b.shape) }) {
		if err := s.compile(env, given); err != nil {
			return err
		}
	}
	results, err := s.program.Run(env, data)
	for i, result := range results {
		blobs[s.outputs[i]] = blob{result, s.made[i].shape, s.made[i].quantized}
	}
	return err
}

func (s *stage) compile(env *work.Env, given []blob) error {
	s.program, s.given, s.made = nil, given, nil
	blobs := map[string]lower.Blob{}
	var inputs, outputs []*graph.Value
	for i, name := range s.inputs {
		blobs[name] = lower.Blob{Value: graph.Input(given[i].shape), Quantized: given[i].quantized}
		inputs = append(inputs, blobs[name].Value)
	}
	g, err := graphOf(env, s.layers, blobs)
	if err != nil {
		return err
	}
	for _, name := range s.outputs {
		outputs, s.made = append(outputs, blobs[name].Value), append(s.made, blob{shape: blobs[name].Shape, quantized: blobs[name].Quantized})
	}
	s.program, err = g.Compile(env, inputs, outputs)
	return err
}

// graphOf returns the operations of some layers, with their weights, and adds what they write to blobs.
func graphOf(env *work.Env, layers []*Layer, blobs map[string]lower.Blob) (*graph.Graph, error) {
	g := new(graph.Graph)
	for _, l := range layers {
		inputs := make([]lower.Blob, len(l.Inputs))
		for i, name := range l.Inputs {
			inputs[i] = blobs[name]
		}
		loaded, err := l.loaded(env)
		if err != nil {
			return nil, l.blame(err)
		}
		outputs, err := loaded.Add(env, g, inputs)
		if err != nil {
			return nil, l.blame(err)
		}
		for i, name := range l.Outputs {
			if !outputs[i].Shape.Known() {
				return nil, l.blame(fmt.Errorf("its parameters give blob %s no size", quote(name)))
			}
			if blobs[name].Value == nil {
				blobs[name] = outputs[i]
			}
		}
	}
	return g, nil
}

// loaded is [Layer.lowered] with the weights that ncnn would read from a save.
func (l *Layer) loaded(env *work.Env) (lower.Layer, error) {
	loaded := l.lowered()
	if err := l.checkWeights(); err != nil {
		return loaded, err
	}
	loaded.Weights = make([][]float32, len(l.Weights))
	for i, slot := range l.Slots() {
		w, encoding := l.Weights[i], l.Weights[i].EncodingIn(slot)
		var err error
		if encoding > FP32 {
			saved := &Weight{}
			saved.source, err = w.encode(env, encoding)
			w, loaded.Int8 = saved, loaded.Int8 || encoding == Int8
		}
		if err == nil {
			loaded.Weights[i], err = w.floats(env)
		}
		if err != nil {
			return loaded, fmt.Errorf("its %s tensor: %w", slot.Name, err)
		}
	}
	return loaded, nil
}

// compute runs a layer that is no part of a program: by custom, unless that is nil.
func (l *Layer) compute(env *work.Env, blobs map[string]blob, custom CustomLayer) (err error) {
	inputs := make([]*tensor.Tensor, len(l.Inputs))
	for i, name := range l.Inputs {
		if inputs[i] = blobs[name].tensor(); custom != nil {
			inputs[i], err = tensor.Clone(env, inputs[i])
		} else if inputs[i].Len() == 0 {
			err = errEmpty(name)
		}
		if err != nil {
			return err
		}
	}
	var outputs []*tensor.Tensor
	if custom != nil {
		outputs, err = custom(l.snapshot(), inputs)
	} else {
		outputs, err = l.lowered().Compute(env, inputs)
	}
	if err != nil {
		return err
	}
	if len(outputs) < len(l.Outputs) {
		return fmt.Errorf("it gave %s for %s", counted(len(outputs), "tensor"), counted(len(l.Outputs), "output"))
	}
	for i, name := range l.Outputs {
		b, err := blobOf(env, outputs[i], custom != nil)
		if err == nil && len(b.shape) > maxRank {
			err = fmt.Errorf("it is %s, and a blob has at most %d dimensions", b.shape, maxRank)
		}
		if err != nil {
			return fmt.Errorf("output %s: %w", quote(name), err)
		}
		blobs[name] = b
	}
	return nil
}
