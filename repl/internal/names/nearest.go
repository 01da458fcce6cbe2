package names

import (
	"iter"
	"slices"
	"strings"
)

// Nearest returns the candidate that word is most likely a misspelling of, or
// "" if none is close. Letter case costs nothing.
func Nearest(word string, candidates iter.Seq[string]) string {
	best, least := "", float64(min(len(word)/5+2, len(word)))
	for _, candidate := range slices.Sorted(candidates) {
		d := float64(distance(strings.ToLower(word), strings.ToLower(candidate)))
		if len(candidate) != len(word) {
			d += 0.5 // breaks a tie in favour of the right number of keys
		}
		if d < least && candidate != word {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	before, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, above, row = above, row, before
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(above[j+1], row[j], above[j]) + 1
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], above[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
