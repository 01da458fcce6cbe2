package t7

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A Head is the start of a value: all of a scalar, or what identifies a table,
// an object or a function.
type Head struct {
	Tag    Tag
	Index  int32      // unless the Tag is a scalar's, or TagOldestFunction
	Scalar elem.Value // if the Tag is a scalar's
}

// ReadHead reads the start of a value.
func (r *Reader) ReadHead() (head Head, err error) {
	tag, err := r.ReadInt()
	if err != nil {
		return head, err
	}
	switch head.Tag = Tag(tag); head.Tag {
	case TagNil, TagOldestFunction:
		return head, nil
	case TagNumber:
		f, err := r.ReadDouble()
		head.Scalar = elem.Number(f)
		return head, err
	case TagString:
		s, err := r.ReadString()
		head.Scalar = elem.String(s)
		return head, err
	case TagBoolean:
		n, err := r.ReadInt()
		head.Scalar = elem.Bool(n == 1)
		return head, err
	case TagTable, TagObject, TagOlderFunction, TagFunction:
		head.Index, err = r.ReadInt()
		return head, err
	default:
		return head, r.failf("corrupt: %d is not a type of value", tag)
	}
}

// ReadLength reads the int that gives the pairs of a table or the bytes of a
// string, and refuses one that the rest of the source is too short for.
func (r *Reader) ReadLength() (int, error) {
	n, err := r.ReadInt()
	if err == nil {
		err = r.expect(int64(n), 1)
	}
	return int(n), err
}

// ReadString reads a length and that many bytes.
func (r *Reader) ReadString() (string, error) {
	text, err := r.readBorrowed()
	if len(text) < ownedLength {
		text = strings.Clone(text)
	}
	return text, err
}

// ownedLength is the length from which readBorrowed returns memory of its own.
const ownedLength = 256

// readBorrowed is ReadString, but a short result may lie in the buffer, and so
// lasts only until the next read.
func (r *Reader) readBorrowed() (string, error) {
	n, err := r.ReadLength()
	if err != nil {
		return "", err
	}
	var raw []byte
	if n < ownedLength && n <= len(r.unread) && !r.Format.ASCII {
		raw, r.unread = r.unread[:n], r.unread[n:]
	} else if raw, err = work.Make[byte](r.env, n); err == nil {
		_, err = r.ReadElements(tensor.Char, raw)
	}
	if err != nil {
		return "", r.Fail(err)
	}
	return unsafe.String(unsafe.SliceData(raw), n), nil
}

// ReadClass reads the class and version that follow a new object's Head. Files
// from before there were versions give 0.
func (r *Reader) ReadClass() (class string, version int, err error) {
	if class, err = r.readBorrowed(); err != nil {
		return "", 0, err
	}
	if number, versioned := strings.CutPrefix(class, "V "); versioned {
		if version, err = strconv.Atoi(number); err != nil {
			return "", 0, r.failf("corrupt: %.40q is not a class version", number)
		}
		if class, err = r.readBorrowed(); err != nil {
			return "", 0, err
		}
	}
	if builtin, ok := builtins()[class]; ok && builtin.Name == class {
		return builtin.Name, version, nil // the commonest names need no copy
	}
	return strings.Clone(class), version, nil
}

// PeekTable reports whether the next value is a table, without consuming it.
// If a class that nobody knows wrote anything else, its end cannot be found.
func (r *Reader) PeekTable() (bool, error) {
	want := "\x03\x00\x00\x00"
	if r.Format.ASCII {
		want = "3\n"
	} else if r.Format.BigEndian {
		want = "\x00\x00\x00\x03"
	}
	if err := r.fill(len(want)); err != nil {
		return false, r.cutShort(err)
	}
	return string(r.unread[:len(want)]) == want, nil
}
