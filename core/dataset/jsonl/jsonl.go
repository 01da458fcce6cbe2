// Package jsonl reads and writes datasets as JSON Lines: an object for each
// record, on a line of its own.
//
// Integers are exact to 64 bits, and NaN and Infinity are spelt as Python
// spells them. Times are written in ISO 8601, decimals as numbers with all their
// digits, and binary values in base64. Package record has the rules for inferring fields.
package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/charset"
	"github.com/wicklua/wick/core/dataset/record"
	"github.com/wicklua/wick/core/internal/textfile"
	"github.com/wicklua/wick/core/work"
)

// Format returns the format, for a [dataset.Formats].
func Format() dataset.Format {
	return dataset.Format{Extensions: []string{"jsonl", "ndjson", "json"}, Text: true, Read: read, Stream: write}.Streaming()
}

func read(env *work.Env, file dataset.File, options dataset.ReadOptions, emit func(*dataset.Dataset) error) error {
	shape, rows := record.NewShape(env, options), 0
	err := eachRow(env, file, options, shape.Observe, func() error {
		rows++
		return nil
	})
	if err != nil {
		return err
	}
	options.Part.Announce(rows)
	builder, err := shape.Builder()
	if err != nil {
		return err
	}
	builder.FromText()
	flush := func() error {
		chunk, err := builder.Flush()
		if err != nil {
			return err
		}
		return emit(chunk)
	}
	if err := flush(); err != nil { // the fields come first, for whoever wants only those
		return err
	}
	options.Notes = nil // the first pass has given them
	err = eachRow(env, file, options, builder.Add, func() error {
		if builder.Full() {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// eachRow gives take each row, and then calls after. Only the errors of take
// are about that line.
func eachRow(env *work.Env, file dataset.File, options dataset.ReadOptions, take func(record.Row) error, after func() error) error {
	stream, err := file.Stream()
	if err == nil {
		stream, err = charset.Decode(stream, options.Encoding)
	}
	if err != nil {
		return err
	}
	lines, p := textfile.NewLines(env, stream), parser{env: env}
	for rows := 0; options.Limit <= 0 || rows < options.Limit; {
		line, _, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return charset.Advise(err)
		}
		if lines.Number() <= options.Skip || len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		row, err := p.parse(line)
		if err == nil {
			err = take(row)
		}
		if err != nil && rows == 0 && len(p.row) > 0 && (p.row[0].Kind == record.List || p.at == len(line)) {
			err = fmt.Errorf("%w (JSON Lines has one whole object on each line)", err)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", lines.Number(), err)
		}
		if p.mended {
			options.Tell("half of a surrogate pair, which is no character, became U+FFFD, first in line %d", lines.Number())
			options.Notes, p.mended = nil, false
		}
		if err := after(); err != nil {
			return err
		}
		rows++
	}
	return nil
}
