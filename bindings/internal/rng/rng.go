// Package rng keeps each VM's default random generator, so that torch.manualSeed
// governs every module that draws from it.
package rng

import (
	"github.com/wicklua/wick/core/random"
	"github.com/wicklua/wick/vm/machine"
)

// Default returns the generator of a VM. It starts from an unpredictable seed.
func Default(r *machine.Runtime) *random.Generator {
	return machine.Local(r, func() *generator {
		seed := random.FreshSeed()
		g := &generator{random.New(seed), seed}
		r.Borrow(g.stream) // Scripts can reach it, but Checkpoint sees to it.
		return g
	}).stream
}

type generator struct {
	stream *random.Generator
	fresh  uint64 // the seed that no script chose
}

// Checkpoint implements [machine.Restorer]. Unless the set-up chose a seed, each
// request gets an unpredictable one, as it would in a VM of its own.
func (g *generator) Checkpoint() func() bool {
	was := *g.stream
	chosen := was.InitialSeed() != g.fresh
	return func() bool {
		if chosen {
			*g.stream = was
		} else {
			g.stream.Seed(random.FreshSeed())
		}
		return true
	}
}
