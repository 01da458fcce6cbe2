package memory

import "golang.org/x/sys/unix"

func physical() int64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unlimited
	}
	return int64(size)
}
