package param

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	wantParts(t, err.Error(), parts...)
}

func wantParts(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func wantEqual[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// expand writes out a graph in which | is a line break, H the magic number and I an input.
func expand(short string) []byte {
	lines := strings.Split(short, "|")
	for i, line := range lines {
		if long, ok := map[string]string{"H": textMagic, "I": "Input in 0 1 a"}[line]; ok {
			lines[i] = long
		}
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// netOf returns the net of some layers, with no header to be wrong.
func netOf(layers string) *Net {
	n := must(ParseGraph(nil, expand("H|1 1|"+layers)))
	n.notes = nil
	return n
}

func layerOf(line string) *Layer { return netOf(line).Layers[0] }

func textOf(n *Net) []byte {
	var b bytes.Buffer
	return must(&b, n.WriteText(nil, &b)).Bytes()
}

func binaryOf(n *Net) []byte {
	var b bytes.Buffer
	return must(&b, n.WriteBinary(nil, &b)).Bytes()
}

func weightsOf(n *Net) []byte {
	var b bytes.Buffer
	return must(&b, n.WriteWeights(nil, &b)).Bytes()
}

// shortOf undoes netOf.
func shortOf(n *Net) string {
	lines := strings.Split(strings.TrimSpace(string(textOf(n))), "\n")[2:]
	for i, line := range lines {
		if lines[i] = strings.Join(strings.Fields(line), " "); lines[i] == "Input in 0 1 a" {
			lines[i] = "I"
		}
	}
	return strings.Join(lines, "|")
}

func report(n *Net) string {
	var b strings.Builder
	for _, p := range must(n.Check(nil)) {
		fmt.Fprintln(&b, p)
	}
	return b.String()
}

func words(w ...int) []byte { return appendWords(nil, w...) }

func floatWord(f float32) int { return int(int32(Float(f).word)) }

// corpusFile returns one of the real models' files, or skips the test.
func corpusFile(t testing.TB, name string) []byte {
	t.Helper()
	const folder = "../../../shared/param/corpus"
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("%s is absent", folder)
	}
	return must(os.ReadFile(filepath.Join(folder, name)))
}

func corpusTable(t testing.TB, name string) (rows [][]string) {
	for line := range strings.Lines(string(corpusFile(t, name))) {
		rows = append(rows, strings.Fields(line))
	}
	return rows[1:]
}
