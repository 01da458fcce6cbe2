package dataset_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

func TestCloseEndsAbandonedScans(t *testing.T) {
	defer goleak.VerifyNone(t)
	m := newVM(t, vm.Options{})
	luatest.Eval(t, m, fmt.Sprintf("path = [[%s]]", filepath.Join(t.TempDir(), "ids.parquet")))
	luatest.Eval(t, m, `
		dataset.new{{'id', torch.range(1, 100)}}:save(path)
		unstarted, started = dataset.scan(path, 1), dataset.scan(path, 1)
		started()
		for _ in dataset.scan(path, 1) do break end`)
	m.Close()
}

func TestFilesCanBeDenied(t *testing.T) {
	m := newVM(t, vm.Options{Deny: host.Files})
	luatest.Eval(t, m, fmt.Sprintf("path = [[%s]]", filepath.Join(t.TempDir(), "a.csv")))
	for _, call := range []string{"dataset.load(path)", "dataset.scan(path, 1)", "dataset.new():save(path)", "require('tds').Utf8Buffer.fromLines(path)"} {
		if _, err := m.Eval(t.Context(), call); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: error %v", call, err)
		}
	}
}
