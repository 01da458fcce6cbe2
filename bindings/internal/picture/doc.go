// Package picture transforms pictures that are held in tensors, with the
// numbers of Torch7's image package. Package codec reads and writes their files.
//
// A picture is a tensor of channels x height x width, or of height x width if it
// has one channel. It is a Byte tensor with levels from 0 to 255, or a Float or
// Double one with levels from 0 to 1. Positions count from 0 at the top left.
//
// An operation is a function Op(env, dst, src, ...), which resizes dst unless it
// says that it reads dst's size. dst has the type of src, and may be src itself
// or overlap it in any way.
//
// # Rounding
//
// Torch7 finds positions and weights in single precision, and a nearest pixel or
// a byte depends on their last bit. The loops here round at the same steps. A
// product that is converted to its own type, as in F(a*b), is one that a
// compiler must not fuse with the sum around it.
package picture
