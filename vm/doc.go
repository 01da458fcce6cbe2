// Package vm embeds Lua in a Go program: the dialect that Torch7 ran on, which
// is Lua 5.1 with goto and LuaJIT's other additions from 5.2.
//
//	m, err := vm.New(vm.Options{Modules: all.Modules(), Stdout: &out})
//	if err != nil {
//		return err
//	}
//	defer m.Close()
//	m.Set("order", &order)                // structs, maps, slices, funcs
//	m.Set("x", tensor.From(floats, 2, 2)) // a torch.FloatTensor over the same memory
//	results, err := m.Eval(ctx, "x:mul(order.total); return x:sum()")
//
// Packages all and tensor are github.com/wicklua/wick/bindings/all and
// .../core/tensor. Scripts require the modules that they use; all.Preload makes
// torch and the others globals, as the wick command does. To link less, list
// only what you need: []vm.Module{torch.Module(), tds.Module()}.
//
// # Running Lua
//
// [VM.Eval] runs a string, [VM.RunFile] a file, and [VM.Call] a function.
// [Compile] makes a [Program] once, for [VM.Run] in any number of VMs. Results
// are nil, bool, float64, string, an int64 or uint64 beyond 2^53, the Go value
// behind a tensor or proxy, or a handle to a table or function. [VM.Decode]
// converts them:
//
//	var config struct{ Rate float64; Layers []int }
//	err = m.Decode(results[0], &config)
//
//	var score func(context.Context, string) (float64, error)
//	err = m.Decode(m.Get("score"), &score)
//
// # Go values in Lua
//
// Booleans, numbers, strings, []byte and pointers to the first three are
// copied. Integers are exact, however large. A number or string whose type has
// methods, as time.Duration does, keeps them. Times compare and subtract. A
// nil pointer, func or channel is nil. A lua.LValue is itself. Tensors,
// containers and datasets are objects of their Lua classes, if their module is
// in [Options], whether or not it has been required.
//
// Anything else is a proxy, which reads and writes the Go value itself:
//
//   - A struct has its exported fields and methods, as Total or total. The tag
//     `lua:"name"` renames a field, and `lua:"-"` hides it. Methods take a
//     colon. Fields can be set only through a pointer.
//   - A slice or array counts from 1. A slice that is behind a pointer grows by
//     s[#s+1] = v.
//   - A map has its keys, and m[k] = nil deletes one.
//   - A channel has the methods send, receive and close.
//
// #, pairs, ipairs, unpack, the table library and cjson.encode work on them;
// pairs visits a map's keys in order. tostring uses an Error or String method. A
// struct that a script has read from a field or an element behaves as a table
// would: it writes through, and keeps its contents if the script overwrites that place.
//
// A func is a function. Parameters of type context.Context and *lua.LState
// are filled in, a variadic one takes the remaining arguments, and others are
// dropped. A trailing error is not returned: if it is not nil, it is raised.
//
// # Lua values in Go
//
// Arguments, assignments through a proxy and [VM.Decode] follow the same rules.
// A number fits an integer type only if it is whole and in range, and numbers
// and strings do not pass for each other. A table is copied into a struct, map,
// slice or array, and a key with no place there is an error, as is a hole among
// numbers. In an any, it becomes a []any, map[string]any or map[any]any; ask for a
// *lua.LTable to get the table itself. A tensor can be copied into a slice. A
// function becomes a func, whose trailing error also gets a returned nil and message.
//
// # Errors
//
// A script's failure is an [*Error], with its position, stack and value, that
// unwraps to the Go error that caused it. A panic in a Go func becomes one, and
// so does os.exit. The VM can be used again after any of them.
//
// # Cancellation and limits
//
// When a call's context ends, its loops, coroutines, kernels and waits stop
// within 100 ms, and no pcall catches that. [Options] can also limit steps and
// memory, and deny files, processes and the environment.
// These hold back mistakes; docs/embedding.md says where they stop. A hostile
// script needs a process of its own.
//
// # Modules
//
// [NewModule] makes one of Go values, and Options.FS supplies those written in
// Lua. A [Module] can be any gopher-lua loader; package host has what those
// need. Package bindings/sig declares functions of tensors, and classes that
// can live in containers, files and threads. [VM.Do] and [VM.State] give the
// *lua.LState.
//
// Scripts run on wick's own interpreter, with gopher-lua as its API. A table that
// Go is handed moves into an LTable for good. The globals and package never do:
// GetGlobal and GetField reach them, and raw reads see nothing. LState.DoString
// and Load run gopher-lua's slower interpreter, so use [Compile].
//
// # Concurrency
//
// A VM, with its handles and decoded funcs, serves one goroutine at a time.
// VMs share no settings, generators or output. They may share programs, modules,
// containers, and tensors that nobody writes. Go values behind proxies are not locked.
//
// A server takes a VM for each request from a [Pool], which sets each up once, and
// undoes what a request has done before the next gets it.
package vm
