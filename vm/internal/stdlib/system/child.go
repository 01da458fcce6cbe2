package system

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/wicklua/wick/vm/machine"
)

// Child is a command that the shell is running. It belongs to the goroutine
// that runs Lua.
type Child struct {
	cmd  *exec.Cmd
	done chan struct{} // closed once the process is reaped

	mu        sync.Mutex
	abandoned bool // its output no longer reaches the VM's streams
}

// Start hands a command line to the shell. The child uses the VM's streams,
// apart from the stdin or stdout that is given.
func Start(runtime *machine.Runtime, line string, stdin, stdout *os.File) (*Child, error) {
	c := &Child{cmd: shell(line), done: make(chan struct{})}
	in, out, errOut := runtime.Streams()
	// Any other reader would be drained, whether or not the child reads.
	if file, ok := in.(*os.File); ok {
		c.cmd.Stdin = file
	}
	c.cmd.Stdout, c.cmd.Stderr = c.connect(out, runtime.Stdout()), c.connect(errOut, runtime.Stderr())
	if stdin != nil {
		c.cmd.Stdin = stdin
	}
	if stdout != nil {
		c.cmd.Stdout = stdout
	}
	// A job left in the background keeps relayed output open.
	c.cmd.WaitDelay = time.Second
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = c.cmd.Wait() // Results reads the outcome from ProcessState.
		close(c.done)
	}()
	return c, nil
}

// connect lets the child inherit a file, and relays to any other stream.
func (c *Child) connect(underlying, shared io.Writer) io.Writer {
	if file, ok := underlying.(*os.File); ok {
		return file
	}
	return relay{c, shared}
}

type relay struct {
	child *Child
	to    io.Writer
}

func (r relay) Write(p []byte) (int, error) {
	r.child.mu.Lock()
	defer r.child.mu.Unlock()
	if r.child.abandoned {
		return 0, os.ErrClosed
	}
	return r.to.Write(p)
}

// Await waits until the child or ctx ends, and reports whether the child did.
// If not, it is left to run, and cut off from the application's writers.
func (c *Child) Await(ctx context.Context) bool {
	select {
	case <-c.done:
		return true
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		c.abandoned = true
		return false
	}
}

// Results waits for the child and pushes how it ended: true or nil, "exit" or
// "signal", and a number. Cancellation kills the child and is raised.
func (c *Child) Results(L *machine.Thread) int {
	runtime := L.Runtime()
	if !c.Await(runtime.Context()) {
		c.Kill()
		L.Raise(runtime.Interrupted())
	}
	state := c.cmd.ProcessState
	if state == nil {
		return Results(L, "", syscall.ECHILD)
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return L.Return(machine.Nil, machine.String("signal"), machine.Number(float64(status.Signal())))
	}
	success := machine.Nil
	if state.Success() {
		success = machine.True
	}
	return L.Return(success, machine.String("exit"), machine.Int(state.ExitCode()))
}

// Kill ends the child, unless it has ended already.
func (c *Child) Kill() { _ = c.cmd.Process.Kill() }
