// Package t7 reads and writes Torch7's .t7 files.
//
// [Load] and [Save] move one value between a file and memory; [Decoder] and
// [Encoder] do the same on any stream. Values are [elem.Value]s, whose objects
// are:
//
//   - tensors and storages, with their sharing intact. Those saved from a GPU
//     load as their CPU types;
//   - a [Table] for each Lua table;
//   - a [Function] for each Lua function, which is kept but never run;
//   - any type in the [elem.Registry] that the caller gives;
//   - an [Instance] for every other class.
//
// What is loaded saves again as it was, cycles included.
//
// # The format
//
// A file is a sequence of C numbers, either in their binary form or as text; a
// [Format] says which. A value is an int, its [Tag], and then:
//
//	nil       nothing
//	number    double
//	boolean   int
//	string    int length, bytes
//	table     int index, int count, count × (key, value)
//	object    int index, string "V 1", string class, whatever the class writes
//	function  int index, string bytecode, table of upvalues
//
// An index that has been seen before ends the value, which is then a reference
// to the earlier one.
//
// A class may write bare numbers with no tag, so nothing can be skipped or
// parsed ahead: the class must be asked at the moment that it is met. [Reader]
// and [Writer] are the layer under the decoder and encoder, for code that
// builds values of its own that way, as an interpreter does.
//
// # Untrusted input
//
// Every length is checked against the bytes that remain, if the source can
// seek, and against the caller's [work.Env] in any case. Nesting stops at
// [MaxDepth]. Faults in the input are reported as an [*Error].
package t7
