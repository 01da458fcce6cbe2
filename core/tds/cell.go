package tds

import "math"

// A cell is a value in 8 bytes. A number is its own bits. Everything else is a
// tag in the top 16 bits and a payload in the rest, which as a float64 would be
// a NaN; real NaNs are all stored as one pattern that is not a tag.
type cell uint64

const (
	payloadBits = 48
	payloadMask = 1<<payloadBits - 1

	nanCell   cell = 0x7FF8 << payloadBits
	nilCell   cell = 0xFFF9 << payloadBits
	falseCell cell = 0xFFFA << payloadBits
	trueCell  cell = 0xFFFB << payloadBits
	stringTag cell = 0xFFFC << payloadBits // the payload is a place in the arena
	objectTag cell = 0xFFFD << payloadBits // the payload indexes store.objects
)

func numberCell(f float64) cell {
	if math.IsNaN(f) {
		return nanCell
	}
	return cell(math.Float64bits(f))
}

func boolCell(b bool) cell {
	if b {
		return trueCell
	}
	return falseCell
}

func (c cell) isNumber() bool  { return c < nilCell }
func (c cell) isString() bool  { return c.tag() == stringTag }
func (c cell) isObject() bool  { return c.tag() == objectTag }
func (c cell) tag() cell       { return c &^ payloadMask }
func (c cell) payload() int    { return int(c & payloadMask) }
func (c cell) number() float64 { return math.Float64frombits(uint64(c)) }
