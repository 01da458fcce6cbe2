// Package tds holds large amounts of data where the garbage collector does not
// have to look.
//
// A [Hash] maps keys to values in insertion order, a [Vec] is a growing array,
// and an [AtomicCounter] counts across goroutines. Keys and values are
// [elem.Value]s: numbers, booleans and strings are copied in, and objects, such
// as tensors and other containers, are held by reference. Cycles are collected
// like any other Go garbage.
//
// # Layout
//
// Every key and value is one 8-byte cell. String bytes lie in an arena, and
// only objects are real pointers, so a Hash of a million strings is a few
// hundred pointer-free blocks, which a collection marks without reading.
//
//	cell     float64 | nil | false | true | string ──┐ | object ──┐
//	                                                 ▼            ▼
//	arena    [4]word [5]hello ...         (64 KB chunks)     objects []elem.Object
//
// # Concurrency
//
// Every method may be called from any goroutine. Each call is atomic; a read
// followed by a write is not. No caller's code ever runs under a container's
// lock, so a comparator or a loop body may use the container freely.
//
// # Saving
//
// [HashType], [VecType] and [AtomicCounterType] describe the three types to an
// [elem.Registry], in the layout that Torch7's tds gives them in .t7 files.
package tds
