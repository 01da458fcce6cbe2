// Package prefetch asks the processor for memory that will soon be read. Unlike a
// load, such a request holds nothing up, so many can be under way at once.
package prefetch

// A Span is the items from one index up to another.
type Span struct{ From, To int }

// Spans requests the first 512 bytes or so of each span, among items of the given
// size. It reads nothing, so the spans need not lie within data.
func Spans(data []byte, spans []Span, size int) { request(data, spans, size) }
