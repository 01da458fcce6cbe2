// Package command tests the wick binary from outside, as its users run it.
package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	// Importing what the binary is made of tells go test when its cache is stale.
	_ "github.com/wicklua/wick/bindings/all"
	_ "github.com/wicklua/wick/repl"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

var binary, root string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "wick")
	if err == nil {
		root, err = filepath.Abs("../..")
	}
	if err == nil {
		binary = filepath.Join(folder, "wick.exe")
		build := exec.Command("go", "build", "-ldflags=-s", "-o", binary, root)
		build.Stderr = os.Stderr
		err = build.Run()
	}
	defer os.RemoveAll(folder)
	if err != nil {
		panic(err)
	}
	m.Run()
}

// shell runs the binary in a folder of its own.
type shell struct {
	*testing.T
	folder string
	stdin  string
	env    []string
}

func newShell(t *testing.T) *shell {
	t.Parallel()
	folder := t.TempDir()
	return &shell{T: t, folder: folder, env: []string{"HOME=" + folder, "LUA_PATH=;;", "NO_COLOR=", "TERM=xterm"}}
}

func (s *shell) write(name, content string) {
	path := filepath.Join(s.folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		s.Fatal(err)
	}
}

func (s *shell) read(name string) string {
	content, err := os.ReadFile(filepath.Join(s.folder, name))
	if err != nil {
		s.Fatal(err)
	}
	return string(content)
}

func (s *shell) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	s.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Env = s.folder, append(os.Environ(), s.env...)
	return cmd
}

// outcome is how a run ended.
type outcome struct {
	stdout, stderr string
	status         int
}

func (o outcome) String() string {
	return fmt.Sprintf("status %d, output %q, errors %q", o.status, o.stdout, o.stderr)
}

func (s *shell) run(args ...string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// output returns what a run prints, which must succeed without complaint.
func (s *shell) output(args ...string) string {
	s.Helper()
	got := s.run(args...)
	if got.status != 0 || got.stderr != "" {
		s.Fatalf("wick %q: %v", args, got)
	}
	return got.stdout
}

func (s *shell) prints(want string, args ...string) {
	s.Helper()
	if got := s.output(args...); got != want {
		s.Errorf("wick %q printed\n%s\nwant\n%s", args, got, want)
	}
}

func (s *shell) fails(status int, message string, args ...string) {
	s.Helper()
	if got := s.run(args...); got.status != status || !strings.Contains(got.stderr, message) {
		s.Errorf("wick %q: %v; want status %d and %q", args, got, status, message)
	}
}

func (s *shell) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in\n%s", part, text)
		}
	}
}

// samples returns the files of the repository that match a pattern.
func samples(t *testing.T, pattern string) []string {
	files, _ := filepath.Glob(filepath.Join(root, pattern))
	if len(files) == 0 {
		t.Fatalf("there is no %s", pattern)
	}
	return files
}

// shared is samples for other people's files, which are kept beside the
// repository and not in it.
func shared(t *testing.T, pattern string) []string {
	files, _ := filepath.Glob(filepath.Join(root, "../shared", pattern))
	if len(files) == 0 {
		t.Skipf("there is no ../shared/%s", pattern)
	}
	return files
}
