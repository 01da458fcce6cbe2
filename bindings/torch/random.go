package torch

import (
	"errors"
	"math"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/random"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// randomOperations draw from a generator, which is optional everywhere.
func randomOperations() []sig.Func {
	bernoulli := distribution("bernoulli", 0, "[p:number=0.5]", "1 with probability p, and otherwise 0",
		func(p, _ float64) random.Distribution { return random.Bernoulli(p) })
	eachOwnChance := sig.Form{Params: "*x:T [gen:torch.Generator] p:FloatTensor|DoubleTensor", Body: func(c *sig.Call) error {
		return generator(c, 1).FillBernoulli(c.Env, c.Tensor(0), c.Tensor(2))
	}}
	bernoulli.Forms = append(bernoulli.Forms, eachOwnChance)
	bernoulli.MethodForms = append(bernoulli.MethodForms, eachOwnChance)

	return []sig.Func{
		distribution("uniform", sig.Floats, "[a:number=0] [b:number=1]", "evenly from a up to b", random.Uniform),
		distribution("normal", sig.Floats, "[mean:number=0] [std:number=1]", "from a Gaussian", random.Normal),
		distribution("logNormal", sig.Floats, "[mean:number=1] [std:number=2]",
			"the exponential of a Gaussian with the given mean and deviation", random.LogNormal),
		distribution("cauchy", sig.Floats, "[median:number=0] [sigma:number=1]", "from a Cauchy distribution", random.Cauchy),
		distribution("exponential", sig.Floats, "lambda:number", "from the density lambda * exp(-lambda * x)",
			func(rate, _ float64) random.Distribution { return random.Exponential(rate) }),
		distribution("geometric", 0, "p:number", "i = 1, 2, ... with probability (1 - p) * p^(i - 1)",
			func(p, _ float64) random.Distribution { return random.Geometric(p) }),
		bernoulli,
		randomIntegers(),
		randomTensor("rand", "Makes a tensor of numbers drawn evenly from 0 up to 1.", random.Uniform(0, 1)),
		randomTensor("randn", "Makes a tensor of Gaussian numbers with mean 0 and deviation 1.", random.Normal(0, 1)),
		{Name: "randperm", Doc: "Makes a vector of the numbers 1 to n in random order.", IntoSelf: true,
			Forms: sig.One("[*r:T] [gen:torch.Generator] n:int", func(c *sig.Call) error {
				return generator(c, 1).Perm(c.Env, c.Tensor(0), c.Int(2))
			})},
		{Name: "multinomial", Doc: "Draws n indices in proportion to the weights p, from a vector or from each row of a matrix.",
			Types: sig.Floats,
			Forms: sig.One("[*r:LongTensor] [gen:torch.Generator] p:T n:int [replacement:bool=false]", func(c *sig.Call) error {
				return generator(c, 1).Multinomial(c.Env, c.Tensor(0), c.Tensor(2), c.Int(3), c.Bool(4))
			})},
	}
}

// distribution declares a function that returns one number or fills a tensor.
// params has one parameter or two.
func distribution(name string, types sig.Types, params, draws string, choose func(a, b float64) random.Distribution) sig.Func {
	arity := len(strings.Fields(params))
	read := func(c *sig.Call, first int, asFloat bool) random.Distribution {
		var p [2]float64
		for i := range arity {
			if p[i] = c.Float(first + i); asFloat {
				p[i] = float64(float32(p[i]))
			}
		}
		return choose(p[0], p[1])
	}
	one := sig.Form{Params: "[gen:torch.Generator] " + params, Body: func(c *sig.Call) error {
		number, err := generator(c, 0).Draw(read(c, 1, false))
		return c.ReturnScalar(tensor.Number(number), err)
	}}
	many := sig.Form{Params: "*x:T [gen:torch.Generator] " + params, Body: func(c *sig.Call) error {
		// Torch7 passes a continuous distribution's parameters in the element type.
		asFloat := types == sig.Floats && c.Type == tensor.Float
		return generator(c, 1).Fill(c.Env, c.Tensor(0), read(c, 2, asFloat))
	}}
	return sig.Func{Name: name, Doc: "Draws " + draws + ": one number, or every element of x.", Types: types,
		Forms: []sig.Form{one, many}, MethodForms: []sig.Form{many}}
}

func randomIntegers() sig.Func {
	one := func(c *sig.Call, low, high int64) error {
		n, err := generator(c, 0).Between(low, high)
		return c.ReturnScalar(tensor.Integer(n), err)
	}
	many := func(c *sig.Call, low, high int64) error {
		return generator(c, 1).FillBetween(c.Env, c.Tensor(0), low, high)
	}
	fills := []sig.Form{
		{Params: "*x:T [gen:torch.Generator] [a:int=1] b:int", Body: func(c *sig.Call) error {
			return many(c, c.Scalar(2).Int(), c.Scalar(3).Int())
		}},
		{Params: "*x:T [gen:torch.Generator]", Body: func(c *sig.Call) error {
			return generator(c, 1).FillIntegers(c.Env, c.Tensor(0))
		}},
	}
	return sig.Func{Name: "random", Doc: "Draws integers from a to b inclusive, or of up to 32 bits: one number, or every element of x.",
		MethodForms: fills,
		Forms: append([]sig.Form{
			{Params: "[gen:torch.Generator] [a:int=1] b:int", Body: func(c *sig.Call) error {
				return one(c, c.Scalar(1).Int(), c.Scalar(2).Int())
			}},
			{Params: "[gen:torch.Generator]", Body: func(c *sig.Call) error { return one(c, 0, math.MaxUint32) }},
		}, fills...)}
}

func randomTensor(name, doc string, d random.Distribution) sig.Func {
	return sig.Func{Name: name, Doc: doc, Types: sig.Floats, IntoSelf: true,
		Forms: sig.One("[*r:T] [gen:torch.Generator] size:sizes", func(c *sig.Call) error {
			if err := c.Tensor(0).Resize(c.Env, c.Sizes()...); err != nil {
				return err
			}
			return generator(c, 1).Fill(c.Env, c.Tensor(0), d)
		})}
}

// aliasFunctions keep the two tables of the alias method in a Lua list.
func aliasFunctions() []sig.Func {
	return []sig.Func{
		{Name: "multinomialAliasSetup", Doc: "Prepares to draw indices in proportion to the weights p, in constant time each.",
			Types: sig.Floats, Forms: sig.One("p:T [state:table]", aliasSetup)},
		{Name: "multinomialAlias", Doc: "Fills r with indices drawn from what multinomialAliasSetup returned.",
			Forms: sig.One("*r:LongTensor [gen:torch.Generator] state:table", func(c *sig.Call) error {
				aliases, keep := aliasTables(c.Table(2))
				if aliases == nil || keep == nil {
					return errors.New("the state should be what multinomialAliasSetup returned")
				}
				return generator(c, 1).AliasDraw(c.Env, c.Tensor(0), aliases, keep)
			})},
	}
}

func aliasTables(state *machine.Table) (aliases, keep *tensor.Tensor) {
	aliases, _ = luat.Unwrap[*tensor.Tensor](state.GetInt(1))
	keep, _ = luat.Unwrap[*tensor.Tensor](state.GetInt(2))
	return aliases, keep
}

func aliasSetup(c *sig.Call) error {
	state := c.Table(1)
	if state == nil {
		state = machine.NewTable(2, 0)
	}
	aliases, keep := aliasTables(state)
	if aliases == nil || keep == nil || aliases.Type() != tensor.Long || keep.Type() != c.Type {
		aliases, keep = tensor.Empty(tensor.Long), tensor.Empty(c.Type)
		state.SetInt(1, c.Wrap(c.L, aliases).Value())
		state.SetInt(2, c.Wrap(c.L, keep).Value())
	}
	if err := random.AliasSetup(c.Env, aliases, keep, c.Tensor(0)); err != nil {
		return err
	}
	return c.Return(state.Value())
}
