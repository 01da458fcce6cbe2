package t7

import (
	"encoding/hex"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/elem"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/tensor"
)

func TestLayout(t *testing.T) {
	shorts := elem.Ref(tensor.StorageFrom([]int16{1, -2}))
	want := "04000000" + "01000000" + "03000000562031" + "12000000" + hex.EncodeToString([]byte("torch.ShortStorage")) +
		"0200000000000000" + "0100feff"
	if got := hex.EncodeToString(encode(t, Format{}, shorts)); got != want {
		t.Errorf("binary: got %s, want %s", got, want)
	}

	floats := tensor.From([]float32{0.1, 1e10, float32(math.Inf(-1)), float32(math.NaN())}, 2, 2)
	want = "4|1|3|V 1|17|torch.FloatTensor|2|2 2|2 1|1|4|2|3|V 1|18|torch.FloatStorage|4|0.100000001 1e+10 -inf nan|"
	if got := strings.ReplaceAll(string(encode(t, Format{ASCII: true}, elem.Ref(floats))), "\n", "|"); got != want {
		t.Errorf("ascii: got %s, want %s", got, want)
	}
}

func TestFailedSaveKeepsTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept.t7")
	Must(0, Save(nil, path, nil, elem.Number(7)))
	shrunk := Must(tensor.New(nil, tensor.Int, 100))
	Must(0, shrunk.Storage().Resize(nil, 1))
	for want, object := range map[string]elem.Object{"tds.Vec cannot be saved": new(tds.Vec), "out of range": shrunk} {
		if err := Save(nil, path, nil, elem.Ref(object)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if got, err := Load(nil, path, nil); got != elem.Number(7) {
		t.Errorf("the file now holds %v, %v", got, err)
	}
}
