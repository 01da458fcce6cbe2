package repl

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm/machine"
)

const tour = `Type Lua. An expression shows its value, and unfinished input goes on to the next line.

  x = torch.rand(2, 3)   a statement; locals last from line to line too
  x:t();                 a trailing ; hides the result
  _                      the last result
  ?torch.addmm           help on a function, a method or a module; also help(torch.addmm)
  who()                  your variables and their sizes
  profile f(x)           where a statement spends its time
  debug                  a prompt in the call that failed last
%s
  Tab                    completes names, methods, modules and paths
  Up, Ctrl-R             recall and search earlier inputs
  Ctrl-C                 stops the statement or clears the line
  Alt-Enter              breaks a line, as in a block that Up recalled
  Ctrl-D, exit           leaves`

var topic = regexp.MustCompile(`^(?:(` + chain + `)[.:])?(\w+)$`)

// explain answers "?name" and "name?".
func (s *session) explain(L *machine.Thread, source string) error {
	name := strings.Trim(source, "? \t()")
	if name == "" && s.stop != nil {
		s.say(debugTour)
		return nil
	}
	if name == "" {
		shell := ""
		if s.Shell {
			shell = "  $ ls                   a shell command\n"
		}
		s.say(fmt.Sprintf(tour, shell))
		return nil
	}
	match := topic.FindStringSubmatch(name)
	if match == nil {
		return plainError{fmt.Errorf("? takes a name, as in ?torch.addmm or ?x:sum")}
	}
	owner, word := match[1], match[2]
	siblings := s.variables(L)
	if root := chainLink.FindString(name); siblings.Get(root).IsNil() {
		if module := s.builtInModule(L, root); !module.IsNil() {
			// Help on a module needs no require, and leaves no variable.
			defer L.Runtime().Globals().SetString(root, L.Runtime().Globals().GetString(root))
			L.Runtime().Globals().SetString(root, module)
			siblings[root] = module
		}
	}
	if owner != "" {
		siblings = names.Members(L, s.resolve(L, owner))
	}
	value := siblings.Get(word)
	if value.IsNil() {
		if meant := names.Nearest(word, maps.Keys(siblings)); meant != "" {
			return plainError{fmt.Errorf("%s is nil\nDid you mean %s?", name, strings.TrimSuffix(name, word)+meant)}
		}
		return plainError{fmt.Errorf("%s is nil", name)}
	}
	s.say(s.describe(L, name, value))
	return nil
}

func (s *session) builtInModule(L *machine.Thread, name string) machine.Value {
	if names.Field(names.Field(L.Runtime().Globals().GetString("package"), "preload"), name).IsNil() {
		return machine.Nil
	}
	return L.Require(name)
}

func (s *session) describe(L *machine.Thread, name string, value machine.Value) string {
	if fn, ok := value.AsFunction(); ok {
		if help, ok := fn.Help(); ok {
			return s.format(help)
		}
		return name + " is a function with no help"
	}
	members := names.Members(L, value)
	heading := name + " : " + s.printer(L).Brief(value)
	if help, ok := s.constructorHelp(name, value, members); ok {
		heading = s.format(help)
	}
	maps.DeleteFunc(members, func(name string, _ machine.Value) bool { return strings.HasPrefix(name, "__") })
	if len(members) == 0 {
		return heading
	}
	return heading + "\n\n" + wrap(strings.Join(slices.Sorted(maps.Keys(members)), " "))
}

// constructorHelp describes a class by what calling it runs.
func (s *session) constructorHelp(name string, value machine.Value, members names.Values) (machine.Help, bool) {
	fn := cmp.Or(members.Get("__init").Function(), members.Get("new").Function())
	if fn == nil || !members.Get("__constructor").Is(value) {
		return machine.Help{}, false
	}
	help, ok := fn.Help()
	if !fn.IsNative() {
		for i, form := range help.Forms {
			_, parameters, _ := strings.Cut(form, "(")
			help.Forms[i] = name + "(" + strings.TrimLeft(strings.TrimPrefix(parameters, "self"), ", ")
		}
	}
	return help, ok
}

func (s *session) format(help machine.Help) string {
	forms := show.Heading.Paint(s.colour, show.Text(strings.Join(help.Forms, "\n")))
	if help.Doc == "" {
		return forms
	}
	return forms + "\n" + wrap(show.Text(help.Doc))
}

// wrap indents text, and breaks it into lines that fit a small terminal.
func wrap(text string) string {
	const width = 78
	lines := []string{" "}
	for word := range strings.FieldsSeq(text) {
		if last := lines[len(lines)-1]; len(last)+1+len(word) > width && last != " " {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")
}
