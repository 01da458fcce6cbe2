// Package hdf5 reads and writes HDF5 files, as h5py and torch-hdf5 make them.
//
// A [File] is a tree of groups whose leaves are datasets, and every method
// names one by its path, as in "/train/images". Start at [Open], [File.Read] and
// [File.Write]. Any number of goroutines may use one File.
//
// # Reading
//
// Every layout from HDF5's earliest to its latest is read: compact, contiguous
// and chunked data under each kind of index, with gzip, LZF, shuffle and
// Fletcher checksums. A read touches only the chunks that it needs and the path
// to them in the index, through a cache of fixed size. What is not supported is
// refused by name, with an error that wraps [errors.ErrUnsupported], and only
// when it is read. Damage is a [*DamageError].
//
// Numbers keep their width, whatever their byte order. Unsigned integers of 16
// and 32 bits do too if all that were read fit, and otherwise come in the next
// wider type. Booleans are bytes, other enumerations are their integers, floats
// that no tensor holds are rounded to Double, and complex numbers have a last
// dimension of two. As in package npy, a scalar is a vector of one element.
//
// # Writing
//
// A new file is a draft until [File.Flush] or [File.Close] puts it in its path's
// place. An existing file is not copied, since it may be most of the disk. Data
// goes to unused space, and so do new versions of the groups above it; then one
// write of the superblock makes them current. Until then the file reads as it
// did. What was not changed is not touched, even if this package cannot read it.
//
// In a file that only this package has written, the space of the old versions
// is listed at the end (see space.go), and used again.
package hdf5
