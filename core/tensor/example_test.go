package tensor_test

import (
	"fmt"
	"log"

	"github.com/wicklua/wick/core/tensor"
)

func Example() {
	x := tensor.From([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	sums := tensor.Empty(tensor.Float)
	if err := tensor.Sum(nil, sums, x, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sums.Sizes(), tensor.Data[float32](sums))
	// Output: [1 3] [5 7 9]
}
