package docs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/repl"
	"github.com/wicklua/wick/vm"
)

var (
	luaBlock = regexp.MustCompile("(?ms)^```lua\n(.*?)^```$")
	printed  = regexp.MustCompile(`(?m)--> ?(.*)$`)
	link     = regexp.MustCompile(`\]\(([\w.-]*[./][\w./-]*)[)#]`)
)

// pages returns the text of the README and the written pages, by path.
func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md", "../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// TestExamples runs each Lua block as the command would, in an empty folder.
// Its "-->" comments are the lines that it must print, give or take spacing.
func TestExamples(t *testing.T) {
	for path, text := range pages(t) {
		for _, at := range luaBlock.FindAllStringSubmatchIndex(text, -1) {
			source, line := text[at[2]:at[3]], strings.Count(text[:at[0]], "\n")+1
			t.Run(fmt.Sprint(filepath.Base(path), ":", line), func(t *testing.T) {
				t.Chdir(t.TempDir())
				var want strings.Builder
				for _, match := range printed.FindAllStringSubmatch(source, -1) {
					want.WriteString(match[1] + "\n")
				}
				if got := run(t, source); !slices.Equal(tidy(got), tidy(want.String())) {
					t.Errorf("printed:\n%swant:\n%s", got, &want)
				}
			})
		}
	}
}

func run(t *testing.T, source string) string {
	var out bytes.Buffer
	m, err := vm.New(vm.Options{Modules: all.Modules(), Stdin: strings.NewReader(""), Stdout: &out})
	if err != nil {
		t.Fatal(err)
	}
	if err = all.Preload(t.Context(), m); err == nil {
		err = repl.ReplacePrint(m)
	}
	if err == nil {
		_, err = m.Eval(t.Context(), source)
	}
	if closing := m.Close(); err != nil || closing != nil {
		t.Fatal(err, closing)
	}
	return out.String()
}

func tidy(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

func TestLinks(t *testing.T) {
	texts := pages(t)
	for path, text := range texts {
		for _, match := range link.FindAllStringSubmatch(luaBlock.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		if filepath.Dir(path) == "." && !strings.Contains(texts["../README.md"], "(docs/"+path+")") {
			t.Errorf("the README does not list %s", path)
		}
	}
}
