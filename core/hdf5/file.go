package hdf5

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/work"
)

// A Mode says what [Open] may do to a file.
type Mode int

// The modes.
const (
	ReadOnly Mode = iota
	Update        // the file must exist
	Create        // any file at the path is replaced, by the first flush
)

// File is an open HDF5 file. It follows the flushes of other Files that write to it.
type File struct {
	name string // as it was given, for errors
	path string
	mode Mode

	mu      sync.RWMutex
	state   *snapshot
	session *session // while there are changes
	ended   error    // why the file can be used no more

	draft    *atomicfile.Draft // a new file, until its first flush
	disk     *os.File
	writable *os.File // the same file, locked, during a session
}

// Open opens or makes the file at path.
func Open(env *work.Env, path string, mode Mode) (*File, error) {
	f := &File{name: path, mode: mode}
	err := catch(func() {
		if f.path = must(filepath.Abs(path)); mode != Create {
			f.openDisk(path)
			f.reload(env)
			return
		}
		f.draft = must(atomicfile.Create(f.path))
		f.state, f.session = blank(f.draft), &session{space{recycles: true}, f.draft}
	})
	if err != nil {
		f.release()
		return nil, f.blame("", err)
	}
	return f, nil
}

func (f *File) openDisk(path string) {
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		fail("not a regular file")
	}
	f.disk = must(os.Open(path))
}

func (f *File) reload(env *work.Env) { f.state = load(env, f.disk, must(f.disk.Stat()).Size()) }

// Path returns the absolute path of the file.
func (f *File) Path() string { return f.path }

// IsDraft reports whether f is a new file that has yet to take its path's place.
func (f *File) IsDraft() bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.draft != nil
}

func (f *File) blame(object string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); named || err == nil {
		return err
	}
	if object == "" {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return fmt.Errorf("%s: %s: %w", f.name, object, err)
}

// view runs a body that only reads. If another writer flushed meanwhile, what
// it read may have been given to other data, so it runs again on the new state.
func (f *File) view(env *work.Env, object string, body func(job)) error {
	for range 10 {
		var seen *snapshot
		err := catch(func() {
			f.mu.RLock()
			defer f.mu.RUnlock()
			check(f.ended)
			err := catch(func() { body(job{f.state, env}) })
			if f.session != nil || f.state.current() {
				check(err)
			} else {
				seen = f.state
			}
		})
		if seen != nil {
			err = catch(func() {
				f.mu.Lock()
				defer f.mu.Unlock()
				if check(f.ended); f.state == seen && f.session == nil {
					f.reload(env)
				}
			})
		}
		if seen == nil || err != nil {
			return f.blame(object, err)
		}
	}
	return f.blame(object, errors.New("another writer keeps changing the file"))
}

// change runs a body that writes.
func (f *File) change(env *work.Env, object string, body func(writer)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.blame(object, catch(func() {
		if check(f.ended); f.mode == ReadOnly {
			check(refusal{"the file is open only for reading", fs.ErrPermission})
		}
		if f.session == nil {
			f.begin(env)
		}
		body(writer{job{f.state, env}, f.session})
	}))
}

// begin takes the lock only now, so a file that is opened for Update and just
// read needs no permission to write, and keeps nobody out.
func (f *File) begin(env *work.Env) {
	defer func() {
		if f.session == nil {
			f.endSession()
		}
	}()
	f.writable = must(os.OpenFile(f.path, os.O_RDWR, 0))
	info := must(f.writable.Stat())
	switch {
	case info.Mode()&0o222 == 0: // which the superuser could ignore
		check(refusal{"the file is write-protected", fs.ErrPermission})
	case !os.SameFile(info, must(f.disk.Stat())):
		fail("the file has been replaced since it was opened")
	case !lock(f.writable):
		fail("the file is in use by another writer or another program")
	}
	f.reload(env)
	const writing = 0x05 // in a superblock of version 3
	switch s := f.state; {
	case s.addressSize != 8 || s.lengthSize != 8:
		check(unsupported("changing a file with short addresses"))
	case s.extension != undefined:
		check(unsupported("changing a file that has a superblock extension, as for paging,"))
	case s.version == 3 && s.superblock[11]&writing != 0:
		fail("another program is writing the file, or ended without closing it")
	case min(s.symbolK, s.groupK, s.chunkK) == 0 || max(s.symbolK, s.groupK, s.chunkK) >= 1<<15:
		s.damaged(0, "the superblock has impossible sizes")
	}
	f.session = &session{job{f.state, env}.loadSpace(), f.writable}
}

func (f *File) endSession() {
	if f.draft != nil {
		f.draft.Discard()
	}
	if f.writable != nil {
		_ = f.writable.Close() // a flush has waited for its writes
	}
	f.session, f.draft, f.writable = nil, nil, nil
}

func (f *File) release() {
	if f.endSession(); f.disk != nil {
		_ = f.disk.Close() // it was only read
	}
	f.state, f.disk = nil, nil
}

// Flush makes the changes so far part of the file. If it fails they are lost,
// the file is as it was, and f is closed. It cannot be cancelled.
func (f *File) Flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.finish(true)
}

// Close is Flush, and then ends f. Closing it again does nothing.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.finish(false)
}

// Discard ends f, and drops the changes since the last flush.
func (f *File) Discard() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.release()
	f.ended = errClosed
}

var errClosed = refusal{"the file is closed", fs.ErrClosed}

func (f *File) finish(goOn bool) error {
	err := catch(func() {
		if f.session == nil {
			return
		}
		if f.state.root.changed {
			f.commit(writer{job{f.state, nil}, f.session})
		}
		if f.endSession(); goOn {
			if f.disk == nil {
				f.openDisk(f.path)
			}
			f.reload(nil)
		}
	})
	if err != nil || !goOn {
		f.release()
		f.ended = errClosed
	}
	return f.blame("", err)
}

func (f *File) commit(w writer) {
	if w.commit(w.root); w.recycles {
		w.writeFreeList()
	}
	if f.draft != nil {
		w.writeAt(w.nextSuperblock(), 0)
		check(f.draft.Publish())
		return
	}
	// After a power cut, a superblock that leads to nothing would lose what the file held before.
	check(f.writable.Sync())
	w.writeAt(w.nextSuperblock(), 0)
	check(f.writable.Close())
}
