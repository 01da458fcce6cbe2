// Package csv reads and writes flat datasets as CSV and TSV.
//
// Reading takes files as people save them: it finds the separator, passes over
// empty rows and a title that can be nothing else, and infers each column as Long, Double, Bool or else
// String. Where a file could mean two things, the error names the option that
// settles it.
//
// Writing keeps text as text. What a spreadsheet would run as a formula gets an
// apostrophe before it, which reading removes again.
package csv

import "github.com/wicklua/wick/core/dataset"

// Format returns the format of comma-separated files, for a [dataset.Formats].
func Format() dataset.Format { return dialect(',').format("csv") }

// TabFormat returns the format of tab-separated files.
func TabFormat() dataset.Format { return dialect('\t').format("tsv", "tab") }

// A dialect is the separator that a format has by default.
type dialect byte

func (d dialect) format(extensions ...string) dataset.Format {
	return dataset.Format{Extensions: extensions, Text: true, Read: d.read, Stream: d.write}.Streaming()
}
