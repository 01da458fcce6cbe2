package iolib

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/wicklua/wick/vm/machine"
)

// FuzzNumeral checks that the scanner takes a numeral from the front of its
// input and loses nothing, and that it takes all of what tonumber accepts.
func FuzzNumeral(f *testing.F) {
	for _, seed := range []string{"12", "-1.5e+3x", "0x1.8p1", ".5", "1e", "-", "infinity", "NaN", "0x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := scanner{in: bufio.NewReader(strings.NewReader(text))}
		numeral := s.numeral()
		rest, _ := io.ReadAll(s.in)
		if string(s.text)+string(rest) != text || !strings.HasPrefix(text, numeral) {
			t.Fatalf("took %q, giving %q, and left %q", s.text, numeral, rest)
		}
		// Unlike tonumber, C's scanf knows no binary numerals.
		_, isNumber := machine.ParseNumber(text)
		if isNumber && len(text) < maxNumeral && !strings.ContainsAny(text, " \t\n\v\f\rbB") && numeral != text {
			t.Fatalf("took only %q", numeral)
		}
	})
}

func TestNumeralsAreBounded(t *testing.T) {
	s := scanner{in: bufio.NewReader(strings.NewReader(strings.Repeat("9", 2*maxNumeral)))}
	if got := len(s.numeral()); got != maxNumeral {
		t.Errorf("took %d bytes", got)
	}
}
