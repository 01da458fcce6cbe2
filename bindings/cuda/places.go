package cuda

import (
	"weak"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// places remembers which storages a script has put on the GPU or brought back
// from it. lua/cutorch/types.lua says what for.
type places struct {
	of      map[weak.Pointer[tensor.Storage]]string
	sweepAt int // the count at which dead storages are next dropped
}

func placesOf(c *sig.Call) *places {
	return machine.Local(c.Host, func() *places { return &places{of: map[weak.Pointer[tensor.Storage]]string{}} })
}

func (p *places) set(s *tensor.Storage, place string) {
	if s == nil {
		return
	}
	if p.of[weak.Make(s)] = place; len(p.of) > p.sweepAt {
		for key := range p.of {
			if key.Value() == nil {
				delete(p.of, key)
			}
		}
		p.sweepAt = 2*len(p.of) + 64
	}
}

func placesModule() vm.Module {
	return sig.Module{Name: "cutorch.places", Funcs: []sig.Func{
		sig.Function("set", "*x:Tensor place:string", "Notes where x's storage lies.", func(c *sig.Call) error {
			placesOf(c).set(c.Tensor(0).Storage(), c.String(1))
			return nil
		}),
		sig.Function("get", "x:Tensor", "Returns where x's storage lies, or '' if that is not known.", func(c *sig.Call) error {
			return c.ReturnString(placesOf(c).of[weak.Make(c.Tensor(0).Storage())])
		}),
	}}.Build()
}
