// Package machine runs Lua. It is what wick's own modules are written against,
// and follows their needs: an application embeds wick through package vm.
//
// Start with [Value], [Table] and [Thread]. Package compile, under vm/internal,
// describes the instructions, and loop.go executes them.
//
// # Built-in functions
//
// A [Native] finds its arguments on its thread's stack, from 1 up, pushes its
// results and returns their count:
//
//	func hypot(L *machine.Thread) int {
//		return L.Return(machine.Number(math.Hypot(L.CheckNumber(1), L.CheckNumber(2))))
//	}
//
// [Thread.Raise] ends it with an error. It calls Lua with [Thread.Call], which
// takes room on Go's stack, so that no coroutine can yield across it; or it ends
// with [Thread.CallThen], which does not.
//
// # Threads
//
// A coroutine is a [Thread]: a stack of values and a stack of frames, and no
// goroutine. Lua calls, metamethods, pcall and resume all push a frame that says
// what happens when it returns, and the one loop goes on. An error is a Go
// panic, which the innermost entry from Go that has a pcall or a coroutine above
// it recovers.
//
// # Runs
//
// [Runtime.Do] brackets one call from Go. Cancellation, the step limit and os.exit
// end the run, and no pcall outlasts that. The loop counts down a budget at each
// call and each pass of a loop, and looks up only when that is spent.
//
// # Concurrency
//
// Everything here belongs to the goroutine that is running the VM, unless its
// comment says otherwise.
package machine
