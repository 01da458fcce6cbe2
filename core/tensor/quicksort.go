package tensor

import (
	"cmp"
	"slices"

	"github.com/wicklua/wick/core/kernel"
)

// Scripts depend on the order in which Torch leaves equal keys, and that is an
// accident of its algorithm: Sedgewick's median-of-three quicksort. So this
// file makes exactly the exchanges of that algorithm. It gains its speed by
// finding them without branching on the keys, as BlockQuicksort does.

// entry is a key and the place it came from.
type entry[T kernel.Real] struct {
	key   T
	place uint32
}

const (
	// leafLen is the longest part that is left to insertion sort.
	leafLen = 10

	// maxDepth is how often a part is divided before the input is taken to be
	// one that needs quadratic time, and another algorithm finishes it.
	maxDepth = 512

	// scanLen is how many keys are scanned at a time.
	scanLen = 128

	// shortestBatch is the length below which batches cost more than the branches that they save.
	shortestBatch = 8
)

// sorter orders entries by ascending key.
type sorter[T kernel.Real] struct {
	meter
	tooHigh, tooLow [scanLen]uint32
}

// partition divides more than two entries into e[:low], at or below a pivot,
// and e[high:], at or above it. What lies between is in its final place.
func (s *sorter[T]) partition(e []entry[T]) (low, high int, err error) {
	last := len(e) - 1
	e[1], e[last/2] = e[last/2], e[1]
	orderPair(&e[1], &e[last])
	orderPair(&e[0], &e[last])
	orderPair(&e[1], &e[0])
	pivot := e[0].key

	i, j := 1, last
	if len(e) > shortestBatch {
		if i, j, err = s.exchangeInBatches(e, pivot); err != nil {
			return 0, 0, err
		}
	}
	for {
		for i++; e[i].key < pivot; i++ {
		}
		for j--; e[j].key > pivot; j-- {
		}
		if j < i {
			break
		}
		e[i], e[j] = e[j], e[i]
	}
	e[0], e[j] = e[j], e[0]
	return j, i, nil
}

func orderPair[T kernel.Real](a, b *entry[T]) {
	if a.key > b.key {
		*a, *b = *b, *a
	}
}

// exchangeInBatches lists the entries at which the two scans of a partition
// would stop, and exchanges them in pairs until the scans are about to meet. It
// returns the last pair.
func (s *sorter[T]) exchangeInBatches(e []entry[T], pivot T) (i, j int, err error) {
	i, j, err = 1, len(e)-1, s.spend(min(len(e), scanLen))
	up, down := i+1, j // e[up:down] would be unseen, if the scans did not pass each other
	var highs, lows []uint32
	for err == nil {
		if len(highs) == 0 {
			if up >= j {
				return i, j, nil
			}
			end := min(up+scanLen, j)
			highs, up = s.tooHigh[:scanUp(&s.tooHigh, e[:end], up, pivot)], end
		}
		if len(lows) == 0 {
			if down <= i+1 {
				return i, j, nil
			}
			start := max(down-scanLen, i+1)
			lows, down = s.tooLow[:scanDown(&s.tooLow, e[:down], start, pivot)], start
		}
		pairs := min(len(highs), len(lows))
		for k, a := range highs[:pairs] {
			b := lows[k]
			if a >= b {
				return i, j, nil
			}
			i, j = int(a), int(b)
			e[i], e[j] = e[j], e[i]
		}
		highs, lows, err = highs[pairs:], lows[pairs:], s.spend(scanLen)
	}
	return i, j, err
}

// scanUp lists the places from start on whose keys are not below pivot.
func scanUp[T kernel.Real](stops *[scanLen]uint32, e []entry[T], start int, pivot T) (n uint) {
	for at := uint(start); at < uint(len(e)); at++ {
		stops[n%scanLen] = uint32(at)
		n += oneUnless(e[at].key < pivot)
	}
	return n
}

// scanDown lists, last first, the places from start on whose keys are not above pivot.
func scanDown[T kernel.Real](stops *[scanLen]uint32, e []entry[T], start int, pivot T) (n uint) {
	e = e[start:]
	for at := len(e) - 1; at >= 0; at-- {
		stops[n%scanLen] = uint32(start + at)
		n += oneUnless(e[at].key > pivot)
	}
	return n
}

// oneUnless compiles to no branch.
func oneUnless(condition bool) uint {
	if condition {
		return 0
	}
	return 1
}

// divide partitions e until no part is longer than leaf. If it is given parts,
// it appends those that are left.
func (s *sorter[T]) divide(e []entry[T], leaf, depth int, parts *[][]entry[T]) error {
	for ; len(e) > leaf; depth++ {
		if depth > maxDepth {
			sortPlainly(e)
			return nil
		}
		low, high, err := s.partition(e)
		if err != nil {
			return err
		}
		shorter, longer := e[:low], e[high:]
		if len(shorter) > len(longer) {
			shorter, longer = longer, shorter
		}
		if err := s.divide(shorter, leaf, depth+1, parts); err != nil {
			return err
		}
		e = longer
	}
	if parts != nil {
		*parts = append(*parts, e)
	}
	return nil
}

func sortPlainly[T kernel.Real](e []entry[T]) {
	slices.SortFunc(e, func(a, b entry[T]) int { return cmp.Compare(a.key, b.key) })
}

// sort orders e. If alone is set, no other sort is running, and it may take
// every core.
func (s *sorter[T]) sort(e []entry[T], alone bool) error {
	var err error
	switch {
	case len(e) <= leafLen+1:
	case alone && len(e) > grain:
		err = s.divideInParallel(e)
	default:
		err = s.divide(e, leafLen, 0, nil)
	}
	for i := len(e) - 2; i >= 0 && err == nil; i-- {
		moving, j := e[i], i
		for ; j+1 < len(e) && e[j+1].key < moving.key; j++ {
			e[j] = e[j+1]
		}
		e[j] = moving
		if i%grain == grain-1 {
			err = s.env.Err()
		}
	}
	return err
}

func (s *sorter[T]) divideInParallel(e []entry[T]) error {
	var parts [][]entry[T]
	if err := s.divide(e, len(e)/8, 0, &parts); err != nil {
		return err
	}
	env := s.env
	return inParallel(env, len(parts), grain, func(lo, _ int) error {
		helper := sorter[T]{meter: meter{env: env}}
		return helper.divide(parts[lo], leafLen, 0, nil)
	})
}

// selectAt puts at e[k] the entry that a sort would, with none greater before
// it and none less after.
func (s *sorter[T]) selectAt(e []entry[T], k int) error {
	for depth := 0; len(e) > 2; depth++ {
		if depth > maxDepth {
			sortPlainly(e)
			return nil
		}
		switch low, high, err := s.partition(e); {
		case err != nil:
			return err
		case k < low:
			e = e[:low]
		case k == low:
			return nil
		default:
			e, k = e[high:], k-high
		}
	}
	if len(e) == 2 {
		orderPair(&e[0], &e[1])
	}
	return nil
}
