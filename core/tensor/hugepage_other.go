//go:build !linux

package tensor

// preferHugePages has no means to ask on this system.
func preferHugePages([]byte) {}
