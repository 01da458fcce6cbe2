package syntax

import "unsafe"

// Allowance is asked as a chunk is translated, with the bytes that are about to
// be taken. Its error ends the translation. A nil one allows everything.
type Allowance func(bytes int64) error

// BytesPerPoll is about the most that small things take between two calls of an [Allowance].
const BytesPerPoll = 4 << 20

// AskAt panics with an [*Error] at a place in the source if a refuses.
func (a Allowance) AskAt(file string, line int, bytes int64) {
	if a == nil {
		return
	}
	if err := a(bytes); err != nil {
		panic(&Error{File: file, Line: line, Message: err.Error(), Cause: err})
	}
}

// Asker calls [Allowance.AskAt] with the place that it has reached.
type Asker interface{ Ask(bytes int64) }

// Push is append for a list that is as long as the source likes. Such a list
// grows in steps that no poll would cover, so it asks first.
func Push[T any](to Asker, list []T, item T) []T {
	if bytes := int64(len(list)) * int64(unsafe.Sizeof(item)); len(list) == cap(list) && bytes >= BytesPerPoll/4 {
		to.Ask(bytes + bytes/3) // append adds a quarter, and rounds up
	}
	return append(list, item)
}
