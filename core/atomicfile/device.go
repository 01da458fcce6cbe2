package atomicfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/wicklua/wick/core/work"
)

// moment is the longest that a wait goes without a look at cancellation.
const moment = 10 * time.Millisecond

// device is a file that is written in place, and may block for ever.
type device struct {
	*os.File
	env *work.Env
}

func openDevice(env *work.Env, to target) (device, error) {
	if to.descriptor >= 0 {
		file, err := duplicate(to.descriptor, to.path)
		return device{file, env}, err
	}
	if to.old.Mode()&fs.ModeNamedPipe == 0 {
		file, err := os.OpenFile(to.path, os.O_WRONLY, 0)
		return device{file, env}, err
	}
	// An open that waits for the pipe's reader could not be cancelled.
	for {
		file, err := os.OpenFile(to.path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if !errors.Is(err, syscall.ENXIO) {
			return device{file, env}, err
		}
		if err := env.Err(); err != nil {
			return device{}, err
		}
		time.Sleep(moment)
	}
}

// Write cannot rely on deadlines, which an inherited pipe does not have. It
// leaves a cancelled write behind, to end when the file is closed or read.
func (d device) Write(p []byte) (int, error) {
	done := make(chan error, 1)
	go func(rest []byte) {
		for {
			n, err := d.File.Write(rest)
			if !errors.Is(err, syscall.EAGAIN) {
				done <- err
				return
			}
			rest = rest[n:] // Go does not poll every kind of file that does not block.
			time.Sleep(time.Millisecond)
		}
	}(bytes.Clone(p))
	for tick := time.Tick(moment); ; {
		select {
		case err := <-done:
			if err != nil {
				return 0, err
			}
			return len(p), nil
		case <-tick:
			if err := d.env.Err(); err != nil {
				return 0, err
			}
		}
	}
}
