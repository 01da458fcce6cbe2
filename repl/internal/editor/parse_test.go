package editor

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzKeys(f *testing.F) {
	f.Add("a\x1b[1~é\x1b[[A\x00\x1b\x1bb\x1b[200~\x04\x1b[A\u202e\x1b[201~\x1b[1;\x03\xff\r\n")
	f.Fuzz(func(t *testing.T, typed string) {
		typed = strings.ReplaceAll(typed, "\t", "") // Its meaning depends on what comes with it.
		whole, _ := io.ReadAll(&keyReader{from: strings.NewReader(typed)})
		slow, _ := io.ReadAll(&keyReader{from: iotest.OneByteReader(strings.NewReader(typed))})
		if string(whole) != string(slow) {
			t.Errorf("at once %q, but byte by byte %q", whole, slow)
		}
		for _, key := range strings.NewReplacer("\x1bb", "", "\x1bf", "", "\x1bd", "").Replace(string(whole)) {
			if key < ' ' && !strings.ContainsRune(commands, key) {
				t.Errorf("readline got %q", key)
			}
		}
	})
}

func FuzzHistory(f *testing.F) {
	f.Add("\uFEFFa\r\n\n..> b\nif x then\n..> \n..> ..> end")
	f.Fuzz(func(t *testing.T, content string) {
		content = "first\n" + content
		entries := parseHistory(content)
		if again := parseHistory(formatHistory(entries...)); !slices.Equal(entries, again) {
			t.Errorf("%q came back as %q", entries, again)
		}
	})
}

func TestHistoryFilesOfEveryReleaseAreRead(t *testing.T) {
	got := parseHistory("x = 1\r\n\n\tprint(x)\nif x then\n..> \tf()\n..> \n..> end\n")
	if want := []string{"x = 1", "\tprint(x)", "if x then\n\tf()\n\nend"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
