// Package editor reads lines from a terminal, with editing, history and
// completion.
package editor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/chzyer/readline"
	"golang.org/x/term"
)

// ErrAbandoned is what ReadLine returns when the user presses Ctrl-C.
var ErrAbandoned = readline.ErrInterrupt

const (
	historyLines = 5000
	mostListed   = 400 // completions
)

// Completer returns the unfinished word at the end of line, and the words that
// could stand for it, each of which starts with it. It is called on another
// goroutine, while ReadLine waits.
type Completer func(line string) (word string, candidates []string)

// Editor is a line editor on one terminal.
type Editor struct {
	in       *os.File
	out      io.Writer
	keys     io.Closer
	complete Completer
	line     *readline.Instance
	cooked   *readline.State

	literalTab bool // the key being handled is a pasted tab
}

// New starts an editor. Unless history is empty, it names the file that keeps
// past lines.
func New(in *os.File, out io.Writer, history string, complete Completer) (*Editor, error) {
	// People type secrets, so the file is private. Without it the editor still works.
	if file, err := os.OpenFile(history, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		file.Close()
	}
	keys := readline.NewCancelableStdin(&pasteReader{from: in})
	e := &Editor{in: in, out: out, keys: keys, complete: complete}
	config := &readline.Config{
		Stdin: keys, Stdout: out, Stderr: out,
		HistoryFile: history, HistoryLimit: historyLines, HistorySearchFold: true, DisableAutoSaveHistory: true,
		AutoComplete:        tabKey{e},
		EOFPrompt:           "\n",
		FuncFilterInputRune: e.filter,
		FuncIsTerminal:      func() bool { return true },
		FuncGetWidth:        e.width,
		FuncMakeRaw:         e.enterRaw,
		FuncExitRaw:         e.leaveRaw,
	}
	if in != os.Stdin {
		// The default listens for a signal about the process's own terminal.
		config.FuncOnWidthChanged = func(func()) {}
	}
	var err error
	e.line, err = readline.NewEx(config)
	return e, err
}

// ReadLine returns the next line, or io.EOF after Ctrl-D. If ctx ends first,
// so does the editor.
func (e *Editor) ReadLine(ctx context.Context, prompt string) (string, error) {
	defer context.AfterFunc(ctx, func() { e.keys.Close() })()
	e.line.SetPrompt(prompt)
	line, err := e.line.Readline()
	if err == nil && strings.TrimSpace(line) != "" {
		_ = e.line.SaveHistory(line) // a full disk is no reason to lose the line too
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return line, err
}

// FreshLine moves to the start of a line unless the cursor is there already,
// so that the prompt does not erase output that ended without a line break. A
// screen's width of spaces wraps only in that case.
func (e *Editor) FreshLine() {
	fmt.Fprint(e.out, strings.Repeat(" ", e.width()), "\r\x1b[K")
}

// Close gives the terminal back.
func (e *Editor) Close() error {
	// Instance.Close can leave a goroutine blocked, so do its work in parts.
	defer e.line.SetHistoryPath("")
	return errors.Join(e.keys.Close(), e.line.Terminal.Close())
}

func (e *Editor) enterRaw() (err error) {
	e.cooked, err = readline.MakeRaw(int(e.in.Fd()))
	fmt.Fprint(e.out, markPastes)
	return err
}

func (e *Editor) leaveRaw() error {
	cooked := e.cooked
	if cooked == nil {
		return nil
	}
	e.cooked = nil
	fmt.Fprint(e.out, stopMarkingPastes)
	return readline.Restore(int(e.in.Fd()), cooked)
}

func (e *Editor) width() int {
	if width, _, err := term.GetSize(int(e.in.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (e *Editor) filter(key rune) (rune, bool) {
	if e.literalTab = key == pastedTab; e.literalTab {
		return readline.CharTab, true
	}
	// Ctrl-Z suspends the process, which is not for a visitor to do.
	return key, key != readline.CharCtrlZ || e.in == os.Stdin
}

// tabKey completes as a shell does: as far as all candidates agree, and
// otherwise by listing them. readline's own menu cannot scroll.
type tabKey struct{ *Editor }

// Do implements readline.AutoCompleter.
func (e tabKey) Do(runes []rune, cursor int) (insert [][]rune, length int) {
	line := string(runes[:cursor])
	if e.literalTab || strings.TrimSpace(line) == "" {
		return [][]rune{{'\t'}}, 0
	}
	word, candidates := e.complete(line)
	if len(candidates) == 0 {
		return nil, 0
	}
	shared := []rune(candidates[0])
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	rest := strings.TrimPrefix(string(shared), word)
	if rest == "" && len(candidates) > 1 {
		fmt.Fprint(e.line, columns(candidates, e.width()))
	}
	return [][]rune{[]rune(rest)}, 0
}

// columns lays words out in rows that fit the width.
func columns(words []string, width int) string {
	shown, widest := words[:min(len(words), mostListed)], 0
	for _, word := range shown {
		widest = max(widest, len(word)+2)
	}
	perRow := max(width/widest, 1)
	var out strings.Builder
	for i, word := range shown {
		if (i+1)%perRow == 0 || i == len(shown)-1 {
			out.WriteString(word + "\n")
		} else {
			fmt.Fprintf(&out, "%-*s", widest, word)
		}
	}
	if len(words) > len(shown) {
		fmt.Fprintf(&out, "... %d more\n", len(words)-len(shown))
	}
	return out.String()
}
