package tensor_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

func TestResizeKeepsElementsAndZeroesTheRest(t *testing.T) {
	s := tensor.StorageFrom([]int16{1, 2, 3, 4})
	for _, want := range [][]int16{{1, 2, 3}, {1, 2, 3, 0}, {1, 2, 3, 0, 0, 0}, {1}, {}, {0, 0}} {
		succeeds(t, s.Resize(nil, len(want)))
		if got := tensor.Elements[int16](s); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestARefusedAllocationChangesNothing(t *testing.T) {
	refusal := errors.New("refused")
	x := tensor.From([]float32{1, 2})
	if err := x.Resize(&work.Env{Reserve: func(int64) error { return refusal }}, 1<<20); !errors.Is(err, refusal) {
		t.Fatalf("got %v", err)
	}
	expect(t, x, model{[]int{2}, []float64{1, 2}})
}

func TestFromSharesItsSliceAndPanicsOnAWrongSize(t *testing.T) {
	data := []float32{1, 2, 3, 4}
	succeeds(t, tensor.From(data, -1, 2).SetAt(tensor.Number(9), 1, 0))
	if data[2] != 9 {
		t.Errorf("the slice is %v", data)
	}
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, tensor.ErrShape) {
			t.Errorf("the panic was %v", err)
		}
	}()
	tensor.From(data, 3, 2)
}

func TestAStorageMayBeResizedUnderAnotherGoroutine(t *testing.T) {
	x := Must(tensor.New(nil, tensor.Double, 1000))
	var resizer sync.WaitGroup
	defer resizer.Wait()
	resizer.Go(func() {
		for i := range 2000 {
			if err := x.Storage().Resize(nil, 1+i%2*999); err != nil {
				t.Error(err)
			}
		}
	})
	for range 2000 {
		if sum, err := tensor.SumAll(nil, x); sum.Float() != 0 || err != nil && !errors.Is(err, tensor.ErrRange) {
			t.Fatalf("got %v, %v", sum.Float(), err)
		}
	}
}

func TestMappedFiles(t *testing.T) {
	// Windows cannot remove a file until its mapping has been collected.
	folder := Must(os.MkdirTemp("", "mapped"))
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "bytes")
	if _, err := tensor.MapFile(path, tensor.Byte, 0, false); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	shared := Must(tensor.MapFile(path, tensor.Byte, 3, true))
	copy(shared.Bytes(), "abc")
	private := Must(tensor.MapFile(path, tensor.Byte, 0, false))
	private.Bytes()[0] = 'x'
	if file := Must(os.ReadFile(path)); string(file) != "abc" || string(private.Bytes()) != "xbc" {
		t.Errorf("the file holds %q and the private mapping %q", file, private.Bytes())
	}
	if _, err := tensor.MapFile(path, tensor.Int, 1, false); !errors.Is(err, tensor.ErrRange) {
		t.Errorf("mapping past the end gave %v", err)
	}
	if err := shared.Resize(nil, 4); !errors.Is(err, tensor.ErrShape) {
		t.Errorf("resizing gave %v", err)
	}
	runtime.KeepAlive(private)
}
