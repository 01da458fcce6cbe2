package t7

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wicklua/wick/core/work"
)

// Detect works out how source was written, and calls decode with a Reader in
// that Format. Files of other formats are refused by name.
//
// The first bytes tell text from binary, and the byte order. Nothing records
// the width of a long, so 8 bytes are tried first. If that fails in a way that
// 4 would explain, and the source can seek, decode is called once more.
func Detect[T any](env *work.Env, name string, source io.Reader, decode func(*Reader) (T, error)) (T, error) {
	var none T
	r, err := sniff(NewReader(env, name, source))
	if err != nil {
		return none, err
	}
	start := r.Offset()
	value, wideErr := decode(r)
	if wideErr == nil || !r.longs.explain(wideErr) || env.Err() != nil {
		return value, wideErr
	}

	wideReach := r.Offset()
	if _, err := r.Seek(start, io.SeekStart); err != nil {
		return none, wideErr
	}
	r.Format.Long32 = true
	value, err = decode(r)
	switch {
	case err == nil && r.Available(1) == 0:
		return value, nil
	case err != nil && (r.Offset() > wideReach || r.longs == firstLongHuge):
		return none, err
	default:
		return none, wideErr
	}
}

// longEvidence is what the first 8-byte long suggests. It is nearly always a
// size or a count, and so small; two 4-byte numbers read as one are huge.
type longEvidence uint8

const (
	noLongs longEvidence = iota
	firstLongSmall
	firstLongHuge
)

func (e *longEvidence) note(n int64) {
	switch {
	case *e != noLongs:
	case n>>32 == 0:
		*e = firstLongSmall
	default:
		*e = firstLongHuge
	}
}

// explain reports whether 4-byte longs could be the reason for err. A file that
// reads well up to its early end is taken to be cut short, even if it is also
// a whole file of 4-byte longs: a wrong error is better than wrong data.
func (e longEvidence) explain(err error) bool {
	_, inData := errors.AsType[*Error](err)
	return e == firstLongHuge || e == firstLongSmall && inData && !errors.Is(err, ErrTruncated)
}

const byteOrderMark = "\xef\xbb\xbf"

// sniff sets the Format of r from its first bytes. It returns another Reader if
// the text must be converted.
func sniff(r *Reader) (*Reader, error) {
	const enough = 32
	if err := r.fill(enough); err != nil && !errors.Is(err, io.EOF) {
		return nil, r.Fail(err)
	}
	start := string(r.unread[:min(enough, len(r.unread))])
	text := strings.TrimPrefix(start, byteOrderMark)
	digit := len(text) > 1 && '0' <= text[0] && text[0] < '0'+tagCount
	switch {
	case digit && (text[1] == '\n' || text[1] == '\r'):
		r.unread = r.unread[len(start)-len(text):]
		if text[1] == '\r' {
			var err error
			if r, err = withoutCarriageReturns(r); err != nil {
				return nil, err
			}
		}
		r.Format.ASCII, r.terminated = true, true
	case len(start) < 4 && describe(start) == "":
		return nil, r.cutShort(io.EOF)
	case start[0] < tagCount && strings.HasPrefix(start[1:], "\x00\x00\x00"):
	case strings.HasPrefix(start, "\x00\x00\x00") && start[3] < tagCount:
		r.Format.BigEndian = true
	case describe(start) != "":
		return nil, r.failf("not a Torch7 file, but %s", describe(start))
	default:
		return nil, r.failf("not a Torch7 file: it starts with %q", start[:min(len(start), 12)])
	}
	return r, nil
}

// withoutCarriageReturns undoes what Windows and Git do to text files. Lengths
// in the file count a line's end as one byte.
func withoutCarriageReturns(r *Reader) (*Reader, error) {
	var text bytes.Buffer
	for {
		if err := r.env.Allow(text.Len()+pieceSize, 2); err != nil {
			return nil, r.Fail(err)
		}
		if _, err := io.CopyN(&text, r, pieceSize); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, r.Fail(err)
		}
	}
	plain := bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n"))
	return NewReader(r.env, r.name, bytes.NewReader(plain)), nil
}

// describe names the files that people mistake for a .t7, or returns "".
func describe(start string) string {
	for _, other := range []struct {
		name       string
		signatures []string
	}{
		{"a Python pickle, as PyTorch writes", []string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05", "(dp", "(lp", "ccopy_reg\n", "}q", "]q"}},
		{"a zip archive, as PyTorch and NumPy write", []string{"PK\x03\x04", "PK\x05\x06"}},
		{"gzip data, which must be unpacked first", []string{"\x1f\x8b"}},
		{"a NumPy .npy array", []string{"\x93NUMPY"}},
		{"an HDF5 file, which hdf5.open reads", []string{"\x89HDF"}},
		{"a Git LFS pointer to one that was not fetched", []string{"version https://git-lfs"}},
		{"a web page, as a failed download leaves", []string{"<!DOCTYPE", "<!doctype", "<html"}},
		{"UTF-16 text", []string{"\xff\xfe", "\xfe\xff"}},
	} {
		for _, signature := range other.signatures {
			if strings.HasPrefix(start, signature) {
				return other.name
			}
		}
	}
	if len(start) > 8 && start[4:9] == "\x00\x00\x00\x00{" {
		return "a safetensors file"
	}
	return ""
}

// UnknownLayout returns the error for a class that is not known, and did not
// write a table of fields.
func UnknownLayout(class string) error {
	return fmt.Errorf("class %.100q writes its own layout, which only its read method can follow", class)
}
