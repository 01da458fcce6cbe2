package graph

import (
	"fmt"
	"slices"
	"sync"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// An array is the elements of a value, in order.
type array struct {
	data  []float32
	shape Shape
}

func (a array) tensor() *tensor.Tensor { return tensor.From(a.data, a.shape...) }

// row returns the i-th run of n elements.
func row(data []float32, i, n int) []float32 { return data[i*n : (i+1)*n] }

// each shares n items among the cores, given roughly how many elements an item touches.
func each(env *work.Env, n, cost int, body func(lo, hi int)) error {
	const piece = 1 << 16
	return env.Split(n, max(piece/max(cost, 1), 1), body)
}

// A Program computes some values of a graph from others. Where each value lives
// is settled when it is compiled: a buffer is used again as soon as the last
// reader of its value has run.
type Program struct {
	inputs, outputs []*Value
	steps           []step
	// home is the value whose memory a value shares, which is itself unless it is a Reshape.
	home map[*Value]*Value
	// sizes are those of the buffers.
	sizes []int
	// spare holds the buffers of finished runs, until the collector wants them.
	spare sync.Pool
}

type step struct {
	*Value
	// op is the value's own, or that made ready to run.
	op runner
	// buffer is where the result goes, or -1 for new memory that the caller keeps.
	buffer int
}

type runner interface {
	run(env *work.Env, out array, in []array) error
}

type runFunc func(env *work.Env, out array, in []array) error

func (f runFunc) run(env *work.Env, out array, in []array) error { return f(env, out, in) }

// overwrites reports whether an operation's result may take the memory of an input of its size.
func overwrites(op Op) bool {
	switch op.(type) {
	case Unary, Binary, Affine, PReLU, GroupNorm, LayerNorm:
		return true
	}
	return false
}

// Compile returns the program for some outputs, and uses g up. Every shape must be known.
func (g *Graph) Compile(env *work.Env, inputs, outputs []*Value) (*Program, error) {
	if err := g.Simplify(env, outputs); err != nil {
		return nil, err
	}
	p := &Program{inputs: inputs, outputs: outputs, home: map[*Value]*Value{}}
	for _, v := range inputs {
		p.home[v] = v
	}
	reads, kept := map[*Value]int{}, map[*Value]bool{}
	for _, v := range g.Values {
		if _, ok := v.Op.(Reshape); ok {
			p.home[v] = p.home[v.Inputs[0]]
			continue
		}
		p.home[v] = v
		for _, in := range v.Inputs {
			reads[p.home[in]]++
		}
	}
	for _, v := range outputs {
		kept[p.home[v]] = true
	}
	var free []int
	buffers := map[*Value]int{}
	for _, v := range g.Values {
		if _, constant := v.Op.(Const); constant || p.home[v] != v {
			continue
		}
		s := step{Value: v, op: v.Op, buffer: -1}
		if conv, ok := v.Op.(Conv); ok {
			var err error
			if s.op, err = conv.prepare(env); err != nil {
				return nil, v.blame(err)
			}
			v.Op = nil // which frees the weights that are now packed
		}
		var released []int
		for _, in := range v.Inputs {
			home := p.home[in]
			reads[home]--
			switch buffer, ok := buffers[home]; {
			case !ok || reads[home] > 0:
			case s.buffer < 0 && !kept[v] && overwrites(v.Op) && in.Shape.Len() == v.Shape.Len() && p.alike(v.Inputs, in):
				s.buffer = buffer
			default:
				released = append(released, buffer)
			}
		}
		if !kept[v] {
			if s.buffer < 0 {
				s.buffer, free = p.take(free, v.Shape.Len())
			}
			buffers[v] = s.buffer
		}
		p.steps, free = append(p.steps, s), append(free, released...)
	}
	return p, nil
}

// alike reports whether all the values that share the memory of one also have its shape.
func (p *Program) alike(values []*Value, one *Value) bool {
	return !slices.ContainsFunc(values, func(v *Value) bool { return p.home[v] == p.home[one] && !slices.Equal(v.Shape, one.Shape) })
}

// take returns the free buffer whose size is nearest to n, enlarged if need be, or else a new one.
func (p *Program) take(free []int, n int) (buffer int, rest []int) {
	if len(free) == 0 {
		p.sizes = append(p.sizes, n)
		return len(p.sizes) - 1, free
	}
	distance := func(buffer int) int { return max(p.sizes[buffer]-n, 2*(n-p.sizes[buffer])) }
	buffer = slices.MinFunc(free, func(a, b int) int { return distance(a) - distance(b) })
	p.sizes[buffer] = max(p.sizes[buffer], n)
	return buffer, slices.DeleteFunc(free, func(b int) bool { return b == buffer })
}

// Run returns the elements of each output, in memory of its own. It does not change the inputs.
func (p *Program) Run(env *work.Env, inputs [][]float32) ([][]float32, error) {
	buffers, _ := p.spare.Get().(*[][]float32)
	if buffers == nil {
		buffers = new(make([][]float32, len(p.sizes)))
	}
	defer p.spare.Put(buffers)
	memory, fresh := make(map[*Value][]float32, len(p.home)), map[*Value]bool{}
	for i, v := range p.inputs {
		memory[v] = inputs[i]
	}
	read := func(v *Value) array {
		if c, ok := p.home[v].Op.(Const); ok {
			return array{c.Data, v.Shape}
		}
		return array{memory[p.home[v]], v.Shape}
	}
	var in []array
	for _, s := range p.steps {
		var out []float32
		err := env.Err()
		switch n := s.Shape.Len(); {
		case err != nil:
			return nil, err
		case s.buffer < 0:
			out, err = work.Make[float32](env, n)
			fresh[s.Value] = true
		case (*buffers)[s.buffer] == nil:
			out, err = work.Make[float32](env, p.sizes[s.buffer])
			(*buffers)[s.buffer] = out
		default:
			out = (*buffers)[s.buffer]
		}
		if err == nil {
			in, memory[s.Value] = in[:0], out[:s.Shape.Len()]
			for _, v := range s.Inputs {
				in = append(in, read(v))
			}
			err = s.op.run(env, read(s.Value), in)
		}
		if err != nil {
			return nil, s.blame(err)
		}
	}
	outputs := make([][]float32, len(p.outputs))
	for i, v := range p.outputs {
		if outputs[i] = read(v).data; !fresh[p.home[v]] {
			if err := env.Allow(len(outputs[i]), 4); err != nil {
				return nil, err
			}
			outputs[i] = slices.Clone(outputs[i])
		}
		delete(fresh, p.home[v])
	}
	return outputs, nil
}

func (v *Value) blame(err error) error { return fmt.Errorf("layer %q: %w", v.Name, err) }
