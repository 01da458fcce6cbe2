package dataset

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/work"
)

// MaskSuffix ends the name of a Bool field that says which items of another
// are present: "x.mask" is false where x is null. Files and records show such
// a pair as one field with nulls in it.
const MaskSuffix = ".mask"

// A Format reads and writes one kind of file. Its functions keep no state, so
// any number of goroutines may call them.
type Format struct {
	// Extensions are the endings of its file names, in lower case and with no
	// dot. The first also names the format.
	Extensions []string

	// Text says that Read goes through [File.Stream] twice, to learn the types
	// and then the values. Such files may be compressed with gzip.
	Text bool

	// Read hands the records of a file to emit, a few megabytes at a time. It
	// emits at least once, so that a file with no records still gives its
	// fields, and it stops at the first error from emit.
	Read func(env *work.Env, file File, options ReadOptions, emit func(*Dataset) error) error

	// Write writes all of d, which nobody appends to meanwhile.
	Write func(env *work.Env, w io.Writer, d *Dataset, options WriteOptions) error

	// Stream, if set, is Write for a [Writer]. It ends at the first error among the batches.
	Stream func(env *work.Env, w io.Writer, batches Batches, options WriteOptions) error

	// Pipes says that Read takes a [File] that has only a Pipe.
	Pipes bool
}

// File is the input of a [Format].
type File struct {
	io.ReaderAt
	Size int64
	Gzip bool

	// Pipe, if set, has the contents in place of the rest.
	Pipe io.Reader
}

// Stream returns the contents from their start, decompressed.
func (f File) Stream() (io.Reader, error) {
	raw := io.NewSectionReader(f, 0, f.Size)
	if !f.Gzip {
		return raw, nil
	}
	unzipped, err := gzip.NewReader(raw)
	if errors.Is(err, io.EOF) { // which a reader would take for an empty text
		err = io.ErrUnexpectedEOF
	}
	return unzipped, err
}

// ReadOptions says how a file becomes fields. The zero value reads all of it,
// and refuses nulls.
type ReadOptions struct {
	// Fields, if not empty, names what to read, as in [Dataset.Select].
	Fields []string

	// Limit, if positive, is the most records that are wanted. A text format
	// then infers its types from those alone.
	Limit int

	// Types gives fields another type than the file's own or the inferred one.
	// A value that does not fit is an error. "x" stands for "x:values".
	Types map[string]Type

	// Logicals gives a logical type to fields that Types names.
	Logicals map[string]Logical

	// Round lets Types turn an integer or a decimal into the nearest floating number.
	Round bool

	// Fill gives what replaces a null. A key covers the fields under it, the
	// longest key wins, and "" covers all. A null list becomes an empty one.
	Fill map[string]Fill

	// Mask names the fields that get a mask, as do those under them, with ""
	// for all. Their nulls are zeros unless Fill says otherwise.
	Mask []string

	// Notes is told what was passed over or changed in reading.
	Notes

	// Part is how a [Formats] tells the formats of this module about a file's folder.
	Part form.Part

	// The rest is for CSV and TSV, but Skip and Encoding serve JSON Lines too.

	Dialect
	Header   *bool  // whether the first row names the fields; by default it must look as if it does
	Skip     int    // lines to pass over at the start
	Decimal  byte   // '.' or ','; by default, whichever the numbers leave no doubt about
	Encoding string // a name such as "windows-1252"; by default UTF-8, or UTF-16 with a byte order mark
	NoQuotes bool   // whether '"' is a character like any other
}

// TypeOf returns the type that Types asks for a field, if it asks for one.
func (o ReadOptions) TypeOf(field string) (Type, bool) {
	sort, ok := o.SortOf(field)
	return sort.Type, ok
}

// SortOf is TypeOf with the logical type.
func (o ReadOptions) SortOf(field string) (Sort, bool) {
	for more := true; more; field, more = strings.CutSuffix(field, ":values") {
		if typ, ok := o.Types[field]; ok {
			return Sort{typ, o.Logicals[field]}, true
		}
	}
	return Sort{}, false
}

// Notes takes sentences, without their full stops, on what did not come through
// a reading or a writing as it was. It may be nil.
type Notes func(note string)

// Tell formats a note.
func (n Notes) Tell(format string, details ...any) {
	if n != nil {
		n(fmt.Sprintf(format, details...))
	}
}

// Fill is the value of a null: Number in a field of numbers or booleans, and
// Text in one of strings.
type Fill struct {
	Number float64
	Text   string

	// Integer, if not 0, is what Number would be if it did not have to round.
	Integer int64
}

// WriteOptions says how a file is written.
type WriteOptions struct {
	Dialect

	// Notes is told what the format could not keep as it was.
	Notes
}

// Dialect is what the reader and the writer of a CSV or TSV file must agree on.
type Dialect struct {
	// Separator stands between cells. By default it is the format's own or,
	// in reading, whichever of comma, semicolon, tab and bar fits the file.
	Separator byte

	// Verbatim turns off the apostrophe that is written before text which a
	// spreadsheet would run as a formula, and removed again in reading.
	Verbatim bool
}

// NullError reports a null that neither a fill value nor a mask allows for.
// Row counts from 0, and the message from 1.
type NullError struct {
	Field string
	Row   int
}

func (e *NullError) Error() string {
	return fmt.Sprintf("field %q is null in row %d: give the option fill or mask to read nulls", e.Field, e.Row+1)
}
