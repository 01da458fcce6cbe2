package vm_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"testing/fstest"
	"time"

	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// must keeps the examples short.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	m := must(vm.New(vm.Options{Modules: []vm.Module{torch.Module()}}))
	defer m.Close()

	order := struct {
		Total float64
		Items []string `lua:"lines"`
	}{Total: 10}
	floats := []float32{1, 2, 3, 4}
	check(m.Set("order", &order))
	check(m.Set("x", tensor.From(floats, 2, 2)))

	results := must(m.Eval(context.Background(), `
		order.lines[#order.lines + 1] = 'postage'
		x:mul(order.total)
		return x:sum()`))
	fmt.Println(results, floats, order.Items)
	// Output: [100] [10 20 30 40] [postage]
}

func ExampleVM_Decode() {
	m := must(vm.New(vm.Options{}))
	defer m.Close()
	results := must(m.Eval(context.Background(), `
		return {layers = {64, 10}, rate = function(epoch) return 0.1 / epoch end}`))

	var config struct {
		Layers []int
		Rate   func(epoch int) (float64, error)
	}
	check(m.Decode(results[0], &config))
	fmt.Println(config.Layers, must(config.Rate(4)))
	// Output: [64 10] 0.025
}

func ExampleCompile() {
	program := must(vm.Compile("greet.lua", "print('hello, ' .. ...)"))
	for _, name := range []string{"one", "two"} {
		m := must(vm.New(vm.Options{}))
		must(m.Run(context.Background(), program, name))
		m.Close()
	}
	// Output:
	// hello, one
	// hello, two
}

func ExampleNewModule() {
	m := must(vm.New(vm.Options{
		Modules: []vm.Module{vm.NewModule("geometry", map[string]any{"hypot": math.Hypot})},
		// An embed.FS does as well.
		FS: fstest.MapFS{"shapes/square.lua": {Data: []byte(`
			local geometry = require 'geometry'
			return {diagonal = function(side) return geometry.hypot(side, side) end}`)}},
	}))
	defer m.Close()
	must(m.Eval(context.Background(), "print(require('shapes.square').diagonal(1))"))
	// Output: 1.4142135623731
}

func ExampleError() {
	m := must(vm.New(vm.Options{}))
	defer m.Close()
	errSoldOut := errors.New("sold out")
	check(m.Set("reserve", func(item string) error { return fmt.Errorf("%s: %w", item, errSoldOut) }))

	_, err := m.Eval(context.Background(), "local item = 'ink'\nreserve(item)")
	if failure, ok := errors.AsType[*vm.Error](err); ok {
		fmt.Println(failure, failure.Line, errors.Is(err, errSoldOut))
		fmt.Println(failure.Traceback())
	}
	// Output:
	// eval:2: ink: sold out 2 true
	// stack traceback:
	// 	[C]: in function 'reserve'
	// 	eval:2: in main chunk
}

func ExampleOptions() {
	m := must(vm.New(vm.Options{
		Deny:     host.Files | host.Processes | host.Environment,
		MaxSteps: 100_000,
		MaxAlloc: 1 << 20,
	}))
	defer m.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	for _, source := range []string{"while true do pcall(error) end", "return ('x'):rep(1e9)", "dofile('settings.lua')"} {
		_, err := m.Eval(ctx, source)
		fmt.Println(err)
	}
	// Output:
	// eval:1: step limit exceeded
	// eval:1: not enough memory: 1000000000 bytes wanted, and the limit is 1048576
	// eval:1: cannot open settings.lua: permission denied: this VM has no access to files
}
