package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/wicklua/wick/repl/internal/editor"
	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

var errEndOfInput = errors.New("repl: end of input")

// lineReader shows a prompt and returns the next line without its ending, or
// io.EOF.
type lineReader interface {
	ReadLine(ctx context.Context, prompt string) (string, error)
}

// read returns the next whole input, which may take several lines.
func (s *session) read(ctx context.Context) (string, error) {
	prompt, source := s.Prompt, ""
	if s.editor != nil {
		defer func() { s.editor.Remember(source) }() // even a block that was given up
	}
	for {
		line, err := s.lines.ReadLine(ctx, show.Heading.Paint(s.colour && prompt != "", prompt))
		switch {
		case errors.Is(err, editor.ErrAbandoned):
			return "", nil
		case errors.Is(err, io.EOF) && source != "":
			return strings.TrimSuffix(source, "\n"), nil // for its syntax error to be seen
		case errors.Is(err, io.EOF):
			return "", errEndOfInput
		case err != nil:
			return "", err
		}
		if source += strings.TrimSuffix(line, "\r"); !unfinished(source) {
			return source, nil
		}
		source += "\n"
		if prompt != "" {
			prompt = fmt.Sprintf("%*s", utf8.RuneCountInString(s.Prompt), editor.Continuation)
		}
	}
}

func unfinished(source string) bool {
	source, _ = profiled(source)
	_, err := asChunk(source)
	return errors.Is(err, vm.ErrIncomplete) && classify(source) == aChunk
}

// sharedInput reads through io.stdin, whose buffer the scripts' own reads use.
type sharedInput struct {
	*session
	file, read machine.Value
}

func newSharedInput(L *machine.Thread, s *session) *sharedInput {
	file := L.Field(L.Require("io"), "stdin")
	return &sharedInput{s, file, L.Field(file, "read")}
}

func (in *sharedInput) ReadLine(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(in.out, prompt)
	line := machine.Nil
	err := in.runtime.Do(ctx, func(L *machine.Thread) error {
		line = L.CallFirst(in.read, in.file)
		return nil
	})
	if err == nil && !line.IsString() {
		err = io.EOF
	}
	return line.Text(), err
}

// ownInput reads a stream that only the prompt reads.
type ownInput struct {
	out     io.Writer
	scanner *bufio.Scanner
}

func newOwnInput(s *session) *ownInput {
	const longestLine = 64 << 20
	scanner := bufio.NewScanner(s.Stdin)
	scanner.Buffer(nil, longestLine)
	return &ownInput{s.out, scanner}
}

// ReadLine leaves the read behind if ctx ends, to finish when the stream closes.
func (in *ownInput) ReadLine(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(in.out, prompt)
	scanned := make(chan bool, 1)
	go func() { scanned <- in.scanner.Scan() }()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case ok := <-scanned:
		if !ok && in.scanner.Err() == nil {
			return "", io.EOF
		}
		return in.scanner.Text(), in.scanner.Err()
	}
}
