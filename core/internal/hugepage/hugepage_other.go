//go:build !linux

package hugepage

// advise has no means to ask on this system.
func advise([]byte) {}
