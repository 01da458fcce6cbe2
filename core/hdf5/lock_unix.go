//go:build unix

package hdf5

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock takes the lock that HDF5's library takes, until the file is closed. As
// there, a file system without locks is no reason to refuse.
func lock(file *os.File) bool {
	return !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
