// Package loops holds the inner loops of tensor arithmetic, in Go and in
// assembly. Package kernel is its public face: the generic functions on slices,
// which check their bounds.
//
// A driver that learns the element type at run time passes a [Type], pointers
// and a count. [Lookup] gives the [Loop] of an element-wise [Op]; [Convert],
// [CopyStrided], [GatherRows] and [Transpose] move elements; [Sum], [ArgMax] and their kin
// reduce a run to one number, and [AddRows] and its kin fold rows into a row of
// results. These check nothing: the caller vouches that every element is there.
//
// # Overlap
//
// An output may be exactly one of the inputs of a [Loop]. No other overlap is
// allowed, unless the count is one.
//
// # Instruction sets
//
// Each operation is defined by one generic Go loop. On first use the package
// fills a table with those loops, and then replaces the entries for which the
// processor has assembly; [InstructionSet] tells which. The build tag noasm
// leaves the Go loops in place.
//
// Every function may be called from any goroutine.
package loops

//go:generate go run -C gen . -dir ..
