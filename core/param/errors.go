package param

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits on input. Each is far above what real models have.
const (
	maxString     = 255 // ncnn's own, for names too
	maxArray      = 1 << 24
	maxRecords    = 1 << 16 // in a binary dictionary, whose ids may repeat
	maxGraphBytes = 1 << 28
	maxLayers     = 1 << 20
	maxLinks      = 1 << 22 // inputs and outputs of all layers together
)

// Error is a fault at some place in the input.
type Error struct {
	// Line and Column count from 1, and are 0 in binary input.
	Line, Column int
	// Offset is the number of bytes before the fault in binary input.
	Offset int
	// Layer is the name of the layer that was being read, if any.
	Layer string
	Err   error
}

func (e *Error) Error() string {
	place := fmt.Sprintf("offset %d", e.Offset)
	if e.Line > 0 {
		place = fmt.Sprintf("line %d, column %d", e.Line, e.Column)
	}
	if e.Layer != "" {
		place += ": layer " + quote(e.Layer)
	}
	return place + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// quote makes a piece of the input fit for a message.
func quote(s string) string { return "'" + printable(shorten(s, 80)) + "'" }

// shown makes a name fit for a table or a drawing.
func shown(name string) string { return printable(shorten(name, maxString)) }

func shorten(s string, most int) string {
	if len(s) > most {
		return s[:most] + "..."
	}
	return s
}

// printable escapes whatever a terminal would act on.
func printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return s
	}
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

// counted returns "1 layer" or "2 layers".
func counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
