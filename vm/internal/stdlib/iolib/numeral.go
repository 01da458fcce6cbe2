package iolib

import (
	"bufio"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// maxNumeral is longer than any float64 written out in full.
const maxNumeral = 2000

// readNumber is C's scanf("%lf"): it consumes white space and then whatever
// can begin a numeral, even if that turns out not to be one.
func readNumber(L *machine.Thread, in *bufio.Reader) (machine.Value, error) {
	var room [32]byte
	s := scanner{in: in, text: room[:0]}
	for skipped := 1; s.accept(" \t\n\v\f\r"); skipped++ {
		if s.text = s.text[:0]; skipped%bufferSize == 0 {
			L.Check(L.Runtime().Interrupted())
		}
	}
	if f, ok := machine.ParseNumber(s.numeral()); ok && len(s.text) < maxNumeral {
		return machine.Number(f), s.err
	}
	return machine.Nil, s.err
}

type scanner struct {
	in   *bufio.Reader
	text []byte
	err  error
}

// accept consumes the next byte if it is one of set.
func (s *scanner) accept(set string) bool {
	if s.err != nil || len(s.text) == maxNumeral {
		return false
	}
	var b byte
	if b, s.err = s.in.ReadByte(); s.err != nil {
		return false
	}
	if strings.IndexByte(set, b) < 0 {
		s.err = s.in.UnreadByte()
		return false
	}
	s.text = append(s.text, b)
	return true
}

// acceptRun reports whether there was at least one byte of set to consume.
func (s *scanner) acceptRun(set string) (found bool) {
	for s.accept(set) {
		found = true
	}
	return found
}

// acceptWord consumes as much of word as follows, in either case, and reports
// whether that was all of it.
func (s *scanner) acceptWord(word string) bool {
	for _, letter := range []byte(word) {
		if !s.accept(string([]byte{letter, letter - 'a' + 'A'})) {
			return false
		}
	}
	return true
}

func (s *scanner) numeral() string {
	const decimal = "0123456789"
	s.accept("+-")
	start := len(s.text)
	digits, exponent := decimal, "eE"
	zero := s.accept("0")
	if zero && s.accept("xX") {
		digits, exponent = decimal+"abcdefABCDEF", "pP"
	}
	whole := s.acceptRun(digits) || zero
	fraction := s.accept(".") && s.acceptRun(digits)
	switch end := len(s.text); {
	case end == start && s.acceptWord("inf"):
		s.acceptWord("inity")
	case end == start:
		s.acceptWord("nan")
	case (whole || fraction) && s.accept(exponent):
		if s.accept("+-"); !s.acceptRun(decimal) {
			return string(s.text[:end])
		}
	}
	return string(s.text)
}
