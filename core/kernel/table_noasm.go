//go:build noasm || !(amd64 || arm64)

package kernel

func assemblySets() []instructionSet { return nil }
