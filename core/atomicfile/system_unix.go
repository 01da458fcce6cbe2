//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// forbidden reports whether the file's permissions keep this user from writing it.
func forbidden(path string) bool { return errors.Is(unix.Access(path, unix.W_OK), fs.ErrPermission) }

// copyOwners reports which of the two the system let it copy.
func copyOwners(file *os.File, old fs.FileInfo) (owner, group bool) {
	ids := old.Sys().(*syscall.Stat_t)
	group = file.Chown(-1, int(ids.Gid)) == nil
	return file.Chown(int(ids.Uid), -1) == nil, group
}

// descriptorAt recognises where /dev/stdout and its kin lead.
func descriptorAt(folder, name string) (int, bool) {
	if folder != "/dev/fd" && folder != "/proc/"+strconv.Itoa(os.Getpid())+"/fd" {
		return 0, false
	}
	n, err := strconv.ParseUint(name, 10, 31)
	return int(n), err == nil
}

// duplicate shares the descriptor's position, so a shell's >> appends. Opening
// its name again would start from the beginning.
func duplicate(descriptor int, name string) (*os.File, error) {
	fd, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, &fs.PathError{Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}
