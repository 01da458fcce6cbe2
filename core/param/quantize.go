package param

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/wicklua/wick/core/work"
)

var errTableFull = errors.New("the table is full")

// quantize writes a table, and the index in it of each float. That is exact if
// they have few enough different values, as after scaling a quantized tensor.
func quantize(env *work.Env, table, indices []byte, floats []float32) error {
	places := make(map[uint32]byte, tableSize)
	err := inPieces(env, floats, func(piece []float32, start int) error {
		for i, f := range piece {
			bits := math.Float32bits(f)
			place, known := places[bits]
			if !known {
				if len(places) == tableSize {
					return errTableFull
				}
				place = byte(len(places))
				places[bits] = place
				binary.LittleEndian.PutUint32(table[4*int(place):], bits)
			}
			indices[start+i] = place
		}
		return nil
	})
	if errors.Is(err, errTableFull) {
		return quantizeEvenly(env, table, indices, floats)
	}
	return err
}

// quantizeEvenly rounds each float to the nearest of evenly spaced levels.
func quantizeEvenly(env *work.Env, table, indices []byte, floats []float32) error {
	low, high := math.Inf(1), math.Inf(-1)
	err := inPieces(env, floats, func(piece []float32, _ int) error {
		for _, f := range piece {
			if Float(f).nonFinite() {
				return fmt.Errorf("a table cannot hold %g among more than %d different values", f, tableSize)
			}
			low, high = min(low, float64(f)), max(high, float64(f))
		}
		return nil
	})
	if err != nil {
		return err
	}
	step := (high - low) / (tableSize - 1)
	for i := range tableSize {
		binary.LittleEndian.PutUint32(table[4*i:], math.Float32bits(float32(low+step*float64(i))))
	}
	return inPieces(env, floats, func(piece []float32, start int) error {
		for i, f := range piece {
			indices[start+i] = byte(math.Round((float64(f) - low) / step))
		}
		return nil
	})
}
