package codec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Load is [Decode] for a file. Its contents tell the format, and its name does not.
func Load(env *work.Env, path string, typ tensor.Type, channels int) (*tensor.Tensor, error) {
	data, err := ReadFile(env, path)
	if err != nil {
		return nil, err
	}
	t, err := Decode(env, data, typ, channels)
	return t, inFile(path, err)
}

// ReadFile returns the bytes of a file, or soon gives up if it is not a picture.
func ReadFile(env *work.Env, path string) ([]byte, error) {
	return read(env, path, func(start []byte) bool {
		_, err := sniff(start)
		return err != nil
	})
}

// ReadHeader is [DecodeHeader] for a file, of which it reads only the start.
func ReadHeader(env *work.Env, path string) (Header, error) {
	start, err := read(env, path, func(start []byte) bool {
		_, err := DecodeHeader(start)
		return !errors.Is(err, io.ErrUnexpectedEOF)
	})
	if err != nil {
		return Header{}, err
	}
	header, err := DecodeHeader(start)
	return header, inFile(path, err)
}

// read returns a file up to its end, or until its start is enough.
func read(env *work.Env, path string, enough func(start []byte) bool) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	// The second piece is all the rest, unless the file is a pipe.
	for piece := int64(4096); ; piece = max(info.Size(), int64(data.Len())) {
		if piece >= MaxFileBytes {
			return nil, fmt.Errorf("%s: the file is too large: the limit is %d bytes", path, int64(MaxFileBytes))
		}
		if err := errors.Join(env.Err(), env.Allow(data.Len()+int(piece), 1)); err != nil {
			return nil, inFile(path, err)
		}
		data.Grow(int(piece) + bytes.MinRead)
		if n, err := data.ReadFrom(io.LimitReader(file, piece)); err != nil || n < piece || enough(data.Bytes()) {
			return data.Bytes(), err
		}
	}
}

// Save is [Encode] into a file, which is replaced whole or not at all.
func Save(env *work.Env, path string, t *tensor.Tensor, how Encoding) error {
	return atomicfile.Save(env, path, func(w io.Writer) error { return inFile(path, Encode(env, w, t, how)) })
}

func inFile(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrFormat):
		return fmt.Errorf("unable to determine image type for file %s: %w", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}
