//go:build noasm || !(amd64 || arm64)

package loops

func assemblySets() []instructionSet { return nil }
