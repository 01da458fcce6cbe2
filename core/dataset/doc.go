// Package dataset holds nested records as columns, and reads them in batches.
// It does the work of Caffe2's dataset operators.
//
// # Fields and domains
//
// A [Dataset] is an ordered list of named columns. A [Column] is a run of
// items, which are strings or arrays of one type and shape. Names give the
// nesting: a field called P:lengths cuts the fields under P into lists.
//
//	{id: 7, tokens: [3, 1]}       id              7 8 9
//	{id: 8, tokens: []}           tokens:lengths  2 0 1
//	{id: 9, tokens: [4]}          tokens:values   3 1 4
//
// Fields with the same number of items form a domain. Domain 0 is the root,
// whose items are the records, and each lengths field opens another. A
// [Schema] works that out from the names.
//
// [New] checks the counts once and sums the lengths into offsets. After that
// a range of records costs the same however long it is, and nothing that
// happens to the caller's tensors can make the dataset inconsistent.
//
// # Reading
//
// [Dataset.Slice] gives a range of records as views, and [Dataset.Take] copies
// any selection. A [Cursor] hands out successive batches, in stored order or
// in one that [Dataset.Plan] shuffles, sorts and shards. A [Walker] goes one
// record at a time. Every batch is itself a Dataset.
//
// # Types
//
// A column has an element [Type], and may have a [Logical] type that says what
// the elements stand for, such as times or decimals. [Column.Cast] converts
// exactly or not at all. A dataset that was read from a file also keeps that
// file's tree, and its names then imply nothing.
//
// # Files
//
// A [Format] reads and writes one kind of file, and [Formats] loads, scans and
// saves by file name, or makes a [Writer] of batches. The formats are in the
// packages parquet, arrow, jsonl, csv and t7file below this one, so that a
// program links only those that it lists. Package record converts to and from rows, and package blob speaks
// Caffe2's BlobProto.
//
// Indices count from 0 here, and from 1 in error messages, which scripts read.
package dataset
