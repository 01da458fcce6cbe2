package random

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// StateBytes is the length of a generator's saved state.
const StateBytes = 5048

// savedState is the memory of Torch7's generator on a 64-bit little-endian
// machine, which is what its getRNGState returns and its .t7 files hold.
type savedState struct {
	Seed uint64
	// Left is one more than the number of unread words.
	Left, Seeded         int32
	Next                 uint64
	Words                [stateWords]uint64
	Turn, Height, Radius float64
	HasSpare             int32
	_                    int32
}

// MarshalBinary returns the state in Torch7's layout, [StateBytes] long.
func (g *Generator) MarshalBinary() ([]byte, error) {
	saved := savedState{
		Seed: g.seed, Left: int32(g.unread + 1), Seeded: 1, Next: uint64(g.next),
		Turn: g.turn, Height: g.height, Radius: g.radius,
	}
	for i, word := range g.words {
		saved.Words[i] = uint64(word)
	}
	if g.hasSpare {
		saved.HasSpare = 1
	}
	return binary.Append(make([]byte, 0, StateBytes), binary.LittleEndian, &saved)
}

// UnmarshalBinary restores a state that [Generator.MarshalBinary] or Torch7
// saved. After an error the generator is as it was.
func (g *Generator) UnmarshalBinary(data []byte) error {
	if len(data) != StateBytes {
		return fmt.Errorf("RNG state is wrong size: %d bytes, not %d", len(data), StateBytes)
	}
	var saved savedState
	if _, err := binary.Decode(data, binary.LittleEndian, &saved); err != nil {
		return err
	}
	unread := int(saved.Left) - 1
	if saved.Seeded != 1 || unread < 0 || unread >= stateWords || saved.Next > uint64(stateWords-unread) {
		return errors.New("invalid RNG state")
	}
	*g = Generator{
		seed: saved.Seed, next: int(saved.Next), unread: unread,
		turn: saved.Turn, height: saved.Height, radius: saved.Radius, hasSpare: saved.HasSpare != 0,
	}
	for i, word := range saved.Words {
		g.words[i] = uint32(word)
	}
	return nil
}
