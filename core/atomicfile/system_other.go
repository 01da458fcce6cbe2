//go:build !unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// Windows shows its read-only attribute in the mode, gives a new file its
// folder's access list, and has no names for descriptors.

func forbidden(string) bool                                { return false }
func copyOwners(*os.File, fs.FileInfo) (owner, group bool) { return true, true }
func descriptorAt(_, _ string) (int, bool)                 { return 0, false }
func duplicate(int, string) (*os.File, error)              { return nil, errors.ErrUnsupported }
