// Package codec reads and writes pictures as PNG, JPEG, PPM and PGM.
//
// Pictures are tensors, as package picture describes them. Levels are taken as
// they are stored: no gamma, colour profile or EXIF orientation is applied.
package codec

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// Format is a kind of file.
type Format uint8

// The formats. PPM is in colour and PGM is grey.
const (
	Unknown Format = iota
	PNG
	JPEG
	PPM
	PGM
)

func (f Format) String() string { return [...]string{"unknown", "PNG", "JPEG", "PPM", "PGM"}[f] }

// The largest picture and the largest file that are read.
const (
	MaxPixels    = 1 << 28
	MaxFileBytes = 1 << 31
)

// ErrFormat reports data that is in none of the formats.
var ErrFormat = errors.New("not a PNG, JPEG, PPM or PGM picture")

// FormatFor returns the format that a file's extension stands for. It takes
// any letter case, with or without the dot.
func FormatFor(extension string) Format {
	switch strings.ToLower(strings.TrimPrefix(extension, ".")) {
	case "png":
		return PNG
	case "jpg", "jpeg":
		return JPEG
	case "ppm":
		return PPM
	case "pgm":
		return PGM
	}
	return Unknown
}

// Header is what a file says about its picture.
type Header struct {
	Format Format
	// Channels is 1 for grey, 2 for grey and alpha, 3 for RGB, and 4 for RGBA
	// or, in a JPEG, for CMYK in which the highest level is no ink.
	Channels, Height, Width int
	// Bits is 8 or 16. Files with fewer are widened to 8.
	Bits int
}

func sniff(data []byte) (Format, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		return PNG, nil
	case bytes.HasPrefix(data, []byte("\xff\xd8\xff")):
		return JPEG, nil
	case len(data) < 2 || data[0] != 'P' || data[1] < '1' || data[1] > '7':
		return Unknown, ErrFormat
	case data[1] == '3' || data[1] == '6':
		return PPM, nil
	case data[1] == '2' || data[1] == '5':
		return PGM, nil
	}
	return Unknown, fmt.Errorf("%w: unsupported magic number %s", ErrFormat, data[:2])
}

// DecodeHeader reads the header at the start of data.
func DecodeHeader(data []byte) (header Header, err error) {
	format, err := sniff(data)
	switch format {
	case Unknown:
		return header, err
	case PNG:
		header, err = pngHeader(data)
	case JPEG:
		header, err = jpegHeader(data)
	default:
		header, _, err = pnmHeader(data)
	}
	if header.Format = format; err != nil {
		return header, fmt.Errorf("bad %s header: %w", format, err)
	}
	return header, nil
}
