package repl

import (
	"context"
	"regexp"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

var (
	exitWord = regexp.MustCompile(`^(exit|quit)\s*(?:\(\s*\))?;?$`)
	helpWord = regexp.MustCompile(`^help(?:[\s('"]+([A-Za-z_][\w.:\[\]]*)?[\s)'"]*)?;?$`)
)

// understand turns th's help, help(name) and help name into a question, and
// exit into errEndOfInput. A variable of the same name comes first.
func (s *session) understand(ctx context.Context, source string) (string, error) {
	words := strings.TrimSpace(source)
	if match := exitWord.FindStringSubmatch(words); match != nil && !s.defines(ctx, match[1]) {
		return "", errEndOfInput
	}
	if match := helpWord.FindStringSubmatch(words); match != nil && !s.defines(ctx, "help") {
		return "?" + match[1], nil
	}
	return source, nil
}

func (s *session) defines(ctx context.Context, name string) (defined bool) {
	_ = s.runtime.Do(ctx, func(L *machine.Thread) error { // the input meets the same failure
		defined = !s.variables(L).Get(name).IsNil()
		return nil
	})
	return defined
}
