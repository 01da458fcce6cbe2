package kernel

func assemblySets() []instructionSet { return nil }
