//go:build unix

package paths

import "golang.org/x/sys/unix"

func uname() (system, node, machine string) {
	var names unix.Utsname
	_ = unix.Uname(&names) // It fails only for a bad address.
	text := unix.ByteSliceToString
	return text(names.Sysname[:]), text(names.Nodename[:]), text(names.Machine[:])
}
