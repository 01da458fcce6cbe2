package npy

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

const (
	suffix = ".npy"

	entryMagic, endMagic = "PK\x03\x04", "PK\x05\x06"
	// An entry starts with a fixed part, in which is the length of the name that follows.
	entryBytes, nameLengthAt, endBytes = 30, 26, 22

	// maxInflation is the most that deflate can get out of one byte.
	maxInflation = 1032
)

// IsArchive reports whether a file that starts with these bytes is a .npz file:
// a zip archive whose first entry is an array, or that has none. It needs the
// whole name of that entry.
func IsArchive(start []byte) bool {
	text := string(start)
	if len(text) < entryBytes || !strings.HasPrefix(text, entryMagic) {
		return len(text) == endBytes && strings.HasPrefix(text, endMagic)
	}
	end := entryBytes + int(binary.LittleEndian.Uint16(start[nameLengthAt:]))
	return end <= len(text) && strings.HasSuffix(text[entryBytes:end], suffix)
}

// ReadArchive reads a .npz file of the given size, compressed or not. If some
// arrays are no tensors, it returns the others beside the error that names those.
func ReadArchive(env *work.Env, r io.ReaderAt, size int64) (map[string]*tensor.Tensor, error) {
	arrays, err := ReadArrays(env, r, size)
	if err != nil {
		return nil, err
	}
	tensors := make(map[string]*tensor.Tensor)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		if refusal := arrays[name].refusal(); refusal != nil {
			err = errors.Join(err, fmt.Errorf("array %.100q: %w", name, refusal))
		} else {
			tensors[name] = arrays[name].Tensor
		}
	}
	return tensors, err
}

// ReadArrays is [ReadArchive] for arrays of any type.
func ReadArrays(env *work.Env, r io.ReaderAt, size int64) (map[string]Array, error) {
	archive, err := zip.NewReader(r, size)
	if archive == nil { // with one, an error only warns against using the names as paths
		return nil, explainUnopened(r, err)
	}
	arrays, left := make(map[string]Array), uint64(size)
	for _, entry := range archive.File {
		name, isArray := strings.CutSuffix(entry.Name, suffix)
		switch _, seen := arrays[name]; {
		case strings.HasSuffix(name, "/") && !isArray:
			continue
		case !isArray:
			return nil, fmt.Errorf("a zip archive, but not a .npz file: it holds %.100q", entry.Name)
		case seen:
			return nil, fmt.Errorf("corrupt: two arrays are called %.100q", name)
		}
		// Entries could share their bytes, and so make a small file fill any memory.
		packed := entry.CompressedSize64
		if packed > left || entry.UncompressedSize64 > packed*maxInflation ||
			entry.Method == zip.Store && entry.UncompressedSize64 != packed {
			return nil, fmt.Errorf("corrupt: array %.100q claims more bytes than the file can hold", name)
		}
		left -= packed
		if arrays[name], err = readEntry(env, entry); err != nil {
			return nil, fmt.Errorf("array %.100q: %w", name, err)
		}
	}
	return arrays, nil
}

// explainUnopened tells an archive that has lost its end from another kind of file.
func explainUnopened(r io.ReaderAt, err error) error {
	if !errors.Is(err, zip.ErrFormat) {
		return err
	}
	start := make([]byte, len(entryMagic))
	n, _ := r.ReadAt(start, 0) // it may well be shorter
	if start = start[:n]; string(start) == entryMagic[:n] || string(start) == endMagic[:n] {
		return fmt.Errorf("truncated or corrupt: the zip archive does not end with its directory: %w", io.ErrUnexpectedEOF)
	}
	return fmt.Errorf("not a .npz file: it starts with %q", start)
}

func readEntry(env *work.Env, entry *zip.File) (Array, error) {
	r, err := entry.Open()
	if err != nil {
		return Array{}, err
	}
	defer r.Close()
	array, err := ReadArray(env, r, int64(entry.UncompressedSize64))
	if err != nil || array.Unread != nil {
		return array, err
	}
	// The checksum is compared only at the entry's end.
	if _, err = io.CopyN(io.Discard, r, 1); err == nil {
		return Array{}, errors.New("corrupt: more bytes follow its data")
	} else if !errors.Is(err, io.EOF) {
		return Array{}, err
	}
	return array, nil
}

// WriteArchive writes a .npz file as numpy.savez does, or savez_compressed. The
// same tensors always give the same bytes.
func WriteArchive(env *work.Env, w io.Writer, tensors map[string]*tensor.Tensor, compress bool) error {
	archive, method := zip.NewWriter(w), zip.Store
	if compress {
		method = zip.Deflate
	}
	earliest := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		if err := checkName(name); err != nil {
			return err
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name + suffix, Method: method, Modified: earliest})
		if err == nil {
			err = Write(env, entry, tensors[name])
		}
		if err != nil {
			return fmt.Errorf("array %.100q: %w", name, err)
		}
	}
	return archive.Close()
}

// checkName refuses what Python would read as another name.
func checkName(name string) error {
	if !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return fmt.Errorf("the name %.100q is not UTF-8 text", name)
	}
	return nil
}
