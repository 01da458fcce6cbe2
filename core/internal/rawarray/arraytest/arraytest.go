// Package arraytest holds what the tests of the exchange formats share.
package arraytest

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Python runs a script in dir with NumPy imported as np, or skips the test.
func Python(t *testing.T, dir, script string) {
	t.Helper()
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(python, "-c", "import numpy").Run() != nil {
			continue
		}
		command := exec.Command(python, "-c", "import numpy as np\n"+script)
		command.Dir = dir
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	t.Skip("no Python with NumPy")
}

// Describe returns the type, sizes and elements of t, as in "Float[2] 1 2".
func Describe(t *tensor.Tensor) string {
	text := fmt.Sprint(t.Type(), t.Sizes())
	for cursor, err := t.Cursor(); err == nil && cursor.Next(); {
		if t.Type().IsFloat() {
			text += fmt.Sprint(" ", cursor.Get().Float())
		} else {
			text += fmt.Sprint(" ", cursor.Get().Int())
		}
	}
	return strings.Replace(text, " ", "", 1)
}

// Samples returns a transposed {{0, 2, 4}, {1, 3, 5}} under the name of each
// element type, and an empty tensor called "empty".
func Samples(t testing.TB) map[string]*tensor.Tensor {
	samples := map[string]*tensor.Tensor{"empty": tensor.Empty(tensor.Float)}
	for typ := range tensor.NumTypes {
		x, err := tensor.Convert(nil, tensor.StorageFrom([]uint8{9, 0, 1, 2, 3, 4, 5}).Tensor(), typ)
		if err == nil {
			err = x.SetStorage(nil, x.Storage(), 1, []int{2, 3}, []int{1, 2})
		}
		if err != nil {
			t.Fatal(err)
		}
		samples[typ.String()] = x
	}
	return samples
}

// CheckPrefixes checks that read calls each proper prefix of file truncated.
func CheckPrefixes(t *testing.T, file []byte, read func([]byte) error) {
	t.Helper()
	if err := read(file); err != nil {
		t.Fatal(err)
	}
	for n := range file {
		if err := read(file[:n]); !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("%d of %d bytes: %v", n, len(file), err)
		}
	}
}

// Proportionate returns an Env that fails the test if it is asked for more
// than limit bytes at once.
func Proportionate(t *testing.T, limit int) *work.Env {
	return &work.Env{Reserve: func(bytes int64) error {
		if bytes > int64(limit) {
			t.Errorf("asked for %d bytes, where %d would do", bytes, limit)
			return errors.ErrUnsupported
		}
		return nil
	}}
}
