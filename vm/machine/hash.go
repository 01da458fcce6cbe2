package machine

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// The seeds differ in each process, so that no input can be made of colliding
// keys. Tables iterate in the order of insertion, so scripts cannot tell.
var (
	longSeed   = maphash.MakeSeed()
	shortSeeds = [2]uint64{rand.Uint64(), rand.Uint64()}
)

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func hashWords(a, b uint64) uint64 {
	return mix(mix(a^shortSeeds[0], b^shortSeeds[1]), 0x9e3779b97f4a7c15)
}

func fourBytes(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// hashString reads a short string as two words that may overlap. Strings are not
// interned and carry no hash, so this runs for every key that is not a constant.
func hashString(s string) uint64 {
	var a, b uint64
	switch n := len(s); {
	case n > 16:
		return maphash.String(longSeed, s)
	case n >= 4:
		middle := n / 8 * 4
		a, b = fourBytes(s)<<32|fourBytes(s[middle:]), fourBytes(s[n-4:])<<32|fourBytes(s[n-4-middle:])
	case n > 0:
		a = uint64(s[0])<<16 | uint64(s[n/2])<<8 | uint64(s[n-1])
	}
	return hashWords(a, b+uint64(len(s))*longMultiplier)
}

// longMultiplier spreads a length over a whole word.
const longMultiplier = 0xd6e8feb86659fd93

// hashIndex gives neighbouring keys neighbouring buckets, in runs too short to flood a table with.
func hashIndex(n int) uint64 { return hashWords(uint64(n>>6), 0) + uint64(n&63) }

// hash gives equal values equal hashes.
func (v Value) hash() uint64 {
	switch {
	case v.IsString():
		return hashString(v.text())
	case v.IsNumber():
		if n, whole := v.index(); whole {
			return hashIndex(n)
		}
		return hashWords(v.u, 0)
	case v.isObject():
		return hashWords(uint64(v.Address()), 0)
	case v.u != tagWide:
		return hashWords(v.u, 0)
	}
	if nearest := Number(v.wide().float()); nearest.Is(v) {
		return nearest.hash()
	}
	return hashWords(v.wide().magnitude, 1)
}

// Key is a name whose hash is known, for a field that Go code looks up often.
type Key struct {
	value Value
	hash  uint32
}

// NewKey returns the key for a name. Any goroutine may use it.
func NewKey(name string) Key { return Key{String(name), uint32(hashString(name))} }

// Value returns the key as a string.
func (k Key) Value() Value { return k.value }
