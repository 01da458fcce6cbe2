//go:build unix

package lfs

import (
	"io/fs"

	lua "github.com/yuin/gopher-lua"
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
		dev: lua.LNumber(s.Dev), ino: lua.LNumber(s.Ino), nlink: lua.LNumber(s.Nlink), rdev: lua.LNumber(s.Rdev),
		uid: lua.LNumber(s.Uid), gid: lua.LNumber(s.Gid), blocks: lua.LNumber(s.Blocks), blksize: lua.LNumber(s.Blksize),
		access: lua.LNumber(s.Atim.Sec), change: lua.LNumber(s.Ctim.Sec),
	}, err
}

// lockRange does not wait. The mode is "r", "w" or "u", and a length of 0 reaches the end.
func lockRange(fd uintptr, mode string, start, length int64) error {
	kinds := map[string]int16{"r": unix.F_RDLCK, "w": unix.F_WRLCK, "u": unix.F_UNLCK}
	return unix.FcntlFlock(fd, unix.F_SETLK, &unix.Flock_t{Type: kinds[mode], Start: start, Len: length})
}
