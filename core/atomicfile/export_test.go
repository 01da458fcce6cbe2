package atomicfile

// Resume undoes Abandon, for the tests that follow.
func Resume() { drafts.abandoned = false }
