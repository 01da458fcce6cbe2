package iolib

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTextModeReadsCRLFAsALineFeed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		raw := make([]byte, random.IntN(100))
		for i := range raw {
			raw[i] = "aaaa\r\r\r\n"[random.IntN(8)]
		}
		// The buffer is small, so that its end often parts a pair.
		s := &stream{text: true, in: bufio.NewReaderSize(strings.NewReader(string(raw)), 16)}
		var got []byte
		for _, err := s.in.Peek(1); !errors.Is(err, io.EOF); _, err = s.in.Peek(1) {
			if random.IntN(2) == 0 {
				got = append(got, s.take(1+random.IntN(20))...)
			} else {
				part, _ := s.takeLine()
				got = append(got, part...)
			}
		}
		if want := strings.ReplaceAll(string(raw), "\r\n", "\n"); string(got) != want {
			t.Fatalf("%q read as %q, want %q", raw, got, want)
		}
	}
}

func TestTextModeWritesALineFeedAsCRLF(t *testing.T) {
	for text, want := range map[bool]string{true: "a\r\nb\r\r\n", false: "a\nb\r\n"} {
		var file strings.Builder
		s := &stream{text: text, out: bufio.NewWriter(&file)}
		if err := errors.Join(s.writeText("a\nb\r\n"), s.flush()); err != nil || file.String() != want {
			t.Errorf("got %q (%v), want %q", file.String(), err, want)
		}
	}
}
