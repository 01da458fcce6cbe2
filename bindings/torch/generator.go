package torch

import (
	"errors"

	"github.com/wicklua/wick/bindings/internal/rng"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/random"
	"github.com/wicklua/wick/core/tensor"
)

// generator returns the optional parameter i, or the VM's own generator.
func generator(c *sig.Call, i int) *random.Generator {
	if !c.Has(i) {
		return rng.Default(c.Host)
	}
	g := sig.Object[*random.Generator](c, i)
	if g == nil {
		c.L.Raise(errors.New("a table cannot stand for a torch.Generator"))
	}
	return g
}

func generatorClass() sig.Class {
	saved := elem.Define("torch.Generator", 1, func() *random.Generator { return random.New(0) }, writeGenerator, readGenerator)
	saved.Unshared = true
	return sig.Class{
		Name: "torch.Generator",
		Doc:  "A stream of random numbers of its own, which starts from an unpredictable seed.",
		New:  sig.One("", func(c *sig.Call) error { return c.ReturnObject(random.New(random.FreshSeed()), nil) }),
		Type: &saved,
	}
}

// A saved generator is its bare state, with no length before it. That takes more
// than the fields of elem.Writer, and the streams of package t7 offer it.
type (
	bareWriter interface {
		WriteElements(tensor.Type, []byte) error
	}
	bareReader interface {
		ReadElements(tensor.Type, []byte) (int, error)
	}
)

var errNoBareBytes = errors.New("a torch.Generator cannot pass through this stream")

func writeGenerator(g *random.Generator, w elem.Writer) error {
	bare, ok := w.(bareWriter)
	if !ok {
		return errNoBareBytes
	}
	state, err := g.MarshalBinary()
	if err != nil {
		return err
	}
	return bare.WriteElements(tensor.Byte, state)
}

func readGenerator(g *random.Generator, r elem.Reader, _ int) error {
	bare, ok := r.(bareReader)
	if !ok {
		return errNoBareBytes
	}
	state := make([]byte, random.StateBytes)
	if _, err := bare.ReadElements(tensor.Byte, state); err != nil {
		return err
	}
	return g.UnmarshalBinary(state)
}

func generatorFunctions() []sig.Func {
	initialSeed := func(c *sig.Call) error { return c.ReturnFloat(float64(int64(generator(c, 0).InitialSeed()))) }
	return []sig.Func{
		{Name: "manualSeed", Doc: "Restarts the random stream from a seed.",
			Forms: sig.One("[gen:torch.Generator] seed:int", func(c *sig.Call) error {
				generator(c, 0).Seed(uint64(c.Scalar(1).Int()))
				return nil
			})},
		{Name: "seed", Doc: "Restarts the random stream from an unpredictable seed, and returns it.", Strict: true,
			Forms: sig.One("[gen:torch.Generator]", func(c *sig.Call) error {
				generator(c, 0).Seed(random.FreshSeed())
				return initialSeed(c)
			})},
		{Name: "initialSeed", Doc: "Returns the seed that the random stream started from.", Strict: true,
			Forms: sig.One("[gen:torch.Generator]", initialSeed)},
		{Name: "getRNGState", Doc: "Returns a copy of where the random stream stands.", Strict: true,
			Forms: sig.One("[gen:torch.Generator] [*state:ByteTensor]", getRNGState)},
		{Name: "setRNGState", Doc: "Moves the random stream to a state from getRNGState.",
			Forms: sig.One("[gen:torch.Generator] *state:ByteTensor", setRNGState)},
	}
}

func getRNGState(c *sig.Call) error {
	state, err := generator(c, 0).MarshalBinary()
	if err != nil {
		return err
	}
	if err := c.Tensor(1).Resize(c.Env, len(state)); err != nil {
		return err
	}
	return tensor.Copy(c.Env, c.Tensor(1), tensor.StorageFrom(state).Tensor())
}

func setRNGState(c *sig.Call) error {
	state, err := tensor.Contiguous(c.Env, c.Tensor(1))
	if err != nil {
		return err
	}
	return generator(c, 0).UnmarshalBinary(tensor.Data[uint8](state))
}
