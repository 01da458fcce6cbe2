//go:build !noasm

package loops

// Every arm64 processor that Go runs on has NEON.
func assemblySets() []instructionSet { return []instructionSet{{"NEON", installNEON}} }
