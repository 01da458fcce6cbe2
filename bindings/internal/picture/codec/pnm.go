package codec

import (
	"errors"
	"fmt"
	"io"

	"github.com/wicklua/wick/core/work"
)

// pnmReader reads Netpbm's PPM and PGM, as text or in binary.
type pnmReader struct {
	data    []byte
	at      int
	highest int // the level of white
}

// number reads a decimal number after any spaces and comments.
func (r *pnmReader) number() (int, error) {
	for inComment := false; ; r.at++ {
		if r.at == len(r.data) {
			return 0, io.ErrUnexpectedEOF
		}
		if b := r.data[r.at]; b == '#' || b == '\n' || b == '\r' {
			inComment = b == '#'
		} else if !inComment && b > ' ' && b != ',' {
			break
		}
	}
	n, start := 0, r.at
	for ; r.at < len(r.data) && r.data[r.at]-'0' <= 9 && r.at-start < 18; r.at++ {
		n = 10*n + int(r.data[r.at]-'0')
	}
	if r.at == start {
		return 0, fmt.Errorf("at byte %d: a number is expected", r.at)
	}
	return n, nil
}

// pnmHeader also returns a reader that is at the first level.
func pnmHeader(data []byte) (header Header, r *pnmReader, err error) {
	r, header = &pnmReader{data: data, at: len("P6")}, Header{Channels: 1, Bits: 8}
	for _, field := range []*int{&header.Width, &header.Height, &r.highest} {
		if *field, err = r.number(); err != nil {
			return header, nil, err
		}
	}
	switch r.at++; {
	case r.at > len(data):
		return header, nil, io.ErrUnexpectedEOF
	case header.Width == 0 || header.Height == 0:
		return header, nil, errors.New("the picture is empty")
	case r.highest == 0 || r.highest > 0xffff:
		return header, nil, fmt.Errorf("the highest level is %d", r.highest)
	case r.highest > 0xff:
		header.Bits = 16
	}
	if data[1] == '3' || data[1] == '6' {
		header.Channels = 3
	}
	return header, r, nil
}

// decodePNM fills planes with levels that go up to white.
func decodePNM[E uint8 | int32](env *work.Env, planes []E, data []byte, white int) error {
	header, r, err := pnmHeader(data)
	if err != nil {
		return err
	}
	isText, pixels, size := data[1] < '4', header.Width*header.Height, header.Bits/8
	if extra := len(data) - r.at - size*len(planes); !isText && extra < 0 {
		return io.ErrUnexpectedEOF
	} else if !isText && extra == 1 && string(data[r.at-1:][:2]) == "\r\n" {
		r.at++ // The header's lines end as on Windows.
	}
	for i := range pixels {
		if i%(1<<16) == 0 && env.Err() != nil {
			return env.Err()
		}
		for c := range header.Channels {
			var v int
			switch {
			case isText:
				if v, err = r.number(); err != nil {
					return err
				}
			case size == 2:
				v, r.at = int(data[r.at])<<8|int(data[r.at+1]), r.at+2
			default:
				v, r.at = int(data[r.at]), r.at+1
			}
			if v > r.highest {
				return fmt.Errorf("at byte %d: level %d is above the highest, %d", r.at, v, r.highest)
			}
			if r.highest != white {
				v = v * white / r.highest
			}
			planes[c*pixels+i] = E(v)
		}
	}
	return nil
}
