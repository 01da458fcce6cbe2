package tensor

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"runtime"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// mask is a checked Byte tensor of zeros and ones.
type mask struct {
	tensor *Tensor
	flags  []byte
	before []int // ones before each piece of grain flags, and then in all
}

// newMask checks that flags can mask x, and counts its ones.
func newMask(env *work.Env, x, flags *Tensor) (*mask, error) {
	if err := expectType(Byte, flags); err != nil {
		return nil, err
	}
	if flags.count() != x.count() {
		return nil, countError(&x.layout, &flags.layout)
	}
	flags, err := Contiguous(env, flags)
	if err != nil {
		return nil, err
	}
	m := &mask{tensor: flags, flags: Data[uint8](flags)}
	m.before = make([]int, len(m.flags)/grain+2)
	err = inParallel(env, len(m.flags), 1, func(lo, hi int) error {
		ones, ok := countOnes(m.flags[lo:hi])
		if !ok {
			return errorf(ErrRange, "Mask tensor can take 0 and 1 values only")
		}
		m.before[lo/grain+1] = ones
		return nil
	})
	for i := 1; i < len(m.before); i++ {
		m.before[i] += m.before[i-1]
	}
	return m, err
}

func (m *mask) ones() int { return m.before[len(m.before)-1] }

// countOnes also reports whether every flag is 0 or 1.
func countOnes(flags []byte) (ones int, ok bool) {
	var seen uint64
	for ; len(flags) >= 8; flags = flags[8:] {
		word := binary.LittleEndian.Uint64(flags)
		ones, seen = ones+bits.OnesCount64(word), seen|word
	}
	for _, flag := range flags {
		ones, seen = ones+int(flag), seen|uint64(flag)
	}
	return ones, seen&^0x0101010101010101 == 0
}

// MaskedSelect sets dst to a vector of the elements of x where flags, a Byte
// tensor of as many zeros and ones, has a one.
func MaskedSelect(env *work.Env, dst, x, flags *Tensor) error {
	m, err := newMask(env, x, flags)
	if err := cmp.Or(err, expectType(x.typ, dst)); err != nil {
		return err
	}
	if x, err = Contiguous(env, x); err != nil {
		return err
	}
	return produce(env, dst, []int{m.ones()}, []*Tensor{x, m.tensor}, func(out *Tensor) error {
		return loopsFor(x.typ).transferMasked(env, readChosen, x, out, m)
	})
}

// MaskedFill sets dst to v wherever flags has a one.
func MaskedFill(env *work.Env, dst, flags *Tensor, v Scalar) error {
	x, err := constant(dst.typ, v, []int{dst.count()})
	if err != nil {
		return err
	}
	return MaskedCopy(env, dst, flags, x)
}

// MaskedCopy puts the first elements of x, in order, where flags has a one.
func MaskedCopy(env *work.Env, dst, flags, x *Tensor) error {
	flags, err := apartFrom(env, dst, flags)
	if err != nil {
		return err
	}
	m, err := newMask(env, dst, flags)
	if err := cmp.Or(err, expectType(dst.typ, x)); err != nil {
		return err
	}
	if x.count() < m.ones() {
		return errorf(ErrShape, "the source has %d elements, but the mask has %d ones", x.count(), m.ones())
	}
	if run := x.merged(); run.dim > 1 {
		x, err = Clone(env, x)
	} else {
		x, err = apartFrom(env, dst, x)
	}
	if err != nil {
		return err
	}
	out, err := Contiguous(env, dst)
	if err != nil {
		return err
	}
	if err := loopsFor(dst.typ).transferMasked(env, writeChosen, out, x, m); err != nil || out == dst {
		return err
	}
	return Copy(env, dst, out)
}

// transferMasked pairs the flagged elements of a contiguous tensor with those
// of packed, which is one evenly spaced run.
func (typed[T]) transferMasked(env *work.Env, how transfer, masked, packed *Tensor, m *mask) error {
	var a, b array[T]
	if err := cmp.Or(a.capture(masked), b.capture(packed)); err != nil || m.ones() == 0 {
		return err
	}
	defer runtime.KeepAlive([]*Tensor{masked, packed, m.tensor})
	run := b.merged()
	stride := run.strides()[0]
	return inParallel(env, len(m.flags), 1, func(lo, hi int) error {
		first, end := m.before[lo/grain], m.before[lo/grain+1]
		switch {
		case first == end:
		case how == readChosen:
			compress(b.data[first:end], a.data[lo:hi], m.flags[lo:hi])
		default:
			spreadOut(a.data[lo:hi], m.flags[lo:hi], b.data[first*stride:], stride)
		}
		return nil
	})
}

// compress fills dst with the flagged elements of src. It stores every element
// and advances past the flagged, since a branch on each would be mispredicted.
func compress[T kernel.Real](dst, src []T, flags []byte) {
	k := 0
	for i, flag := range flags[:len(src)] {
		if uint(k) >= uint(len(dst)) {
			return
		}
		dst[k] = src[i]
		k += int(flag)
	}
}

// spreadOut is the reverse of compress. It leaves other elements untouched.
func spreadOut[T kernel.Real](dst []T, flags []byte, src []T, stride int) {
	k := 0
	for base := 0; base < len(flags); base += 64 {
		for set := packFlags(flags[base:]); set != 0; set &= set - 1 {
			dst[base+bits.TrailingZeros64(set)] = src[k]
			k += stride
		}
	}
}

// packFlags returns the first 64 flags as bits.
func packFlags(flags []byte) (set uint64) {
	if len(flags) < 64 {
		for i, flag := range flags {
			set |= uint64(flag) << i
		}
		return set
	}
	for i := 0; i < 64; i += 8 {
		// The product gathers the low bit of each byte in the top byte.
		set |= binary.LittleEndian.Uint64(flags[i:]) * 0x0102040810204080 >> 56 << i
	}
	return set
}

// Nonzero sets dst, a Long tensor, to a row of indices for each element of x
// that is not zero.
func Nonzero(env *work.Env, dst, x *Tensor) error {
	flags := Empty(Byte)
	if err := cmp.Or(expectType(Long, dst), Apply(env, kernel.OpNeScalar, flags, Args{X: x})); err != nil {
		return err
	}
	m, err := newMask(env, flags, flags)
	if err != nil {
		return err
	}
	sizes := flags.sizes()
	return produce(env, dst, []int{m.ones(), len(sizes)}, nil, func(out *Tensor) error {
		defer runtime.KeepAlive(out)
		all := Data[int64](out)
		return inParallel(env, len(m.flags), 1, func(lo, hi int) error {
			rows := all[m.before[lo/grain]*len(sizes):]
			for base := lo; base < hi; base += 64 {
				for set := packFlags(m.flags[base:hi]); set != 0; set &= set - 1 {
					i := base + bits.TrailingZeros64(set)
					for d := len(sizes) - 1; d > 0; d-- {
						rows[d], i = int64(i%sizes[d]+1), i/sizes[d]
					}
					rows[0], rows = int64(i+1), rows[len(sizes):]
				}
			}
			return nil
		})
	})
}
