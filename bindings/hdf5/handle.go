package hdf5

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/hdf5"
	"github.com/wicklua/wick/vm/machine"
)

const handleName = "hdf5.Handle"

// A handle is an open file. It is saved, or copied to a thread, as its path,
// which the copy opens for reading when it is first used.
type handle struct {
	path   string
	mu     sync.Mutex
	file   *hdf5.File
	closed bool
}

func (*handle) TypeName() string { return handleName }

func (h *handle) opened(c *sig.Call) (_ *hdf5.File, err error) {
	if err := c.Host.Permit(machine.Files); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.file == nil && h.closed {
		return nil, fmt.Errorf("%s: the file is closed", h.path)
	} else if h.file == nil {
		h.file, err = hdf5.Open(c.Env, h.path, hdf5.ReadOnly)
	}
	return h.file, err
}

func (h *handle) close(c *sig.Call, keep bool) error {
	if c.Host.Confined() {
		return machine.Untrusted("reach files")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed = true; h.file == nil {
		return nil
	}
	if delete(writersOf(c).files, h.file); !keep {
		h.file.Discard()
	}
	return h.file.Close()
}

func (h *handle) write(w elem.Writer) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.file != nil {
		if err := h.file.Flush(); err != nil {
			return err
		}
	}
	return w.WriteString(h.path)
}

func (h *handle) read(r elem.Reader, version int) (err error) {
	if version != 1 {
		return fmt.Errorf("an HDF5 file's handle of version %d: this wick reads version 1", version)
	}
	h.path, err = r.ReadString()
	return err
}

// writers are the files that a VM has changed and not closed. As with HDF5's
// library, the changes are kept at the end, and seen by another open of the path.
type writers struct {
	files map[*hdf5.File]bool // true if the VM opened it to replace another
}

func writersOf(c *sig.Call) *writers {
	runtime := c.Host
	return machine.Local(runtime, func() *writers {
		w := &writers{map[*hdf5.File]bool{}}
		runtime.OnClose(func() {
			for file, replaces := range w.files {
				if replaces && runtime.Failed() && file.IsDraft() {
					file.Discard()
					runtime.Lost(fmt.Errorf("%s keeps its old contents, since the script failed before closing it", file.Path()))
				} else if err := file.Flush(); err != nil {
					runtime.Lost(err)
				}
			}
		})
		return w
	})
}

func (w *writers) flush(path string) (err error) {
	for file := range w.files {
		if file.Path() == path {
			err = errors.Join(err, file.Flush())
			delete(w.files, file)
		}
	}
	return err
}

func open(c *sig.Call) error {
	if err := c.Host.Permit(machine.Files); err != nil {
		return err
	}
	name, letters := c.String(0), c.String(1)
	path, err := filepath.Abs(name)
	if err == nil {
		err = writersOf(c).flush(path)
	}
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	missing, mode := errors.Is(err, fs.ErrNotExist), hdf5.Create
	switch {
	case letters == "r":
		mode = hdf5.ReadOnly
	case letters != "w-" && err == nil && info.Size() == 0: // as os.tmpname leaves it
	case letters == "r+" || letters == "a" && !missing:
		mode = hdf5.Update
	case letters == "w-" && !missing:
		return &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
	}
	file, err := hdf5.Open(c.Env, name, mode)
	if err == nil && mode == hdf5.Create {
		writersOf(c).files[file] = info != nil && info.Size() > 0
	}
	return c.ReturnObject(&handle{path: path, file: file}, err)
}
