package t7_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/tensor"
)

// A Track is a type of the application's own.
type Track struct {
	Title   string
	Samples *tensor.Tensor
}

func (*Track) TypeName() string { return "audio.Track" }

func (t *Track) write(w elem.Writer) error {
	return errors.Join(w.WriteString(t.Title), w.WriteValue(elem.Ref(t.Samples)))
}

func (t *Track) read(r elem.Reader, _ int) (err error) {
	if t.Title, err = r.ReadString(); err != nil {
		return err
	}
	t.Samples, err = elem.ReadObject[*tensor.Tensor](r, "a tensor")
	return err
}

func Example() {
	var registry elem.Registry
	registry.Add(elem.Define("audio.Track", 1, func() *Track { return new(Track) }, (*Track).write, (*Track).read))

	var file bytes.Buffer
	track := &Track{Title: "click", Samples: tensor.StorageFrom([]float32{0, 1, 0}).Tensor()}
	if err := t7.Encode(nil, &file, &registry, elem.Ref(track)); err != nil {
		log.Fatal(err)
	}

	value, err := t7.Decode(nil, "click.t7", &file, &registry)
	if err != nil {
		log.Fatal(err)
	}
	loaded := value.Object().(*Track)
	fmt.Println(loaded.Title, tensor.Data[float32](loaded.Samples))
	// Output: click [0 1 0]
}
