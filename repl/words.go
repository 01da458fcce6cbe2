package repl

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
	"github.com/wicklua/wick/vm/profile"
)

var (
	exitWord    = regexp.MustCompile(`^(exit|quit)\s*(?:\(\s*\))?;?$`)
	helpWord    = regexp.MustCompile(`^help(?:[\s('"]+([A-Za-z_][\w.:\[\]]*)?[\s)'"]*)?;?$`)
	profileWord = regexp.MustCompile(`^\s*profile[ \t]+([A-Za-z_](?s:.*))$`)
)

// errLeft is how the word exit ends a prompt.
var errLeft = errors.New("repl: exit")

// understand handles one input, which may be one of the prompt's own words. A
// variable comes before th's exit and help. It returns only the errors that end the prompt.
func (s *session) understand(ctx context.Context, source string) error {
	words := strings.TrimSpace(source)
	if s.stop != nil {
		if obeyed, err := s.command(ctx, words); obeyed {
			return err
		}
	}
	if match := exitWord.FindStringSubmatch(words); match != nil && !s.defines(ctx, match[1]) {
		return errLeft
	}
	if match := helpWord.FindStringSubmatch(words); match != nil && !s.defines(ctx, "help") {
		return s.respond(ctx, "?"+match[1])
	}
	if words == "debug" {
		return s.postMortem(ctx)
	}
	if words == "profile" && !s.defines(ctx, words) {
		s.say("Put it before a statement, as in: profile net:forward(x)")
		return nil
	}
	if statement, ok := profiled(source); ok {
		return s.profile(ctx, statement)
	}
	return s.respond(ctx, source)
}

func (s *session) defines(ctx context.Context, name string) (defined bool) {
	_ = s.runtime.Do(ctx, func(L *machine.Thread) error { // the input meets the same failure
		_, local := s.locals().Cells()[name]
		defined = local || !s.variables(L).Get(name).IsNil()
		return nil
	})
	return defined
}

// profiled returns what follows the word profile, unless the whole is Lua, as "profile or 1" is.
func profiled(source string) (statement string, ok bool) {
	if match := profileWord.FindStringSubmatch(source); match != nil {
		if _, err := asChunk(source); err != nil && !errors.Is(err, vm.ErrIncomplete) {
			return match[1], true
		}
	}
	return source, false
}

// profile runs a statement, and then says where its time went, even if it failed.
func (s *session) profile(ctx context.Context, statement string) error {
	var found *profile.Profile
	err := s.perform(ctx, statement, func(L *machine.Thread, source string) error {
		if _, err := asChunk(source); err != nil {
			return plainError{err}
		}
		profiler, err := profile.Start(s.vm)
		if err != nil {
			return plainError{err}
		}
		defer func() { found = profiler.Stop() }()
		return s.evaluate(L, source)
	})
	if err == nil && found != nil {
		s.say(strings.TrimSuffix(found.String(), "\n"))
	}
	return err
}
