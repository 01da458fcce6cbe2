package torch

import (
	_ "embed"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

var (
	//go:embed lua/cmdline.lua
	cmdLineSource string
	//go:embed lua/tester.lua
	testerSource string
	//go:embed lua/difference.lua
	differenceSource string
	//go:embed lua/testsuite.lua
	testSuiteSource string
)

// luaUtilities are the classes that need no speed, and that scripts like to patch.
func luaUtilities() []sig.Lazy {
	// The tester is called with what its helper returns, which thus needs no public name.
	tester := "(function(...) " + testerSource + " end)((function() " + differenceSource + " end)())"
	return []sig.Lazy{
		{Names: []string{"CmdLine"}, Chunk: machine.Embedded("torch/cmdline.lua", cmdLineSource)},
		{Names: []string{"TestSuite"}, Chunk: machine.Embedded("torch/testsuite.lua", testSuiteSource)},
		{Names: []string{"Tester"}, Chunk: machine.Embedded("torch/tester.lua", tester)},
	}
}
