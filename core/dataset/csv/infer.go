package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/digits"
)

// A survey is what the first pass learns of one column.
type survey struct {
	name        string
	looksNumber bool // whether its name could as well be data

	possible     readings // that fit every cell
	filled, bare bool     // whether it has a value; and one without quotes
	overlong     tally    // the lines with more digits than a double keeps
	inexact      bool     // whether it has an integer that a double would round
	marked       string   // its first number with a point or a comma in it
	markedLine   int
	comma        bool // whether any number has a comma
	strays
}

// strays counts what keeps a column from being numbers. If it is only a few
// cells, or numbers as a spreadsheet displays them, to return strings without a
// word would hide a fault in the data.
type strays struct {
	numbers, words int
	coded          bool // whether it has digits that are no number, such as 007
	first          string
	firstLine      int
}

// manyWords is how many make a column text, whatever else it has.
const manyWords = 50

func (s *strays) count(text []byte, line int) {
	if _, isCode := parseNumber(text, '.', false); isCode {
		s.coded = true
		return
	}
	core := bytes.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune("()%- ", r) })
	isError := text[0] == '#' && bytes.ContainsAny(text[len(text)-1:], "!?") // as in #DIV/0!
	if !isError && readingsOf(core, asNumber) == 0 {
		s.words++
	}
	if s.first == "" {
		s.first, s.firstLine = string(text), line
	}
}

// checkStrays refuses a column that is numbers but for some strays.
func (s *survey) checkStrays() error {
	if s.first == "" || s.numbers == 0 || s.coded || !s.bare || s.words >= manyWords || s.numbers < 20*s.words {
		return nil
	}
	return fmt.Errorf("line %d: %.60q in column %q is not a plain number, as others there are: mend it, or give it a type in the option types",
		s.firstLine, s.first, s.name)
}

func (s *survey) observe(c cell, line int) {
	text := bytes.TrimSpace(c.text)
	s.bare = s.bare || !c.quoted && len(text) > 0
	if isNull(text) {
		return
	}
	if s.filled = true; s.possible == 0 && (s.coded || s.words >= manyWords) {
		return
	}
	r := readingsOf(text, asAnything)
	if r&asNumber == 0 {
		s.count(text, line)
	} else if !c.quoted || bytes.IndexByte(text, ',') >= 0 { // needless quotes say that it is text
		s.numbers++
	}
	if s.possible &= r; s.possible&asNumber == 0 {
		return
	}
	if s.marked == "" && bytes.ContainsAny(text, ".,") {
		s.marked, s.markedLine = string(text), line
	}
	s.comma = s.comma || bytes.IndexByte(text, ',') >= 0
	if len(text) > 15 {
		n, _ := parseNumber(text, '.', false)
		s.inexact = s.inexact || n.whole && (n.float >= 1<<63 || int64(n.float) != n.integer)
		if !n.whole && digits.Overlong(text, n.float) {
			s.overlong.add(line)
		}
	}
}

// settleQuotes makes text of the columns that are always quoted, unless all are.
func settleQuotes(surveys []survey) {
	for _, witness := range surveys {
		if !witness.bare {
			continue
		}
		for i := range surveys {
			if s := &surveys[i]; s.filled && !s.bare {
				s.possible = 0
			}
		}
		return
	}
}

// decimalMark returns the mark that the numbers of a file use. A comma is taken
// for one only between semicolons, since elsewhere 1,2 is as likely a list.
func decimalMark(surveys []survey, separator byte) (byte, error) {
	var doubtful, listed *survey
	var point bool
	for i := range surveys {
		switch s := &surveys[i]; {
		case s.marked == "":
		case s.possible&asNumber == asCommaNumber && s.comma && separator == ';':
			return ',', nil
		case s.possible&asNumber == asCommaNumber && s.comma:
			listed = cmp.Or(listed, s)
		case s.possible&asNumber == asPointNumber:
			point = true
		case s.possible&asNumber == asNumber && (s.comma || separator == ';'):
			doubtful = cmp.Or(doubtful, s)
		}
	}
	if listed != nil && !point {
		return 0, fmt.Errorf("line %d: %q in column %q may be a number or a list: give the option decimal as ',', or the option types",
			listed.markedLine, listed.marked, listed.name)
	}
	if doubtful != nil && !point {
		return 0, fmt.Errorf("line %d: %q in column %q may have a fraction or thousands: give the option decimal as '.' or ',', or the option types",
			doubtful.markedLine, doubtful.marked, doubtful.name)
	}
	return '.', nil
}

// typ returns the type that holds every cell without loss.
func (s *survey) typ(decimal byte) dataset.Type {
	number, integer := asPointNumber, asPointInteger
	if decimal == ',' && (s.possible&asCommaNumber != 0 || s.comma) {
		number, integer = asCommaNumber, asCommaInteger
	}
	switch {
	case !s.filled:
	case s.possible&asBool != 0:
		return dataset.Bool
	case s.possible&integer != 0:
		return dataset.Long
	case s.possible&number != 0 && !s.inexact:
		return dataset.Double
	}
	return dataset.String
}
