//go:build !linux

package memory

func cgroupLimit() int64 { return unlimited }

func unmapped() int64 { return unlimited }
