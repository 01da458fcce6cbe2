package param

import (
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/param/internal/lower"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A CustomLayer computes a type of layer. Its inputs are its own to change,
// and have as many dimensions as ncnn gives them. It returns a tensor for each output.
type CustomLayer func(l *Layer, inputs []*tensor.Tensor) ([]*tensor.Tensor, error)

// Run computes some blobs, or else the net's outputs, from the given ones,
// which may have any type and are not changed. Any blob may be given, and what
// leads to it is then not computed.
//
// Each result is a new Float tensor of c x h x w, where a matrix has c = 1 and a
// vector also h = 1, or of c x d x h x w. A detector that finds nothing gives an empty one.
//
// A layer that cannot be computed is an error before any is. The net keeps its
// weights ready for the next run, and notices any change to them or to its layers.
func (n *Net) Run(env *work.Env, inputs map[string]*tensor.Tensor, outputs ...string) (map[string]*tensor.Tensor, error) {
	blobs, shapes := make(map[string]blob, len(inputs)), make(map[string]graph.Shape, len(inputs))
	for name, t := range inputs {
		b, err := blobOf(env, t, false)
		if err == nil && b.shape == nil {
			err = errors.New("the tensor is empty")
		}
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", quote(name), err)
		}
		blobs[name], shapes[name] = b, b.shape
	}
	p, err := n.planFor(env, shapes, outputs)
	if err != nil {
		return nil, err
	}
	for name, shape := range p.inputs {
		blobs[name] = blob{data: blobs[name].data, shape: shape}
	}
	custom := n.Custom
	for _, s := range p.stages {
		if err := s.run(env, blobs, custom); err != nil {
			return nil, err
		}
	}
	results := make(map[string]*tensor.Tensor, len(p.outputs))
	for _, name := range p.outputs {
		b := blobs[name]
		if b.shape != nil && len(b.shape) < 3 {
			b.shape = slices.Concat(graph.Shape{1, 1}[len(b.shape)-1:], b.shape)
		}
		if results[name] = b.tensor(); inputs[name] != nil {
			if results[name], err = tensor.Clone(env, results[name]); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// A blob is one that has been computed. It has no shape if it is empty.
type blob struct {
	data      []float32
	shape     graph.Shape
	quantized bool
}

// blobOf returns the elements of t, in its own memory if that will do and a copy is not asked for.
func blobOf(env *work.Env, t *tensor.Tensor, copied bool) (b blob, err error) {
	if t == nil {
		return b, errors.New("there is no tensor")
	}
	if err = t.Check(); err == nil && (t.Type() != tensor.Float || !t.IsContiguous()) {
		t, err = tensor.Convert(env, t, tensor.Float)
	} else if err == nil && copied {
		t, err = tensor.Clone(env, t)
	}
	if err != nil || t.Len() == 0 {
		return b, err
	}
	return blob{data: tensor.Data[float32](t), shape: slices.Clone(t.Sizes())}, nil
}

func (b blob) tensor() *tensor.Tensor {
	if b.shape == nil {
		return tensor.Empty(tensor.Float)
	}
	return tensor.From(b.data, b.shape...)
}

// A plan is how to compute some blobs from others of certain shapes.
type plan struct {
	// digest is that of the net and of the request. pinned holds the addresses that are part of it.
	digest  uint64
	seed    maphash.Seed
	pinned  []*byte
	inputs  map[string]graph.Shape
	outputs []string
	stages  []*stage
}

// A stage is layers that run as one program, and then perhaps one that does
// not: a custom layer, or one that picks boxes. Only such a layer's results tell
// their shapes, so the next stage is compiled when they are there.
type stage struct {
	// layers are copies, since a custom layer may edit the net.
	layers []*Layer
	last   *Layer
	// inputs and outputs are the program's, and spent the blobs that nothing needs after the stage.
	inputs, outputs, spent []string

	program *graph.Program
	// given and made are the inputs that the program is for and its outputs, without data.
	given, made []blob
}

func (n *Net) planFor(env *work.Env, inputs map[string]graph.Shape, outputs []string) (*plan, error) {
	p := &plan{seed: maphash.MakeSeed(), outputs: slices.Clone(distinct(outputs))}
	if n.plan != nil {
		p.seed = n.plan.seed
	}
	if err := p.sign(env, n, inputs); err != nil {
		return nil, err
	}
	if n.plan != nil && n.plan.digest == p.digest {
		return n.plan, nil
	}
	if n.plan = nil; len(outputs) == 0 {
		p.outputs = n.Outputs()
	}
	var err error
	if p.inputs, err = n.fit(env, inputs); err != nil {
		return nil, err
	}
	layers, err := n.needed(env, p.inputs, p.outputs)
	if err != nil {
		return nil, err
	}
	p.divide(layers, func(l *Layer) bool { return n.Custom[l.typeName] != nil || lower.Direct(l.typeName) })
	n.plan = p
	return p, nil
}

// sign sets the digest. A weight whose tensor was handed out may change at any time, so that is read whole.
func (p *plan) sign(env *work.Env, n *Net, inputs map[string]graph.Shape) error {
	var h maphash.Hash
	h.SetSeed(p.seed)
	names := func(names ...string) {
		maphash.WriteComparable(&h, len(names))
		for _, name := range names {
			maphash.WriteComparable(&h, name)
		}
	}
	names(p.outputs...)
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		names(name, inputs[name].String())
	}
	for _, l := range n.Layers {
		maphash.WriteComparable(&h, n.Custom[l.typeName] != nil)
		names(l.typeName, l.Name)
		names(l.Inputs...)
		names(l.Outputs...)
		for _, e := range l.params.list() {
			maphash.WriteComparable(&h, e)
		}
		for _, w := range l.Weights {
			maphash.WriteComparable(&h, w.Encoding)
			maphash.WriteComparable(&h, w.values)
			if w.values == nil && len(w.source.data) > 0 {
				maphash.WriteComparable(&h, &w.source.data[0])
				p.pinned = append(p.pinned, &w.source.data[0])
			} else if w.values != nil {
				floats, err := w.floats(env)
				if err != nil {
					return l.blame(err)
				}
				maphash.WriteComparable(&h, w.values.Type())
				maphash.WriteComparable(&h, maphash.Bytes(p.seed, tensor.StorageFrom(floats).Bytes()))
			}
		}
	}
	p.digest = h.Sum64()
	return nil
}

// fit drops the leading sizes of 1 that a blob is known not to have: those of
// a batch of one, or of a vector or matrix that Run returned.
func (n *Net) fit(env *work.Env, inputs map[string]graph.Shape) (map[string]graph.Shape, error) {
	s, err := n.survey(env, nil)
	if err != nil {
		return nil, err
	}
	fitted := make(map[string]graph.Shape, len(inputs))
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		known, shape := s.blobs[name], inputs[name]
		if known.Value == nil {
			return nil, fmt.Errorf("%w; the inputs are %s", noBlob(name), listSome(n.Inputs(), 8))
		}
		for known.Shape != nil && len(shape) > len(known.Shape) && shape[0] == 1 {
			shape = shape[1:]
		}
		if len(shape) > maxRank || !shape.Valid() || len(shape) == maxRank && len(known.Shape) == 3 {
			return nil, fmt.Errorf("input %s is %s, but ncnn takes one sample at a time, of at most %d dimensions", quote(name), shape, maxRank)
		}
		fitted[name] = shape
	}
	return fitted, nil
}

// needed returns in order the layers that lead from some blobs to others, or why they cannot all be computed.
func (n *Net) needed(env *work.Env, inputs map[string]graph.Shape, outputs []string) ([]*Layer, error) {
	if len(outputs) == 0 {
		return nil, errors.New("the net has no outputs")
	}
	w, wanted := newWiring(n.Layers), map[*Layer]bool{}
	var missing []string
	for pending := slices.Clone(outputs); len(pending) > 0; pending = pending[1:] {
		switch name, writer := pending[0], w.writer(pending[0]); {
		case inputs[name] != nil || wanted[writer] && len(w.writers[name]) == 1:
		case writer == nil && w.readers[name] == nil:
			return nil, noBlob(name)
		case writer == nil || writer.typeName == inputType:
			missing = append(missing, quote(name))
		case len(w.writers[name]) > 1:
			return nil, fmt.Errorf("blob %s is written twice", quote(name))
		default:
			wanted[writer], pending = true, append(pending, writer.Inputs...)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("nothing is given for the input %s", listSome(distinct(missing), 8))
	}
	layers, loops := newWiring(slices.DeleteFunc(slices.Clone(n.Layers), func(l *Layer) bool { return !wanted[l] })).sorted()
	if len(loops) > 0 {
		return nil, loops[0].blame(errors.New("it depends on its own output"))
	}
	s, err := surveyLayers(env, layers, inputs, n.Custom)
	if err != nil {
		return nil, err
	}
	for _, l := range layers {
		if err := s.unsupported[l]; err != nil {
			return nil, l.blame(fmt.Errorf("%s; a script can register its own %s", printable(err.Error()), shown(l.typeName)))
		}
	}
	for _, l := range layers {
		if err := n.computable(l, s); err != nil {
			return nil, l.blame(err)
		}
	}
	return layers, nil
}

func (n *Net) computable(l *Layer, s *survey) error {
	if n.Custom[l.typeName] != nil {
		return nil
	}
	var c checker
	c.alone(l, s)
	if i := slices.IndexFunc(c.problems, Problem.isError); i >= 0 {
		return errors.New(c.problems[i].Message)
	}
	switch err := l.checkWeights(); {
	case err == nil || len(l.Weights) > 0:
		return err
	case len(n.rest.owners) > 0:
		return fmt.Errorf("its weights cannot be found, since they follow those of the unknown type %s", quote(n.rest.owners[0].layer.typeName))
	case !n.weighed:
		return fmt.Errorf("no weight file was loaded, so %w", err)
	default:
		return err
	}
}

// divide cuts layers into stages, each of which ends where one stands alone.
func (p *plan) divide(layers []*Layer, alone func(*Layer) bool) {
	s := new(stage)
	p.stages = []*stage{s}
	// lastUse has the last stage that has to do with a blob, and maker the stage whose program makes it.
	lastUse, maker, exported := map[string]*stage{}, map[string]*stage{}, map[string]bool{}
	export := func(name string) {
		if from := maker[name]; from != nil && !exported[name] {
			from.outputs, exported[name] = append(from.outputs, name), true
		}
	}
	for _, original := range layers {
		l := original.snapshot()
		for i, name := range l.Outputs {
			if p.inputs[name] != nil { // It is given, though the layer is needed for another.
				l.Outputs[i] = ""
			} else if lastUse[name] = s; !alone(l) {
				maker[name] = s
			}
		}
		for _, name := range l.Inputs {
			if lastUse[name] = s; alone(l) || maker[name] != s {
				export(name)
			}
			if !alone(l) && maker[name] != s {
				s.inputs = append(s.inputs, name)
			}
		}
		if !alone(l) {
			s.layers = append(s.layers, l)
			continue
		}
		s.last, s = l, new(stage)
		p.stages = append(p.stages, s)
	}
	for _, name := range p.outputs {
		export(name)
		delete(lastUse, name)
	}
	for _, s := range p.stages {
		s.inputs = distinct(s.inputs)
	}
	for name, s := range lastUse {
		s.spent = append(s.spent, name)
	}
}

// snapshot returns a copy that shares only the memory of its weights.
func (l *Layer) snapshot() *Layer {
	c := NewLayer(l.typeName, l.Name)
	c.Inputs, c.Outputs, c.params.entries, c.line = slices.Clone(l.Inputs), slices.Clone(l.Outputs), l.params.list(), l.line
	for _, w := range l.Weights {
		c.Weights = append(c.Weights, new(*w))
	}
	return c
}
