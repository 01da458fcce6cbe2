package jsonl

import (
	"fmt"
	"io"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/dataset/record"
	"github.com/wicklua/wick/core/work"
)

func write(env *work.Env, w io.Writer, batches dataset.Batches, options dataset.WriteOptions) error {
	var line []byte
	number := 0
	for batch, err := range batches {
		if err != nil {
			return err
		}
		if number == 0 && options.Notes != nil {
			if root, _, err := nested.Tree(batch); err == nil { // which the rows would meet again
				nested.TellSpelling(root.Form(""), options.Notes)
			}
		}
		for row, err := range record.SpeltRows(env, batch) {
			if err != nil {
				return err
			}
			number++
			if line, _, err = appendValue(line[:0], row); err != nil {
				return fmt.Errorf("row %d: %w", number, err)
			}
			line = append(line, '\n')
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendValue spells the first value of row, and returns the rest.
func appendValue(dst []byte, row record.Row) (_ []byte, rest record.Row, err error) {
	t, rest := &row[0], row[1:]
	switch t.Kind {
	case record.Null:
		return append(dst, "null"...), rest, nil
	case record.Bool:
		return strconv.AppendBool(dst, t.Int != 0), rest, nil
	case record.Int:
		if t.Unsigned {
			return strconv.AppendUint(dst, uint64(t.Int), 10), rest, nil
		}
		return strconv.AppendInt(dst, t.Int, 10), rest, nil
	case record.Float:
		if t.Text != nil {
			return append(dst, t.Text...), rest, nil
		}
		return t.Type.AppendFloat(dst, t.Float), rest, nil
	case record.Text:
		dst, err = appendText(dst, t.Text)
		return dst, rest, err
	}
	brackets := "[]"
	if t.Kind == record.Struct {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range t.Len {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		key := rest[0].Key
		if t.Kind == record.Struct {
			if dst, err = appendText(dst, key); err != nil {
				return dst, nil, err
			}
			dst = append(dst, ": "...)
		}
		if dst, rest, err = appendValue(dst, rest); err != nil && t.Kind == record.Struct {
			err = fmt.Errorf("%q: %w", key, err)
		}
		if err != nil {
			return dst, nil, err
		}
	}
	return append(dst, brackets[1]), rest, nil
}

// appendText escapes every control character, so the text is safe on a terminal.
func appendText(dst, text []byte) ([]byte, error) {
	if !utf8.Valid(text) {
		return dst, fmt.Errorf("%.20q is not UTF-8, which JSON must be: the type binary is written as base64", text)
	}
	dst = append(dst, '"')
	for _, r := range string(text) {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case unicode.IsControl(r):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"'), nil
}
