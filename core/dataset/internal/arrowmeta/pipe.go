package arrowmeta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// A Pipe passes on a stream, and checks the metadata of each message first. It
// reads nothing ahead, since the other end may be waiting for an answer.
type Pipe struct {
	Source io.Reader

	// Err is why it stopped, which the library would turn into words of its own.
	Err error

	layout layout
	head   bytes.Buffer // the checked metadata that has not been passed on
	body   int64        // the bytes that follow it
}

func (p *Pipe) Read(data []byte) (n int, err error) {
	if p.head.Len() == 0 && p.body == 0 && p.Err == nil {
		p.fail(Guard(p.next))
	}
	switch {
	case p.Err != nil:
		return 0, p.Err
	case p.head.Len() > 0:
		return p.head.Read(data)
	}
	n, err = p.Source.Read(data[:min(int64(len(data)), p.body)])
	if p.body -= int64(n); p.body > 0 {
		p.fail(err)
	}
	return n, p.Err
}

func (p *Pipe) fail(err error) {
	if p.Err = err; errors.Is(err, io.EOF) {
		p.Err = ErrTruncated
	}
}

func (p *Pipe) next() error {
	p.head.Reset()
	size := int64(-1)
	for i := 0; i < 2 && size == -1; i++ {
		if _, err := io.CopyN(&p.head, p.Source, 4); err != nil {
			return err
		}
		size = int64(int32(binary.LittleEndian.Uint32(p.head.Bytes()[4*i:])))
	}
	if bytes.HasPrefix([]byte(Magic), p.head.Bytes()) || size < 0 || size > MaxMetadata {
		return errors.New("corrupt, or not an Arrow stream")
	}
	if size == 0 {
		return nil
	}
	start := p.head.Len()
	if _, err := io.CopyN(&p.head, p.Source, size); err != nil {
		return err
	}
	if p.body, _ = p.layout.verifyMetadata(p.head.Bytes()[start:]); p.body < 0 {
		return ErrTruncated
	}
	return nil
}
