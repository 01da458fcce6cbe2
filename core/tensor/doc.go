// Package tensor is Torch7's multi-dimensional array, and its operations.
//
// A [Storage] is a flat run of elements of one [Type]. A [Tensor] is a way of
// looking at one: an offset, and a size and a stride for each dimension. Make
// one with [New], or around a slice with [From], and read it with [Data],
// [Tensor.At] or a [Cursor]. A tensor with no dimension is empty: there are no
// 0-dimensional scalars, and no dimension has size 0.
//
// # Operations
//
// An operation is a function Op(env, dst, x, ...) that resizes dst and writes
// its result there, so [Empty] is a fine dst, and x itself works in place.
// Operands have one element type; only [Copy] converts. Element-wise operands
// are paired in row-major order and need the same number of elements, not the
// same shape. Nothing broadcasts, but [Tensor.Expand] repeats data for free.
// Results never depend on the number of threads.
//
// Dimensions and indices count from 0 here, and from 1 in error messages,
// which scripts read. Tensors of indices hold 1-based values, as Torch's do.
//
// # Views and resizing
//
// Narrow, Select, Transpose and their kin return a new Tensor on the same
// Storage. Resizing a tensor grows its storage in place, so its views follow.
// A storage may also be shrunk under its tensors, and using one that no longer
// fits is then an error.
//
// # Overlap
//
// An output may be one of the inputs. An element-wise output that shares
// memory with an input in any other way, or with itself through a stride of 0,
// is computed an element at a time in row-major order. Any other operation
// reads its inputs as they were before the call.
//
// # Concurrency
//
// Goroutines may read a tensor at once, and write to different elements. They
// may even resize a storage that others are using: writes can then be lost and
// operations fail, but memory stays safe. Changing the shape of one Tensor
// value needs the caller's own lock.
package tensor
