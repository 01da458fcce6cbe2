package t7

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/wicklua/wick/core/tensor"
)

// The ascii format is C's printf and scanf: each call writes its numbers with
// spaces between and a newline after, and reading skips any white space before
// a number but only one newline after, since raw bytes may come next.

const (
	// maxNumberText is longer than any number that printf's %f writes.
	maxNumberText = 400

	// With these many digits, a number reads back as it was.
	floatDigits, doubleDigits = 9, 17
)

func isReal(typ tensor.Type) bool { return typ.IsFloat() || typ == tensor.Half }

// readText is ReadElements for text.
func (r *Reader) readText(typ tensor.Type, data []byte) (int, error) {
	width := typ.Size()
	if width == 1 {
		if n, err := r.readFull(data); err != nil {
			return n, err
		}
	} else {
		var room [32]byte
		for i := 0; i < len(data); i += width {
			text, err := r.scanNumber(room[:0], isReal(typ))
			if err != nil {
				return i / width, err
			}
			if !parseElement(typ, string(text), data[i:]) {
				next, _ := r.peek()
				return i / width, r.failf("corrupt: expected a number that fits a %s, found %q", typ.StorageName(), string(text)+string(next))
			}
		}
	}
	if !r.Format.NoSpacing {
		if next, err := r.peek(); err == nil && next == '\n' {
			r.unread = r.unread[1:]
		}
	}
	return len(data) / width, nil
}

// scanNumber skips white space, and appends the characters that could be a
// number.
func (r *Reader) scanNumber(text []byte, fractional bool) ([]byte, error) {
	for len(text) < maxNumberText {
		next, err := r.peek()
		switch {
		case errors.Is(err, io.EOF) && len(text) > 0 && !r.terminated:
			return text, nil
		case errors.Is(err, io.EOF) && len(text) > 0:
			return nil, r.failf("%w: no newline follows the last number, %s; if that is all of it, add one", ErrTruncated, string(text))
		case err != nil:
			return nil, r.cutShort(err)
		case continuesNumber(text, next, fractional):
			text = append(text, next)
		case len(text) > 0 || strings.IndexByte(" \n\r\t\v\f", next) < 0:
			return text, nil
		}
		r.unread = r.unread[1:]
	}
	return text, nil
}

func continuesNumber(text []byte, next byte, fractional bool) bool {
	const lowerCase = 0x20
	switch {
	case '0' <= next && next <= '9':
		return true
	case next == '-' || next == '+':
		return len(text) == 0 || text[len(text)-1]|lowerCase == 'e'
	case next == '.' || next|lowerCase == 'e':
		return fractional
	default: // the letters of nan and infinity, but never after a digit
		afterDigit := len(text) > 0 && '0' <= text[len(text)-1] && text[len(text)-1] <= '9'
		return fractional && !afterDigit && strings.IndexByte("naifty", next|lowerCase) >= 0
	}
}

// parseElement stores the number in text at the start of element.
func parseElement(typ tensor.Type, text string, element []byte) bool {
	var word uint64
	if isReal(typ) {
		if strings.EqualFold(text, "-nan") { // C has a sign here, and Go has not
			text = "nan"
		}
		f, err := strconv.ParseFloat(text, max(32, 8*typ.Size()))
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return false
		}
		switch typ {
		case tensor.Half:
			word = uint64(float16.Fromfloat32(float32(f)).Bits())
		case tensor.Float:
			word = uint64(math.Float32bits(float32(f)))
		default:
			word = math.Float64bits(f)
		}
	} else {
		n, err := strconv.ParseInt(text, 10, 8*typ.Size())
		if err != nil {
			return false
		}
		word = uint64(n)
	}
	switch typ.Size() {
	case 2:
		binary.NativeEndian.PutUint16(element, uint16(word))
	case 4:
		binary.NativeEndian.PutUint32(element, uint32(word))
	default:
		binary.NativeEndian.PutUint64(element, word)
	}
	return true
}

// writeText is WriteElements for text.
func (w *Writer) writeText(typ tensor.Type, data []byte) error {
	width := typ.Size()
	if width == 1 {
		if _, err := w.Write(data); err != nil {
			return err
		}
	} else {
		for i := 0; i < len(data); i += width {
			if i > 0 && !w.Format.NoSpacing {
				w.buffer = append(w.buffer, ' ')
			}
			w.buffer = appendElement(w.buffer, typ, data[i:])
			if err := w.spill(); err != nil {
				return err
			}
		}
	}
	if !w.Format.NoSpacing {
		w.buffer = append(w.buffer, '\n')
	}
	return nil
}

// appendElement appends the number at the start of element.
func appendElement(text []byte, typ tensor.Type, element []byte) []byte {
	memory := binary.NativeEndian
	switch typ {
	case tensor.Short:
		return strconv.AppendInt(text, int64(int16(memory.Uint16(element))), 10)
	case tensor.Int:
		return strconv.AppendInt(text, int64(int32(memory.Uint32(element))), 10)
	case tensor.Long:
		return strconv.AppendInt(text, int64(memory.Uint64(element)), 10)
	case tensor.Half:
		return appendReal(text, float64(float16.Frombits(memory.Uint16(element)).Float32()), floatDigits)
	case tensor.Float:
		return appendReal(text, float64(math.Float32frombits(memory.Uint32(element))), floatDigits)
	default:
		return appendReal(text, math.Float64frombits(memory.Uint64(element)), doubleDigits)
	}
}

func appendReal(text []byte, f float64, digits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(text, "nan"...)
	case math.IsInf(f, 1):
		return append(text, "inf"...)
	case math.IsInf(f, -1):
		return append(text, "-inf"...)
	default:
		return strconv.AppendFloat(text, f, 'g', digits, 64)
	}
}
