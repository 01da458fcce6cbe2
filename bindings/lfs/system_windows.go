package lfs

import (
	"cmp"
	"io/fs"
	"math"
	"syscall"

	"golang.org/x/sys/windows"
)

func detailsOf(_ string, info fs.FileInfo) (details, error) {
	d := details{nlink: 1}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		d.access = float64(data.LastAccessTime.Nanoseconds() / 1e9)
		d.change = float64(data.CreationTime.Nanoseconds() / 1e9)
	}
	return d, nil
}

// lockRange does not wait. The mode is "r", "w" or "u", and a length of 0 reaches the end.
func lockRange(fd uintptr, mode string, start, length int64) error {
	length = cmp.Or(length, math.MaxInt64-start)
	place := &windows.Overlapped{Offset: uint32(start), OffsetHigh: uint32(start >> 32)}
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	switch mode {
	case "u":
		return windows.UnlockFileEx(windows.Handle(fd), 0, uint32(length), uint32(length>>32), place)
	case "w":
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	return windows.LockFileEx(windows.Handle(fd), flags, 0, uint32(length), uint32(length>>32), place)
}
