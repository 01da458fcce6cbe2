package vm

import "github.com/wicklua/wick/vm/internal/memory"

// TuneCollector sets Go's garbage collector as suits a process that mostly runs
// scripts: it collects less often while the heap is small, and more often when it
// is mostly tensors, or near the memory that the process may use. GOGC and
// GOMEMLIMIT take precedence.
//
// The settings belong to the whole process, so wick's packages never call it.
// The wick command does, once, as it starts.
func TuneCollector() { memory.TuneCollector() }
