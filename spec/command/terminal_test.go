//go:build unix

package command

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/creack/pty"
)

// terminal is the binary on a pseudo-terminal.
type terminal struct {
	*shell
	cmd    *exec.Cmd
	keys   *os.File
	chunks chan string
	raw    string // all that it has written
	seen   int    // how much of the screen text expect has passed
}

var (
	escapes = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\r\x08]`)
	colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// ready is what the editor writes when the terminal takes single keys.
const ready = "\x1b[?2004h"

func (s *shell) openTerminal(args ...string) *terminal {
	cmd := s.command(args...)
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 100})
	if err != nil {
		s.Fatal(err)
	}
	t := &terminal{shell: s, cmd: cmd, keys: keys, chunks: make(chan string, 1<<12)}
	s.Cleanup(func() { keys.Close() })
	go func() {
		defer close(t.chunks)
		for buffer := make([]byte, 1<<16); ; {
			n, err := keys.Read(buffer)
			if t.chunks <- string(buffer[:n]); err != nil {
				return
			}
		}
	}()
	t.await("a prompt", func() bool { return strings.Contains(t.raw, ready) })
	return t
}

func (t *terminal) screen() string { return escapes.ReplaceAllString(t.raw, "") }

func (t *terminal) await(what string, done func() bool) {
	t.Helper()
	for deadline := time.After(patience); !done(); {
		select {
		case chunk, open := <-t.chunks:
			if t.raw += chunk; !open {
				t.Fatalf("wick ended without %s:\n%s", what, t.screen())
			}
		case <-deadline:
			t.Fatalf("no sign of %s:\n%s", what, t.screen())
		}
	}
}

func (t *terminal) press(keys string) {
	if _, err := t.keys.WriteString(keys); err != nil {
		t.Fatal(err)
	}
}

// expect waits for text to appear after what it last waited for.
func (t *terminal) expect(text string) {
	t.Helper()
	t.await(text, func() bool { return strings.Contains(t.screen()[t.seen:], text) })
	t.seen += strings.Index(t.screen()[t.seen:], text) + len(text)
}

// answer presses keys that lead to so many new prompts, and returns what was
// written between the last line's end and the last prompt.
func (t *terminal) answer(keys string, prompts int) string {
	t.Helper()
	want := strings.Count(t.raw, ready) + prompts
	t.press(keys)
	t.await("the next prompt", func() bool { return strings.Count(t.raw, ready) >= want })
	reply := t.raw[:strings.LastIndex(t.raw, ready)]
	t.seen = len(escapes.ReplaceAllString(reply, "")) // The prompt itself may or may not have come yet.
	reply = reply[strings.LastIndex(reply, "\x1b[?2004l"):]
	// The time of a statement is not part of its answer, and the machine decides whether it shows.
	reply = regexp.MustCompile(`\[\d+\.\d\d s\]`).ReplaceAllString(escapes.ReplaceAllString(reply, ""), "")
	return strings.TrimSpace(reply)
}

func (t *terminal) enter(line string) string {
	t.Helper()
	return t.answer(line+"\r", 1)
}

func (t *terminal) shows(line, want string) {
	t.Helper()
	if got := t.enter(line); got != want {
		t.Errorf("%q showed %q, want %q", line, got, want)
	}
}

// leave presses keys that end the session, and returns the exit status.
func (t *terminal) leave(keys string) int {
	t.press(keys)
	for chunk := range t.chunks {
		t.raw += chunk
	}
	_ = t.cmd.Wait() // the status says it all
	return t.cmd.ProcessState.ExitCode()
}
