package random

import (
	"fmt"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// AliasSetup builds the tables of Walker's alias method, from which
// [Generator.AliasDraw] draws in constant time. A draw picks a slot i evenly,
// and gives category i with probability keep[i], and otherwise category
// aliases[i]. Categories are numbered from 1, and weights need not sum to 1.
func AliasSetup(env *work.Env, aliases, keep, weights *tensor.Tensor) error {
	shares, err := copyOf[float64](env, weights)
	if err != nil {
		return err
	}
	total, err := totalWeight(env, shares)
	if err != nil {
		return err
	}
	n := len(shares)
	room, err := work.Make[int64](env, 2*n)
	if err != nil {
		return err
	}

	// Slots with less than a full share are stacked from the front of pending,
	// and the others from its back.
	donors, pending := room[:n], room[n:]
	poor, rich := 0, n
	for i, weight := range shares {
		shares[i], donors[i] = weight/total*float64(n), int64(i)+1
		if shares[i] < 1 {
			pending[poor] = int64(i)
			poor++
		} else {
			rich--
			pending[rich] = int64(i)
		}
	}
	for step := 0; poor > 0 && rich < n; step++ {
		if err := poll(env, step); err != nil {
			return err
		}
		taker, giver := pending[poor-1], pending[rich]
		donors[taker] = giver + 1
		shares[giver] -= 1 - shares[taker]
		if shares[giver] < 1 {
			pending[poor-1] = giver
			rich++
		} else {
			poor--
		}
	}
	for i, donor := range donors {
		if donor == int64(i)+1 { // within rounding of a full share
			shares[i] = 1
		}
	}
	if err := deliver(env, aliases, donors, n); err != nil {
		return err
	}
	return deliver(env, keep, shares, n)
}

// AliasDraw sets every element of dst to a category drawn from the tables that
// [AliasSetup] built.
func (g *Generator) AliasDraw(env *work.Env, dst, aliases, keep *tensor.Tensor) error {
	if aliases.Dim() != 1 || !aliases.SameSize(keep) {
		return fmt.Errorf("%w: the alias tables should be vectors of one length", tensor.ErrShape)
	}
	slots := float64(aliases.Len())
	return fill(env, dst, g.integers[:], func(block []int64) error {
		for i := range block {
			slot := int(g.Float64() * slots)
			share, err := keep.At(slot)
			if err != nil {
				return err
			}
			donor, err := aliases.At(slot)
			if err != nil {
				return err
			}
			block[i] = donor.Int()
			if g.Float64() < share.Float() {
				block[i] = int64(slot) + 1
			}
		}
		return nil
	})
}
