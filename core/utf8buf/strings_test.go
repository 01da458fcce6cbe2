package utf8buf

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/work"
)

func pack(t testing.TB, texts ...string) Strings {
	t.Helper()
	s, err := Of(nil, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func unpack(s Strings) []string {
	texts := make([]string, s.Len())
	for i := range texts {
		texts[i] = string(s.At(i))
	}
	return texts
}

func expect(t testing.TB, s Strings, want ...string) {
	t.Helper()
	if got := unpack(s); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestViewOfAViewCopiesNothing(t *testing.T) {
	s := pack(t, "Ł", "ï", "", "🕯", "nul\x00", "\xff")
	view := s.Slice(1, 6).Slice(2, 5)
	expect(t, view, "🕯", "nul\x00", "\xff")
	if &view.At(0)[0] != &s.At(3)[0] {
		t.Error("the view has bytes of its own")
	}
}

func TestGather(t *testing.T) {
	s := pack(t, "skipped", "a", "bb", "ccc").Slice(1, 4)
	got, err := s.Gather(nil, []int64{2, 0, 2})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, got, "ccc", "a", "ccc")
	for _, i := range []int64{-1, 3} {
		_, err := s.Gather(nil, []int64{i})
		if _, ok := errors.AsType[*IndexError](err); !ok {
			t.Errorf("index %d: got %v", i, err)
		}
	}
}

func TestSizesAreChecked(t *testing.T) {
	for _, n := range []int{-1, 1 << 60} {
		if _, err := Blank(nil, n); err == nil {
			t.Errorf("Blank(%d) succeeded", n)
		}
	}
	full := errors.New("full")
	env := &work.Env{Reserve: func(int64) error { return full }}
	if _, err := Of(env, "a"); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestReadLines(t *testing.T) {
	long := strings.Repeat("é", 100_000)
	for text, want := range map[string][]string{
		"":                                    {},
		"\n":                                  {""},
		"a\n\né":                              {"a", "", "é"},
		"\xef\xbb\xbfa\r\n\r\né\r\n":          {"a", "", "é"},
		"a\r\ré\r":                            {"a", "", "é"},
		"\xff\xfea\x00\n\x00\n\x00\xe9\x00":   {"a", "", "é"},
		"stray\rreturn\nb\n":                  {"stray\rreturn", "b"},
		long + "\n" + long + "\r\n" + "short": {long, long, "short"},
	} {
		s, err := ReadLines(nil, strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, s, want...)
	}
	_, err := ReadLines(nil, strings.NewReader("a\ncaf\xe9\n"))
	if err == nil || err.Error() != "line 2: the text is not UTF-8" {
		t.Errorf("got %v", err)
	}
}

func FuzzReadLines(f *testing.F) {
	f.Add("\xef\xbb\xbfa\r\n\nb")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ReadLines(nil, strings.NewReader(text))
		if err == nil && s.Len() > len(text) {
			t.Errorf("%d lines in %d bytes", s.Len(), len(text))
		}
	})
}
