package spec

import (
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/wicklua/wick/"

func TestImportDirections(t *testing.T) {
	const luaItself, parquet, arrow = "github.com/yuin/gopher-lua", "github.com/parquet-go/", "github.com/apache/arrow-go/"
	const plot = "gonum.org/v1/plot"
	lua := []string{luaItself, module + "vm", module + "bindings/sig", module + "repl"}
	rules := []struct {
		from string
		not  []string
	}{
		{"core/", []string{luaItself, module + "vm", module + "bindings", module + "repl"}},
		{"vm/", []string{module + "core", module + "bindings", module + "repl"}},
		{"repl/", []string{module + "core", module + "bindings"}},
		{"repl/", []string{"github.com/google/pprof"}},
		{"bindings/", []string{module + "repl"}},
		{"bindings/internal/chart/", lua},
		{"bindings/internal/picture/", lua},
		{"bindings/internal/rocks/", lua},
		{"bindings/internal/screen/", lua},
		{"bindings/torch/", []string{parquet, arrow}},
		{"bindings/tds/", []string{parquet, arrow}},
		{"bindings/nn/", []string{parquet, arrow}},
		{"bindings/image/", []string{parquet, arrow, plot}},
		{"bindings/optim/", []string{parquet, arrow, plot}},
		{"bindings/threads/", []string{parquet, arrow}},
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}}/ {{join .Deps " "}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		name, dependencies, _ := strings.Cut(line, " ")
		for _, rule := range rules {
			for _, banned := range rule.not {
				if strings.HasPrefix(name, module+rule.from) && strings.Contains(" "+dependencies, " "+banned) {
					t.Errorf("%s depends on %s", name, banned)
				}
			}
		}
	}
}
