package rocks

import (
	"fmt"
	"regexp"
	"strings"
)

// command is one call in a CMake file. Its variables are not yet expanded.
type command struct {
	name string // in lower case
	args []argument
	line int
}

type argument struct {
	text   string
	quoted bool // so it stays one argument, even if it is empty or a list
}

// cmakeToken matches a comment, a string, a parenthesis, a word or a quote that is never closed.
var cmakeToken = regexp.MustCompile(`(?s)#\[\[.*?(?:\]\]|$)|#[^\n]*|"(?:[^"\\]|\\.)*"|[()]|[^\s()"#]+|"`)

func parseCMake(text string) ([]command, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	var commands []command
	var current command
	depth, line, counted := 0, 1, 0
	for _, span := range cmakeToken.FindAllStringIndex(text, -1) {
		line, counted = line+strings.Count(text[counted:span[0]], "\n"), span[0]
		switch token := text[span[0]:span[1]]; {
		case token[0] == '#':
		case token == "(" && current.name != "":
			depth++
		case token == ")" && depth > 0:
			if depth--; depth == 0 {
				commands, current = append(commands, current), command{}
			}
		case depth > 0 && token[0] != '"':
			current.args = append(current.args, argument{token, false})
		case depth > 0 && len(token) > 1:
			current.args = append(current.args, argument{token[1 : len(token)-1], true})
		case depth == 0 && current.name == "" && !strings.ContainsAny(token, `()"`):
			current = command{name: strings.ToLower(token), line: line}
		default:
			return nil, fmt.Errorf("%d: %.40q is out of place", line, token)
		}
	}
	if current.name != "" {
		return nil, fmt.Errorf("%d: %.40q is not closed", current.line, current.name)
	}
	return commands, nil
}

// blockOf splits the commands after one that opens a block, such as foreach,
// into the block's body and what follows its end.
func blockOf(opener string, commands []command) (body, rest []command) {
	depth := 0
	for i, c := range commands {
		switch c.name {
		case opener:
			depth++
		case "end" + opener:
			if depth--; depth < 0 {
				return commands[:i], commands[i+1:]
			}
		}
	}
	return commands, nil
}
