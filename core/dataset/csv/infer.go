package csv

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/wicklua/wick/core/dataset"
)

// A survey is what the first pass learns of one column.
type survey struct {
	name        string
	looksNumber bool // whether its name could as well be data

	possible     readings // that fit every cell
	filled, bare bool     // whether it has a value; and one without quotes
	inexact      bool     // whether it has an integer that a double would round
	marked       string   // its first number with a point or a comma in it
	markedLine   int
	comma        bool // whether any number has a comma
}

func (s *survey) observe(c cell, line int) {
	text := bytes.TrimSpace(c.text)
	s.bare = s.bare || !c.quoted && len(text) > 0
	if isNull(text) {
		return
	}
	if s.filled = true; s.possible == 0 {
		return
	}
	s.possible = readingsOf(text, s.possible)
	if s.possible&asNumber == 0 {
		return
	}
	if s.marked == "" && bytes.ContainsAny(text, ".,") {
		s.marked, s.markedLine = string(text), line
	}
	s.comma = s.comma || bytes.IndexByte(text, ',') >= 0
	if len(text) > 15 {
		n, _ := parseNumber(text, '.', false)
		s.inexact = s.inexact || n.whole && (n.float >= 1<<63 || int64(n.float) != n.integer)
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
	var doubtful *survey
	var point bool
	for i := range surveys {
		switch s := &surveys[i]; {
		case s.marked == "":
		case s.possible&asNumber == asCommaNumber && s.comma && separator == ';':
			return ',', nil
		case s.possible&asNumber == asPointNumber:
			point = true
		case s.possible&asNumber == asNumber && (s.comma || separator == ';'):
			doubtful = cmp.Or(doubtful, s)
		}
	}
	if doubtful != nil && !point {
		return 0, fmt.Errorf("line %d: %q in column %q may have a fraction or thousands: give the option decimal as '.' or ',', or its type as string",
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
