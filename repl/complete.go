package repl

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm/machine"
)

var keywords = strings.Fields(`and break do else elseif end false for function goto if in local nil not or repeat
	return then true until while`)

// chain matches a variable and the fields after it, as in net.modules[2].weight.
const chain = `[A-Za-z_]\w*(?:\.[A-Za-z_]\w*|\[\d+\])*`

var (
	// endsInName captures an object, the dot or colon after it, and a word.
	endsInName    = regexp.MustCompile(`(?:^|[^\w.:]|\.\.)(?:(` + chain + `|"")([.:]))?(\w*)$`)
	endsInRequire = regexp.MustCompile(`\brequire[\s(,]*$`)
	chainLink     = regexp.MustCompile(`\w+`)
)

// complete is the editor's Completer.
func (s *session) complete(line string) (word string, candidates []string) {
	_ = s.runtime.Do(context.Background(), func(L *machine.Thread) error { // a failure just offers nothing
		word, candidates = s.candidates(L, line)
		return nil
	})
	candidates = slices.DeleteFunc(candidates, func(candidate string) bool {
		return !strings.HasPrefix(candidate, word) || show.Line(candidate) != candidate
	})
	slices.Sort(candidates)
	return word, slices.Compact(candidates)
}

func (s *session) candidates(L *machine.Thread, line string) (word string, candidates []string) {
	switch source := scan(line); {
	case classify(line) == aCommand:
		return s.paths(line[strings.LastIndexAny(line, "$ \t<>='\"")+1:])
	case source.inComment:
		return "", nil
	case source.inString && endsInRequire.MatchString(source.code):
		return source.literal, s.modules(L, source.literal)
	case source.inString:
		return s.paths(source.literal)
	default:
		return s.identifiers(L, source.code)
	}
}

func (s *session) identifiers(L *machine.Thread, code string) (word string, candidates []string) {
	match := endsInName.FindStringSubmatch(code)
	if match == nil {
		return "", nil
	}
	object, separator, word := match[1], match[2], match[3]
	if object == "" {
		return word, slices.AppendSeq(slices.Clone(keywords), maps.Keys(s.variables(L)))
	}
	for name, value := range names.Members(L, s.resolve(L, object)) {
		hidden := strings.HasPrefix(name, "__") && !strings.HasPrefix(word, "_")
		if !hidden && (separator == "." || value.Kind() == machine.FunctionKind) {
			candidates = append(candidates, name)
		}
	}
	return word, candidates
}

// variables returns the globals, and the locals of earlier inputs.
func (s *session) variables(L *machine.Thread) names.Values {
	variables := names.Members(L, L.Runtime().Globals().Value())
	for name, local := range s.locals().Cells() {
		variables[name] = local.Get()
	}
	return variables
}

// resolve returns the value of a chain, or nil where only running code could tell.
func (s *session) resolve(L *machine.Thread, chain string) machine.Value {
	if chain == `""` {
		return machine.String("")
	}
	links := chainLink.FindAllString(chain, -1)
	value := s.variables(L).Get(links[0])
	for _, link := range links[1:] {
		table, isTable := value.AsTable()
		if index, isIndex := machine.ParseNumber(link); isTable && isIndex && link[0] <= '9' {
			value = table.Get(machine.Number(index))
		} else if !value.IsNil() {
			value = names.Members(L, value).Get(link)
		}
	}
	return value
}

// paths completes the last part of a path.
func (s *session) paths(path string) (word string, candidates []string) {
	folder, word := filepath.Split(path)
	for _, name := range s.list(folder) {
		if !strings.HasPrefix(name, ".") || strings.HasPrefix(word, ".") {
			candidates = append(candidates, name)
		}
	}
	return word, candidates
}

// list returns the names in a folder, with a slash after those of folders.
func (s *session) list(folder string) []string {
	if s.runtime.Permit(machine.Files) != nil {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Clean(folder))
	listing := make([]string, len(entries))
	for i, entry := range entries {
		listing[i] = entry.Name()
		if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && info.IsDir() {
			listing[i] += "/"
		}
	}
	return listing
}

// modules lists what require could find beside the module that is being typed.
func (s *session) modules(L *machine.Thread, typed string) []string {
	library := L.Runtime().Globals().GetString("package")
	found := slices.Collect(maps.Keys(fields(names.Field(library, "preload"))))
	found = slices.AppendSeq(found, maps.Keys(fields(names.Field(library, "loaded"))))
	parent := typed[:strings.LastIndexByte(typed, '.')+1]
	for template := range strings.SplitSeq(names.Field(library, "path").Text(), ";") {
		root, suffix, _ := strings.Cut(template, "?")
		folder := root + strings.ReplaceAll(parent, ".", "/")
		for _, entry := range s.list(folder) {
			name := strings.TrimSuffix(strings.TrimSuffix(entry, "/"), ".lua")
			if info, err := os.Stat(folder + name + suffix); err == nil && !info.IsDir() {
				found = append(found, parent+name)
			}
		}
	}
	return found
}
