//go:build unix

package xlua_test

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/wicklua/wick/bindings/paths"
	"github.com/wicklua/wick/bindings/sys"
	"github.com/wicklua/wick/bindings/xlua"
	"github.com/wicklua/wick/vm"
)

func count(t *testing.T, stdout io.Writer) {
	m, err := vm.New(vm.Options{Modules: []vm.Module{paths.Module(), sys.Module(), xlua.Module()}, Stdout: stdout})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	if _, err := m.Eval(t.Context(), "require 'xlua' for i = 1, 50 do xlua.progress(i, 50) end"); err != nil {
		t.Fatal(err)
	}
}

func TestProgressIsSilentOffATerminal(t *testing.T) {
	var printed strings.Builder
	if count(t, &printed); printed.Len() > 0 {
		t.Errorf("printed %q", printed.String())
	}
}

func TestProgressDrawsOnATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skipf("no terminal can be made: %v", err)
	}
	defer screen.Close()
	defer terminal.Close()
	count(t, terminal)
	if line, err := bufio.NewReader(screen).ReadString('\n'); !strings.Contains(line, "====] 100% 50/50 | Tot: ") {
		t.Errorf("drew %q (%v)", line, err)
	}
}
