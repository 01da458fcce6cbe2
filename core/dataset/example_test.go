package dataset_test

import (
	"fmt"
	"log"

	"github.com/wicklua/wick/core/dataset"
)

func Example() {
	d, err := dataset.New(nil, []string{"id", "tokens:lengths", "tokens:values"}, []dataset.Column{
		dataset.FromSlice([]int64{7, 8, 9}),
		dataset.FromSlice([]int32{2, 0, 1}),
		dataset.FromSlice([]int32{3, 1, 4}),
	})
	if err != nil {
		log.Fatal(err)
	}
	for cursor := d.Cursor(); ; {
		batch, err := cursor.Read(nil, 2, dataset.Batching{})
		if err != nil || batch.Len() == 0 {
			break
		}
		fmt.Println(batch.Len(), "records, up to the offsets", cursor.Offsets())
	}
	// Output:
	// 2 records, up to the offsets [2 2]
	// 1 records, up to the offsets [3 3]
}
