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
	"lua/arithmetic":    {"negzero_runtime": "gopher-lua takes -0 for its shared 0"},
	"lua/number_format": {"negzero_product": "gopher-lua takes -0 for its shared 0"},
	"lua/dump_debug":    {"count_hook": "gopher-lua has no hooks"},
	"lua/limits": {
		"locals_199_and_call": "gopher-lua has 200 registers",
		"arguments_220":       "gopher-lua has 200 registers",
	},
	"lua/metamethods": {
		"lt_with_number":     "gopher-lua compares only operands with the same metamethod",
		"le_one_side":        "gopher-lua compares only operands with the same metamethod",
		"unm_argument_count": "gopher-lua gives __unm one argument",
		"callable_handler":   "gopher-lua wants a metamethod to be a function",
	},
	"lua/string_basic": {"removed_names": "the command loads torch, which adds string.gfind as Torch7 does"},
	"lua/syntax":       {"literal_int64": "1LL is a C value, and there are none"},
}

// knownFailures gives the reason for each script that fails as a whole. These
// are skipped, since several fail by taking seconds or hundreds of megabytes.
var knownFailures = map[string]string{
	"cases/apply_length":                "the interpreter loses the sign of zero, and apply's block path keeps it",
	"cases/argument_number":             "an error tells a method call from a plain one by its line alone",
	"cases/count_hook":                  "gopher-lua has no hooks",
	"cases/length_with_gap":             "#t is another border than LuaJIT's",
	"cases/lua_suite_gaps":              "next takes any key; coroutines have no environment, metamethods no name, and files no __gc",
	"cases/many_arguments":              "gopher-lua has 200 registers",
	"cases/negative_zero":               "gopher-lua takes -0 for its shared 0",
	"cases/pairs_sparse_keys_time":      "gopher-lua keeps every whole key below 2^26 in one array",
	"cases/small_records_json":          "a table with fields takes two Go maps and a list",
	"cases/sparse_ids":                  "gopher-lua keeps every whole key below 2^26 in one array",
	"cases/sparse_ids_literal":          "gopher-lua keeps every whole key below 2^26 in one array",
	"cases/substring_keeps_parent":      "a piece of a string shares the bytes of the whole",
	"cases/t7_id_keys":                  "gopher-lua keeps every whole key below 2^26 in one array",
	"cases/table_length_after_emptying": "gopher-lua's array never shrinks, and # searches from its end",
	"cases/table_memory":                "a table never gives room back, and numbers are boxed in blocks",
	"cases/table_pairs_after_deletes":   "gopher-lua lists every key that a table has had",
	"cases/table_removed_key_kept":      "gopher-lua lists every key that a table has had",
	"cases/weak_table_without_collect":  "weak tables are cleared only in collectgarbage",
}

func TestConformance(t *testing.T) {
	for _, script := range samples(t, "spec/command/testdata/conformance/*/*.lua") {
		stem := strings.TrimSuffix(script, ".lua")
		name := filepath.Base(filepath.Dir(stem)) + "/" + filepath.Base(stem)
		t.Run(name, func(t *testing.T) {
			if reason, known := knownFailures[name]; known {
				t.Skip(reason)
			}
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
