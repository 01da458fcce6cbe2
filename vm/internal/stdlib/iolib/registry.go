package iolib

import (
	"context"
	"errors"
	"maps"
	"os"
	"runtime"
	"syscall"
	"time"
	"weak"

	"github.com/wicklua/wick/vm/internal/stdlib/system"
	"github.com/wicklua/wick/vm/machine"
)

const (
	// grace is how long a closing VM waits for the commands that scripts were still writing to.
	grace = 5 * time.Second
	// moment is how long any other command has to end, before it is killed.
	moment = 10 * time.Millisecond
)

// registry knows every file that a VM's scripts have open. Scripts count on
// the collector to flush and close those that they drop, so it holds their Lua
// values weakly, and closes the orphans from time to time.
type registry struct {
	runtime *machine.Runtime
	open    map[*stream]weak.Pointer[machine.Userdata]
	// writers holds the latest stream that was opened to write each name.
	writers map[string]*stream
	// sweepAt is the number of open files that prompts the next sweep.
	sweepAt int
}

func registryOf(r *machine.Runtime) *registry {
	return machine.Local(r, func() *registry {
		files := &registry{
			runtime: r,
			open:    map[*stream]weak.Pointer[machine.Userdata]{},
			writers: map[string]*stream{},
		}
		r.OnClose(files.closeAll)
		r.OnInterrupt(files.abandon)
		return files
	})
}

// Flush writes out every buffer of a VM, so that a child process finds files
// and standard output as the script left them.
func Flush(r *machine.Runtime) {
	files := registryOf(r)
	for s := range files.open {
		files.warn(s, s.flush())
	}
	_ = r.Flush() // The child meets the same trouble, and reports it.
}

// warn notes a lost write that no call of the script can return, for the VM to
// report when it closes.
func (r *registry) warn(s *stream, err error) {
	if err != nil && s.child == nil {
		r.runtime.Lost(system.Failure("write", s.device.File.Name(), err))
	}
}

// acquire runs open, which needs descriptors. If there are none left, it frees
// those of dropped files and tries again.
func (r *registry) acquire(open func() error) error {
	if len(r.open) >= r.sweepAt {
		r.sweep()
	}
	err := open()
	if errors.Is(err, syscall.EMFILE) {
		runtime.GC()
		r.sweep()
		err = open()
	}
	return err
}

func (r *registry) sweep() {
	for s, value := range r.open {
		if value.Value() == nil {
			r.closeDropped(s)
		}
	}
	r.sweepAt = 2*len(r.open) + 16
}

// openFile opens a stream, and first flushes what the script has written to
// the same name and not yet closed.
func (r *registry) openFile(name string, flags int) (*stream, error) {
	if earlier := r.writers[name]; earlier != nil {
		r.warn(earlier, earlier.flush())
	}
	var file *os.File
	if err := r.acquire(func() (err error) {
		file, err = system.Open(r.runtime, name, flags)
		return err
	}); err != nil {
		return nil, err
	}
	s := r.stream(file, flags)
	if s.out != nil {
		r.writers[name] = s
	}
	return s, nil
}

// openCommand starts a command, and opens a pipe from its output, or with
// os.O_WRONLY to its input.
func (r *registry) openCommand(line string, flags int) (s *stream, err error) {
	Flush(r.runtime)
	err = r.acquire(func() error {
		ours, theirs, err := os.Pipe()
		if err != nil {
			return err
		}
		var stdin, stdout *os.File = nil, theirs
		if flags == os.O_WRONLY {
			ours, theirs = theirs, ours
			stdin, stdout = theirs, nil
		}
		defer theirs.Close()
		child, err := system.Start(r.runtime, line, stdin, stdout)
		if err != nil {
			ours.Close()
			return err
		}
		s = r.stream(ours, flags)
		s.child = child
		return nil
	})
	return s, err
}

func (r *registry) stream(file *os.File, flags int) *stream {
	return newStream(&system.Device{File: file, Stop: r.runtime.Interrupted}, flags)
}

func (r *registry) close(s *stream) error {
	delete(r.open, s)
	if name := s.device.File.Name(); r.writers[name] == s {
		delete(r.writers, name)
	}
	return s.close()
}

// closeDropped closes a stream for the script.
func (r *registry) closeDropped(s *stream) {
	if s.told {
		s.failure = nil
	}
	r.warn(s, r.close(s))
}

// abandon follows a cancellation, after which nobody waits for the commands.
func (r *registry) abandon() {
	if cause := r.runtime.Interrupted(); cause != nil && !errors.As(cause, new(*machine.ExitError)) {
		for s := range r.open {
			s.abandoned = true
		}
	}
}

func (r *registry) closeAll() { r.closeExcept(nil) }

func (r *registry) closeExcept(kept map[*stream]weak.Pointer[machine.Userdata]) {
	if len(r.open) == 0 {
		return
	}
	patient, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	hasty, cancel := context.WithTimeout(patient, moment)
	defer cancel()
	for s := range r.open {
		if _, keep := kept[s]; keep {
			continue
		}
		// Nobody wants what a command that was being read has still to say.
		wait := patient
		if s.out == nil || s.abandoned && !s.device.IsRegular() {
			wait, s.device.Hasty = hasty, true
		}
		s.device.Stop = wait.Err
		r.closeDropped(s)
		if s.child != nil && !s.child.Await(wait) && wait == hasty {
			s.child.Kill()
		}
	}
}

// Footprint implements [machine.Holder]. Streams count where scripts hold them.
func (*registry) Footprint(func(any)) int64 { return 0 }

// Checkpoint implements [machine.Restorer]: files that are opened from now on get closed.
func (r *registry) Checkpoint() func() bool {
	for s := range r.open {
		r.warn(s, s.flush())
	}
	kept, writers := maps.Clone(r.open), maps.Clone(r.writers)
	return func() bool {
		r.closeExcept(kept)
		for name, s := range writers {
			if !s.closed {
				r.writers[name] = s
			}
		}
		return true
	}
}
