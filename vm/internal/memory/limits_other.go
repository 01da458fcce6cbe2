//go:build !linux

package memory

func cgroupLimit() int64 { return unlimited }

func addressSpace() (limit, unmapped int64) { return unlimited, unlimited }
