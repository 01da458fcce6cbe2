// Package easel gives each VM the board on which its pictures appear.
package easel

import (
	"cmp"
	"os"

	"golang.org/x/term"

	"github.com/wicklua/wick/bindings/internal/screen"
	"github.com/wicklua/wick/vm/machine"
)

// Of returns a VM's board, which shows pictures on standard output if that is a
// terminal. It settles whenever a call from the application ends.
//
//go:noinline
func Of(r *machine.Runtime) *screen.Board {
	return machine.Local(r, func() *screen.Board {
		board := &screen.Board{Out: r.Stdout(), Notes: r.Stderr(), MayWrite: func() error { return r.Permit(machine.Files) }}
		_, device, _ := r.Streams()
		if file, ok := device.(interface{ Fd() uintptr }); ok && term.IsTerminal(int(file.Fd())) {
			board.Terminal = screen.Detect(os.Getenv)
			board.Terminal.Size = func() (int, int) {
				columns, rows, _ := term.GetSize(int(file.Fd())) // A terminal that cannot tell gives no size.
				return cmp.Or(max(columns, 0), 80), cmp.Or(max(rows, 0), 24)
			}
		}
		r.OnReturn(board.Settle)
		return board
	})
}
