package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// knownDifferences counts, for each sample script, the lines of LuaJIT's output
// that wick does not print. docs/lua.md gives the reasons.
var knownDifferences = map[string]int{
	"lua/arithmetic": 1, "lua/dump_debug": 1, "lua/limits": 2, "lua/metamethods": 4,
	"lua/number_format": 1, "lua/string_basic": 1, "lua/syntax": 1,
}

func TestConformance(t *testing.T) {
	for _, script := range shared(t, "conformance/*/*.lua") {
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
			var differences []string
			for i := range want {
				if lines[i] != want[i] {
					differences = append(differences, "got  "+lines[i], "want "+want[i])
				}
			}
			if len(differences)/2 > knownDifferences[name] {
				t.Error(strings.Join(slices.Insert(differences, 0, "differences:"), "\n"))
			}
		})
	}
}
