// Package editor reads lines from a terminal, with editing, history and
// completion.
//
// It is built around chzyer/readline, which draws the line and does most of the
// editing. Input passes through a [keyReader] and then Editor.filter, so that
// readline meets no key on which it would exit, panic or lose text.
package editor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chzyer/readline"
	"golang.org/x/term"
)

// ErrAbandoned is what ReadLine returns when the user presses Ctrl-C.
var ErrAbandoned = readline.ErrInterrupt

// Editor is a line editor on one terminal.
type Editor struct {
	in, screen *os.File
	out        io.Writer
	keys       io.Closer
	complete   Completer
	history    *history
	line       *readline.Instance
	hungUp     atomic.Bool

	mode   sync.Mutex
	cooked *readline.State

	// The rest belongs to readline's goroutine while ReadLine waits.
	prompt string
	margin int // the width of the prompt on show
	draft  draft
	recall recall
	search *search // nil unless one is going on
}

// New starts an editor. Unless historyFile is empty, it keeps past inputs.
func New(in, screen *os.File, historyFile string, complete Completer) (*Editor, error) {
	from, out := console(in, screen)
	keys := readline.NewCancelableStdin(&keyReader{from: from})
	e := &Editor{in: in, screen: screen, out: out, keys: keys, complete: complete, history: openHistory(historyFile)}
	config := &readline.Config{
		Stdin: keys, Stdout: canvas{out}, Stderr: out,
		DisableAutoSaveHistory: true,
		AutoComplete:           tabKey{e},
		Listener:               e,
		Painter:                e,
		EOFPrompt:              "\n",
		FuncFilterInputRune:    e.filter,
		FuncIsTerminal:         func() bool { return true },
		FuncGetWidth:           e.width,
		FuncMakeRaw:            e.enterRaw,
		FuncExitRaw:            e.leaveRaw,
	}
	if in != os.Stdin {
		// The default listens for a signal about the process's own terminal.
		config.FuncOnWidthChanged = func(func()) {}
	}
	var err error
	e.line, err = readline.NewEx(config)
	return e, err
}

// ReadLine returns the next line, or several if the user recalled a block, or
// io.EOF after Ctrl-D. If ctx ends first, so does the editor.
func (e *Editor) ReadLine(ctx context.Context, prompt string) (string, error) {
	if e.hungUp.Load() {
		return "", io.EOF
	}
	defer context.AfterFunc(ctx, func() { e.keys.Close() })()
	e.prompt, e.margin, e.draft = prompt, promptCells(prompt), draft{}
	e.recall = recall{entries: e.history.entries, at: len(e.history.entries), left: map[int]draft{}}
	e.line.SetPrompt(prompt)
	line, err := e.line.Operation.Runes()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case e.hungUp.Load():
		return "", io.EOF
	}
	return reveal(line), err
}

// Remember adds a whole input to the history.
func (e *Editor) Remember(input string) { e.history.add(strings.TrimRight(input, "\n")) }

// FreshLine moves to the start of a line unless the cursor is there already,
// so that the prompt does not erase output that ended without a line break. A
// screen's width of spaces wraps only in that case.
func (e *Editor) FreshLine() {
	fmt.Fprint(e.out, strings.Repeat(" ", e.width()), "\r\x1b[K")
}

// Close gives the terminal back.
func (e *Editor) Close() error {
	// Instance.Close can leave a goroutine blocked, so do its work in parts.
	return errors.Join(e.keys.Close(), e.line.Terminal.Close())
}

// setPrompt changes the prompt of a line that is on the screen.
func (e *Editor) setPrompt(prompt string) {
	e.line.Clean()
	e.line.SetPrompt(prompt)
	e.margin = promptCells(prompt)
	e.line.Refresh()
}

func promptCells(prompt string) int { return cells(readline.Runes{}.ColorFilter([]rune(prompt))...) }

func (e *Editor) enterRaw() (err error) {
	e.mode.Lock()
	defer e.mode.Unlock()
	if e.cooked, err = readline.MakeRaw(int(e.in.Fd())); marksPastes {
		fmt.Fprint(e.out, markPastes)
	}
	return err
}

func (e *Editor) leaveRaw() error {
	e.mode.Lock()
	defer e.mode.Unlock()
	cooked := e.cooked
	if cooked == nil {
		return nil
	}
	if e.cooked = nil; marksPastes {
		fmt.Fprint(e.out, stopMarkingPastes)
	}
	return readline.Restore(int(e.in.Fd()), cooked)
}

func (e *Editor) width() int {
	if width, _, err := term.GetSize(int(e.screen.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}
