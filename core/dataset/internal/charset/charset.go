// Package charset applies the option that names the encoding of a text file.
package charset

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/wicklua/wick/core/internal/textfile"
)

// Decode returns r as UTF-8, from the encoding with a name such as
// "windows-1252". With no name it returns r.
func Decode(r io.Reader, name string) (io.Reader, error) {
	if name == "" {
		return r, nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q", name)
	}
	return encoding.NewDecoder().Reader(r), nil
}

// Advise adds the remedy to an [textfile.ErrEncoding], for a reader that has the option.
func Advise(err error) error {
	if errors.Is(err, textfile.ErrEncoding) {
		return fmt.Errorf("%w: name its encoding in the options, such as 'windows-1252'", err)
	}
	return err
}
