package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// mostLinks is how many links Linux follows before it calls them a loop.
const mostLinks = 40

var errProtected = fmt.Errorf("the file is write-protected: %w", fs.ErrPermission)

// target is what a path leads to.
type target struct {
	path       string      // with no link in it
	old        fs.FileInfo // nil if there is no file yet
	descriptor int         // the process's own that path stands for, or -1
}

func (t target) inPlace() bool {
	return t.descriptor >= 0 || t.old != nil && !t.old.Mode().IsRegular()
}

// locate follows links one at a time, since the last may lead nowhere yet, and
// one on the way may be a descriptor's.
func locate(path string) (target, error) {
	// The current folder may change before a draft is published. Abs would clean
	// the path, and so drop "link/..".
	if here, err := os.Getwd(); err == nil && isRelative(path) {
		if _, err := os.Stat(here); err == nil {
			path = here + string(filepath.Separator) + path
		}
	}
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return target{}, &fs.PathError{Err: cause(err)}
		}
		path = filepath.Join(folder, name)
		if descriptor, ok := descriptorAt(folder, name); ok {
			return target{path: path, descriptor: descriptor}, nil
		}
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return target{path: path, descriptor: -1}, nil
		case err != nil:
			return target{}, err
		case info.Mode().IsRegular() && (info.Mode()&0o222 == 0 || forbidden(path)):
			return target{}, &fs.PathError{Err: errProtected}
		case info.Mode()&fs.ModeSymlink == 0:
			return target{path: path, old: info, descriptor: -1}, nil
		}
		// The system has its own say on which links may be followed, such as a
		// stranger's in a folder that all can write, and on where they lead.
		switch end, err := os.Stat(path); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return target{}, err
		case err == nil && end.IsDir():
			return target{}, &fs.PathError{Err: syscall.EISDIR}
		}
		if path, err = os.Readlink(path); err != nil {
			return target{}, err
		}
		if isRelative(path) {
			// Join would drop "link/..", which is not where the link lies.
			path = folder + string(filepath.Separator) + path
		}
	}
	return target{}, &fs.PathError{Err: syscall.ELOOP}
}

// isRelative is false for Windows's \name and C:name too.
func isRelative(path string) bool {
	return filepath.VolumeName(path) == "" && (path == "" || !os.IsPathSeparator(path[0]))
}

func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
