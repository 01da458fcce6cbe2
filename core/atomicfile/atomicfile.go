// Package atomicfile replaces a file whole or not at all.
//
// The new contents go to a temporary file beside the old one, which a rename
// then replaces. If the writer fails or panics, the disk fills, or the process
// is killed, the path stays as it was. Nothing waits for the disk: after a power
// cut, the file is as durable as the file system makes a rename.
//
// A rename alone would differ from writing the file in ways that surprise:
//
//   - It ignores the file's permissions. So a file that the user may not write is
//     refused, and so is one that nobody may write, even for the superuser.
//   - It replaces a symbolic link. So links are followed, also to a file that
//     does not exist yet.
//   - It makes a new file. So mode, owner and group are copied where the system
//     allows. Other hard links keep the old contents.
//   - It cannot replace a device, a pipe, or a descriptor such as /dev/stdout.
//     These are written in place.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/wicklua/wick/core/work"
)

// A File is a path and the function that writes its contents. Write gets a
// buffered stream, which is also an [io.Seeker].
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Save replaces the file at path with what write writes. It gives up when env
// says so, even while it waits for a pipe.
func Save(env *work.Env, path string, write func(io.Writer) error) error {
	return SaveAll(env, File{path, write})
}

// SaveAll is [Save] for files that belong together: it replaces none of them
// until all are written.
func SaveAll(env *work.Env, files ...File) error {
	var written []*draft
	for _, f := range files {
		to, err := locate(f.Path)
		if err != nil {
			return blame("open", f.Path, err)
		}
		if to.inPlace() {
			if err := f.writeInPlace(env, to); err != nil {
				return err
			}
			continue
		}
		d, err := newDraft(f.Path, to)
		if err != nil {
			return blame("open", f.Path, err)
		}
		defer d.discard()
		if err := f.fill(env, d.file); err != nil {
			return err
		}
		if err := d.finish(); err != nil {
			return blame("close", f.Path, err)
		}
		written = append(written, d)
	}
	return publish(written)
}

func (f File) writeInPlace(env *work.Env, to target) error {
	file, err := openDevice(env, to)
	if err != nil {
		return blame("open", f.Path, err)
	}
	defer file.Close()
	if err := f.fill(env, file); err != nil {
		return err
	}
	return blame("close", f.Path, file.Close())
}

func (f File) fill(env *work.Env, file io.WriteSeeker) error {
	buffered := stream{bufio.NewWriterSize(sink{env, f.Path, file}, 1<<16), file}
	if err := f.Write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// stream is a buffered file that can seek.
type stream struct {
	*bufio.Writer
	file io.Seeker
}

func (s stream) Seek(offset int64, whence int) (int64, error) {
	if err := s.Flush(); err != nil {
		return 0, err
	}
	return s.file.Seek(offset, whence)
}

// sink writes in pieces, between which it looks for cancellation.
type sink struct {
	env   *work.Env
	shown string
	file  io.Writer
}

func (s sink) Write(p []byte) (written int, err error) {
	const piece = 4 << 20
	for written < len(p) && err == nil {
		if err = s.env.Err(); err == nil {
			var n int
			n, err = s.file.Write(p[written:min(written+piece, len(p))])
			written += n
		}
	}
	return written, blame("write", s.shown, err)
}

// blame makes an error of the system speak of shown, the name that the user
// knows, and not of a temporary file or the far end of a link.
func blame(op, shown string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: op, Path: shown, Err: failure.Err}
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: op, Path: shown, Err: failure.Err}
	}
	return err
}
