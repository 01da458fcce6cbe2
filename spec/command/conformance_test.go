package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// knownDifferences gives the reason for each recorded line that wick does not
// print, by its script and its label, which is what comes before the first tab.
// An entry that no longer differs fails the test. docs/lua.md has them for users.
var knownDifferences = map[string]map[string]string{
	"lua/limits":       {"locals_201": "a function can have more locals than LuaJIT's 200"},
	"lua/string_basic": {"removed_names": "the command loads torch, which adds string.gfind as Torch7 does"},
	"lua/syntax":       {"literal_int64": "1LL would not divide as a C value does, so such literals are only for integers beyond 2^53"},
}

func TestConformance(t *testing.T) {
	for _, script := range samples(t, "spec/command/testdata/conformance/*/*.lua") {
		stem := strings.TrimSuffix(script, ".lua")
		name := filepath.Base(filepath.Dir(stem)) + "/" + filepath.Base(stem)
		t.Run(name, func(t *testing.T) {
			recorded, err := os.ReadFile(stem + ".out")
			if err != nil {
				t.Fatal(err)
			}
			got := newShell(t).run(script)
			want, lines := strings.Split(string(recorded), "\n"), strings.Split(got.stdout, "\n")
			if got.status != 0 || len(lines) != len(want) {
				t.Fatalf("%d lines, want %d: %v", len(lines), len(want), got)
			}
			differs := map[string]bool{}
			for i := range want {
				label, _, _ := strings.Cut(want[i], "\t")
				if lines[i] == want[i] {
					continue
				}
				if differs[label] = true; knownDifferences[name][label] == "" {
					t.Errorf("line %d:\ngot  %s\nwant %s", i+1, lines[i], want[i])
				}
			}
			for label := range knownDifferences[name] {
				if !differs[label] {
					t.Errorf("%s no longer differs: take it out of knownDifferences", label)
				}
			}
		})
	}
}
