package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// drafts holds the process's temporary files, for [Abandon].
var drafts = struct {
	sync.Mutex
	open      map[*draft]bool
	abandoned bool
}{open: map[*draft]bool{}}

var errAbandoned = errors.New("the process is ending")

// Abandon removes the temporary file of every save in progress, and makes those
// saves and all later ones fail. It is for a process that is about to end and
// cannot wait for them. Any goroutine may call it.
func Abandon() {
	drafts.Lock()
	defer drafts.Unlock()
	drafts.abandoned = true
	for d := range drafts.open {
		d.remove()
	}
}

// A draft is the temporary file that is to replace a target.
type draft struct {
	shown string
	to    target
	file  *os.File
}

func newDraft(shown string, to target) (*draft, error) {
	mode := fs.FileMode(0o666)
	if to.old != nil {
		mode = 0o600 // The old file may be private, and a reader that gets in now stays in.
	}
	name := filepath.Join(filepath.Dir(to.path), ".wick-"+rand.Text()+".tmp")
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.abandoned {
		return nil, &fs.PathError{Err: errAbandoned}
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if to.old != nil && errors.Is(err, fs.ErrPermission) {
		return nil, &fs.PathError{Err: fmt.Errorf("its folder is write-protected: %w", cause(err))}
	} else if err != nil {
		return nil, err
	}
	d := &draft{shown, to, file}
	drafts.open[d] = true
	return d, nil
}

// finish gives the draft the old file's owner, group and mode, and closes it.
// Some file systems have none of these, which is no reason to lose a save.
func (d *draft) finish() error {
	if old := d.to.old; old != nil {
		mode := old.Mode()
		owner, group := copyOwners(d.file, old)
		if !owner {
			mode &^= fs.ModeSetuid
		}
		if !group { // The new group gets no more than everyone had.
			mode &^= fs.ModeSetgid | 0o070&^(mode<<3)
		}
		_ = d.file.Chmod(mode)
	}
	return d.file.Close()
}

// publish renames drafts over their targets. Abandon cannot come between two.
func publish(written []*draft) error {
	drafts.Lock()
	defer drafts.Unlock()
	for _, d := range written {
		if drafts.abandoned {
			return &fs.PathError{Op: "replace", Path: d.shown, Err: errAbandoned}
		}
		if err := os.Rename(d.file.Name(), d.to.path); err != nil {
			return blame("replace", d.shown, err)
		}
		delete(drafts.open, d)
	}
	return nil
}

// discard removes the draft, unless it has been published.
func (d *draft) discard() {
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.open[d] {
		d.remove()
	}
}

func (d *draft) remove() {
	delete(drafts.open, d)
	_ = d.file.Close() // Windows cannot remove a file while it is open.
	_ = os.Remove(d.file.Name())
}
