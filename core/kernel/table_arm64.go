//go:build !noasm

package kernel

func assemblySets() []instructionSet { return nil }
