package csv

import (
	"fmt"
	"strconv"
	"strings"
)

// A tally counts the lines or rows where something happened, and remembers the first few.
type tally struct {
	count int
	first []string
}

func (t *tally) add(number int) {
	const remembered = 10
	if t.count++; t.count <= remembered {
		t.first = append(t.first, strconv.Itoa(number))
	}
}

// spell gives "line 3", "lines 3, 7" or "lines 3, 7 and 20 more".
func (t *tally) spell(noun string) string {
	if t.count > 1 {
		noun += "s"
	}
	text := noun + " " + strings.Join(t.first, ", ")
	if more := t.count - len(t.first); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
