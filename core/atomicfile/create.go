package atomicfile

import (
	"errors"
	"io/fs"
)

// A Draft is a file that is written over many calls, in any order, and takes
// its path's place at the end.
type Draft struct{ draft *draft }

// Create starts a draft. A device or a pipe is refused.
func Create(path string) (*Draft, error) {
	to, err := locate(path)
	if err == nil && to.inPlace() {
		err = &fs.PathError{Err: errors.New("not a regular file")}
	}
	if err != nil {
		return nil, blame("open", path, err)
	}
	d, err := newDraft(path, to)
	if err != nil {
		return nil, blame("open", path, err)
	}
	return &Draft{d}, nil
}

// ReadAt reads what has been written.
func (d *Draft) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.draft.file.ReadAt(p, offset)
	return n, blame("read", d.draft.shown, err)
}

// WriteAt writes at any offset.
func (d *Draft) WriteAt(p []byte, offset int64) (int, error) {
	n, err := d.draft.file.WriteAt(p, offset)
	return n, blame("write", d.draft.shown, err)
}

// Publish closes the draft and puts it at its path.
func (d *Draft) Publish() error {
	defer d.draft.discard()
	if err := d.draft.finish(); err != nil {
		return blame("close", d.draft.shown, err)
	}
	return publish([]*draft{d.draft})
}

// Discard removes the draft, unless it has been published.
func (d *Draft) Discard() { d.draft.discard() }
