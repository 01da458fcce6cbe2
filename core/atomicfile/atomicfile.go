// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives write a buffered stream into a temporary file beside path, and
// renames that file over path once all has succeeded. If write fails or
// panics, the disk fills, or the process is killed, path stays as it was.
// The stream is also an [io.Seeker].
//
// An existing file keeps its permissions, and a symbolic link keeps pointing
// at it. A device or pipe cannot be replaced, so it is written directly.
//
// Write does not wait for the disk: after a power cut, the file is as durable
// as the file system makes a rename.
func Write(path string, write func(io.Writer) error) error {
	return WriteAll(File{path, write})
}

// A File is a path and the function that writes its contents.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// WriteAll is [Write] for files that belong together: it renames none of them
// until all are written.
func WriteAll(files ...File) error {
	type move struct{ from, to string }
	var moves []move
	for _, f := range files {
		target := f.Path
		if resolved, err := filepath.EvalSymlinks(f.Path); err == nil {
			target = resolved
		}
		old, err := os.Stat(target)
		if err == nil && !old.Mode().IsRegular() {
			if err := fill(f.Path, target, os.O_WRONLY, nil, f.Write); err != nil {
				return err
			}
			continue
		}
		temporary := filepath.Join(filepath.Dir(target), ".wick-"+rand.Text()+".tmp")
		defer os.Remove(temporary) // already gone after the rename
		if err := fill(f.Path, temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, old, f.Write); err != nil {
			return err
		}
		moves = append(moves, move{temporary, target})
	}
	for _, m := range moves {
		if err := os.Rename(m.from, m.to); err != nil {
			return err
		}
	}
	return nil
}

// fill writes the file called name, with the permissions of like if there is
// one. Its errors speak of shown, the name that the user knows.
func fill(shown, name string, flags int, like fs.FileInfo, write func(io.Writer) error) error {
	file, err := os.OpenFile(name, flags, 0o666)
	if err != nil {
		return blame(err, name, shown)
	}
	defer file.Close()
	if like != nil {
		// Some file systems have no permissions; that is no reason to lose a save.
		_ = file.Chmod(like.Mode().Perm())
	}
	buffered := stream{bufio.NewWriterSize(blamed{file, shown}, 1<<16), file}
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return blame(file.Close(), name, shown)
}

// stream is a buffered file that can seek.
type stream struct {
	*bufio.Writer
	file *os.File
}

func (s stream) Seek(offset int64, whence int) (int64, error) {
	if err := s.Flush(); err != nil {
		return 0, err
	}
	return s.file.Seek(offset, whence)
}

// blamed is a file whose write errors carry another name.
type blamed struct {
	file  *os.File
	shown string
}

func (b blamed) Write(p []byte) (int, error) {
	n, err := b.file.Write(p)
	return n, blame(err, b.file.Name(), b.shown)
}

func blame(err error, name, shown string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == name {
		failure.Path = shown
	}
	return err
}
