package installer

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/wicklua/wick/bindings/internal/rocks"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

//go:embed rockspec.lua
var reader string

// readSpec evaluates a rockspec, since many compute their strings. It does so in
// a VM of its own, where the text has no library, and little time or memory.
func readSpec(ctx context.Context, name, text string) (spec rocks.Spec, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	m, err := vm.New(vm.Options{
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
		Deny: machine.Files | machine.Processes | machine.Environment, MaxSteps: 200_000, MaxAlloc: 1 << 16,
	})
	if err != nil {
		return spec, err
	}
	defer m.Close()
	program, err := vm.Compile("=rockspec.lua", reader)
	if err != nil {
		return spec, err
	}
	spec.Modules = map[string]string{}
	_, err = m.Run(ctx, program, name, strings.TrimPrefix(text, "\uFEFF"),
		func(name, version, buildType string) {
			spec.Package, spec.Version, spec.Type = name, version, buildType
		},
		func(dependency string) { spec.Dependencies = append(spec.Dependencies, dependency) },
		func(module, source string) { spec.Modules[module] = source })
	if errors.Is(err, vm.ErrSteps) || errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s computes too much to be data", name)
	}
	return spec, err
}
