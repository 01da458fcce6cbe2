//go:build unix

package lfs

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// detailsOf asks again, since only package unix names the times alike on every system.
func detailsOf(path string, info fs.FileInfo) (details, error) {
	stat := unix.Stat
	if info.Mode()&fs.ModeSymlink != 0 {
		stat = unix.Lstat
	}
	var s unix.Stat_t
	err := stat(path, &s)
	return details{
		dev: float64(s.Dev), ino: float64(s.Ino), nlink: float64(s.Nlink), rdev: float64(s.Rdev),
		uid: float64(s.Uid), gid: float64(s.Gid), blocks: float64(s.Blocks), blksize: float64(s.Blksize),
		access: float64(s.Atim.Sec), change: float64(s.Ctim.Sec),
	}, err
}

// lockRange does not wait. The mode is "r", "w" or "u", and a length of 0 reaches the end.
func lockRange(fd uintptr, mode string, start, length int64) error {
	kinds := map[string]int16{"r": unix.F_RDLCK, "w": unix.F_WRLCK, "u": unix.F_UNLCK}
	return unix.FcntlFlock(fd, unix.F_SETLK, &unix.Flock_t{Type: kinds[mode], Start: start, Len: length})
}
