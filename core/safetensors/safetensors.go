// Package safetensors reads and writes the .safetensors files in which PyTorch
// users exchange weights: the length of a JSON header, that header, and the data
// of each named tensor.
//
// Every element type is written as itself. Types that tensors lack are widened
// without loss: BOOL to Byte, U16 to Int, U32 and U64 to Long, BF16 and F8_E4M3
// to Float, and F8_E5M2 to Half. A tensor without dimensions becomes a vector of
// one element, and one without elements an empty tensor.
//
// The error for a file that ends early wraps [io.ErrUnexpectedEOF].
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wicklua/wick/core/internal/rawarray"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// File is the content of a file.
type File struct {
	Tensors map[string]*tensor.Tensor
	// Metadata is free text, and may be nil.
	Metadata map[string]string
	// Changes says, for the tensors that Read could not give as the file has them, how they differ.
	Changes map[string]string
}

const (
	lengthBytes = 8
	// maxHeader is the limit that the format sets.
	maxHeader   = 100_000_000
	metadataKey = "__metadata__"
)

// IsFile reports whether a file that starts with these bytes is in this format.
func IsFile(start []byte) bool {
	if len(start) <= lengthBytes {
		return false
	}
	length := binary.LittleEndian.Uint64(start)
	return length >= uint64(len("{}")) && length <= maxHeader && start[lengthBytes] == '{'
}

// Read reads a file of the given size. As the format asks, the tensors must
// cover the data exactly, without gaps or overlaps.
func Read(env *work.Env, r io.Reader, size int64) (File, error) {
	text, err := readHeader(env, r, size)
	if err != nil {
		return File{}, err
	}
	entries, metadata, err := parseHeader(env, text)
	if err != nil {
		return File{}, err
	}
	if err := checkLayout(entries, size-lengthBytes-int64(len(text))); err != nil {
		return File{}, err
	}
	file := File{Tensors: make(map[string]*tensor.Tensor, len(entries)), Metadata: metadata, Changes: map[string]string{}}
	for _, e := range entries {
		if file.Tensors[e.name], err = e.array.Read(env, r, e.end-e.start); err != nil {
			return File{}, fmt.Errorf("tensor %.100q: %w", e.name, err)
		}
		if change := e.array.Change(); change != "" {
			file.Changes[e.name] = change
		}
	}
	return file, nil
}

func readHeader(env *work.Env, r io.Reader, size int64) ([]byte, error) {
	var field [lengthBytes]byte
	if size < lengthBytes {
		return nil, rawarray.Truncated("the length of the header", lengthBytes, size)
	}
	if _, err := io.ReadFull(r, field[:]); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(field[:])
	if length > maxHeader {
		return nil, fmt.Errorf("not a safetensors file: it starts with %q, which is past the limit of %d for the length of a header", field, maxHeader)
	}
	if left := size - lengthBytes; int64(length) > left {
		return nil, rawarray.Truncated("the header", length, left)
	}
	// Parsed, the densest JSON takes about this many times its length.
	if err := env.Allow(int(length), 16); err != nil {
		return nil, err
	}
	text := make([]byte, length)
	_, err := io.ReadFull(r, text)
	return text, err
}

// Write writes a file. The same content always gives the same bytes.
func Write(env *work.Env, w io.Writer, file File) error {
	if err := file.checkText(); err != nil {
		return err
	}
	// With the widest elements first, each tensor is aligned for a reader that maps the file.
	names := slices.Sorted(maps.Keys(file.Tensors))
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Compare(file.Tensors[b].Type().Size(), file.Tensors[a].Type().Size())
	})
	text, err := formatHeader(file, names)
	if err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)); err != nil {
		return err
	}
	for _, name := range names {
		if err := rawarray.Write(env, w, file.Tensors[name]); err != nil {
			return fmt.Errorf("tensor %.100q: %w", name, err)
		}
	}
	return nil
}

// checkText refuses what JSON would silently change.
func (f File) checkText() error {
	if _, taken := f.Tensors[metadataKey]; taken {
		return fmt.Errorf("a tensor cannot be called %q", metadataKey)
	}
	texts := slices.Concat(slices.Collect(maps.Keys(f.Tensors)),
		slices.Collect(maps.Keys(f.Metadata)), slices.Collect(maps.Values(f.Metadata)))
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%.100q is not UTF-8 text", text)
		}
	}
	return nil
}

// formatHeader describes tensors whose data will follow in the order of names.
func formatHeader(file File, names []string) ([]byte, error) {
	var err error
	header, offset := make(map[string]json.RawMessage), int64(0)
	if len(file.Metadata) > 0 {
		if header[metadataKey], err = json.Marshal(file.Metadata); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		t := file.Tensors[name]
		end := offset + int64(t.Len())*int64(t.Type().Size())
		if header[name], err = json.Marshal(description{dtypes[t.Type()], rawarray.Shape(t), []int64{offset, end}}); err != nil {
			return nil, err
		}
		offset = end
	}
	text, err := json.Marshal(header)
	if text = append(text, strings.Repeat(" ", -len(text)&7)...); len(text) > maxHeader {
		return nil, fmt.Errorf("a header of %d bytes, where the limit is %d", len(text), maxHeader)
	}
	return text, err
}
