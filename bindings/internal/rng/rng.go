// Package rng keeps each VM's default random generator, so that torch.manualSeed
// governs every module that draws from it.
package rng

import (
	"github.com/wicklua/wick/core/random"
	"github.com/wicklua/wick/vm/machine"
)

// Default returns the generator of a VM. It starts from an unpredictable seed.
func Default(r *machine.Runtime) *random.Generator {
	return machine.Local(r, func() *random.Generator { return random.New(random.FreshSeed()) })
}
