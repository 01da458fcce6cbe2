package vm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
)

const scoreScript = `
	local torch, weights = require 'torch', ...
	return function(features)
		local probabilities = torch.mv(weights, features):exp()
		return probabilities:div(probabilities:sum()):totable()
	end`

// scorer is one VM's function. The channel lends it to one request at a time.
type scorer func(ctx context.Context, features *tensor.Tensor) ([]float64, error)

type pool chan scorer

func (p pool) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var features []float32
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&features); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
	defer cancel()
	select {
	case <-ctx.Done():
		http.Error(w, "busy", http.StatusServiceUnavailable)
	case score := <-p:
		defer func() { p <- score }() // It is fit for use after any error.
		if scores, err := score(ctx, tensor.From(features, len(features))); err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		} else {
			fmt.Fprintf(w, "%.3f\n", scores)
		}
	}
}

// An HTTP handler scores requests with a pool of VMs. They share one compiled
// program, and one copy of the model's weights, which they only read.
func Example_server() {
	program := must(vm.Compile("score.lua", scoreScript))
	weights := tensor.From([]float32{1, 0, 0, 0, 1, 1}, 2, 3)

	handler := make(pool, 4)
	for range cap(handler) {
		m := must(vm.New(vm.Options{Modules: []vm.Module{torch.Module()}}))
		defer m.Close()
		var score scorer
		check(m.Decode(must(m.Run(context.Background(), program, weights))[0], &score))
		handler <- score
	}

	for _, body := range []string{"[1, 2, 0]", "[1, 2]"} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/score", strings.NewReader(body)))
		if fmt.Println(response.Code); response.Code == http.StatusOK {
			fmt.Print(response.Body)
		}
	}
	// Output:
	// 200
	// [0.269 0.731]
	// 422
}
