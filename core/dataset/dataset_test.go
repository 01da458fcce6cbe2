package dataset_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/work"
)

func counting(n int) *dataset.Dataset {
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = int64(i)
	}
	return Must(dataset.New(nil, []string{"id"}, []dataset.Column{dataset.FromSlice(ids)}))
}

func ids(d *dataset.Dataset) (all []int64) {
	column := Must(d.Column("id"))
	for i := range column.Len() {
		all = append(all, column.At(i).Int())
	}
	return all
}

func TestNamesThatCannotNestAreRefused(t *testing.T) {
	for names, want := range map[string]string{
		"a a":                           "appears twice",
		"x:values x:lengths":            "must come after",
		"x:lengths:lengths x:lengths a": "must come after",
		"lengths:lengths lengths a":     "would each hold the other's lengths",
	} {
		if _, err := dataset.NewSchema(strings.Fields(names)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", names, err, want)
		}
	}
}

func TestTakeEqualsJoinedSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		d := Must(Random(random, 12).Slice(2, 11)) // a view, whose offsets do not start at 0
		indices, parts := make([]int64, random.IntN(8)), []*dataset.Dataset{Must(d.Slice(0, 0))}
		for k := range indices {
			i := random.IntN(d.Len())
			indices[k], parts = int64(i), append(parts, Must(d.Slice(i, i+1)))
		}
		if got, want := Describe(Must(d.Take(nil, indices))), Describe(Must(dataset.Concat(nil, parts...))); got != want {
			t.Fatalf("records %v:\n got %s\nwant %s", indices, got, want)
		}
	}
}

func TestColumnOfAViewAgreesWithTheWalker(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		d := Random(random, 5)
		walker, matrix := d.Walker(), Must(d.Offsets(nil))
		for record := range d.Len() {
			for _, place := range walker.Fields() {
				column := Must(Must(d.Slice(record, record+1)).Column(place.Field.Name))
				offset := matrix.At(record*matrix.Width() + place.Field.Domain).Int()
				if DescribeColumn(column) != DescribeColumn(place.Items) || offset != int64(place.Offset) {
					t.Fatalf("record %d of %s: the walker has %+v", record, Describe(d), place)
				}
			}
			if more := walker.Advance(); more != (record < d.Len()-1) {
				t.Fatalf("after record %d, Advance gave %v", record, more)
			}
		}
	}
}

func TestAppendLeavesViewsAlone(t *testing.T) {
	d := counting(3)
	if err := d.Append(nil, counting(1)); err != nil { // which leaves spare capacity
		t.Fatal(err)
	}
	head, whole := Must(d.Slice(0, 2)), d.Snapshot()
	if err := errors.Join(head.Append(nil, counting(1)), whole.Append(nil, Must(d.Slice(2, 3))), d.Append(nil, d), d.Trim(3)); err != nil {
		t.Fatal(err)
	}
	got := [][]int64{ids(head), ids(whole), ids(d)}
	if want := [][]int64{{0, 1, 0}, {0, 1, 2, 0, 2}, {0, 1, 2, 0, 0, 1}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestConcurrentReadersGetDisjointBatches(t *testing.T) {
	const n = 5000
	d := counting(n)
	for _, plan := range []dataset.Plan{{}, {Shuffle: rand.New(rand.NewPCG(1, 2))}} {
		cursor, seen := Must(d.Plan(nil, plan)), make([][]int64, 4)
		var readers sync.WaitGroup
		for r := range seen {
			readers.Go(func() {
				for batch := counting(1); batch.Len() > 0; seen[r] = append(seen[r], ids(batch)...) {
					batch = Must(cursor.Read(nil, 7, dataset.Batching{}))
				}
			})
		}
		readers.Wait()
		if all := slices.Sorted(slices.Values(slices.Concat(seen...))); !slices.Equal(all, ids(d)) {
			t.Errorf("the readers got %d records, and not each of %d once", len(all), n)
		}
	}
}

func TestConcurrentAppendsAreWhole(t *testing.T) {
	part, d := Random(rand.New(rand.NewPCG(5, 5)), 3), new(dataset.Dataset)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 50 {
				err := d.Append(nil, part)
				now := d.Snapshot()
				if last := Must(now.Slice(now.Len()-3, now.Len())); err != nil || Describe(last) != Describe(part) {
					t.Errorf("the last records are %s: %v", Describe(last), err)
				}
			}
		})
	}
	if workers.Wait(); d.Len() != 600 {
		t.Errorf("%d records, want 600", d.Len())
	}
}

func TestShardsCoverEveryRecordOnce(t *testing.T) {
	d := counting(10)
	for count := 1; count <= 12; count++ {
		var all []int64
		for index := range count {
			plan := dataset.Plan{Shard: dataset.Shard{Index: index, Count: count}, Shuffle: rand.New(rand.NewPCG(uint64(index), 0))}
			all = append(all, ids(Must(Must(d.Plan(nil, plan)).Read(nil, 10, dataset.Batching{})))...)
		}
		if slices.Sort(all); !slices.Equal(all, ids(d)) {
			t.Errorf("%d shards gave %v", count, all)
		}
	}
}

func TestReservoirIsFair(t *testing.T) {
	const offered, kept, trials = 10, 3, 3000
	random, counts := rand.New(rand.NewPCG(3, 3)), make([]int, offered)
	for range trials {
		vectors := []*dataset.TensorVector{{}, {}}
		for i := range int64(offered) {
			column := dataset.FromSlice([]int64{i})
			if err := dataset.Collect(nil, random, kept, vectors, []dataset.Column{column, column}); err != nil {
				t.Fatal(err)
			}
		}
		first, second := Must(vectors[0].Concat(nil)), Must(vectors[1].Concat(nil))
		if !slices.Equal(first.Bytes(), second.Bytes()) {
			t.Fatal("the vectors made different choices")
		}
		for i := range kept {
			counts[first.At(i).Int()]++
		}
	}
	if want := trials * kept / offered; slices.Min(counts) < want-100 || slices.Max(counts) > want+100 { // four deviations
		t.Errorf("kept %v times, want about %d", counts, want)
	}
}

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		from dataset.Column
		to   dataset.Type
		want string
	}{
		{Strings("9007199254740993", " 2.0"), dataset.Long, "Long [9007199254740993 2]"},
		{Strings("true", "0"), dataset.Bool, "Bool [true false]"},
		{dataset.FromSlice([]float64{0.1, 1e20, 3}), dataset.Float, "Float [0.1 1e+20 3.0]"},
		{dataset.FromSlice([]int16{-7}), dataset.String, `String["-7"]`},
		{dataset.FromSlice([]float64{1.5}), dataset.Int, `"1.5" does not fit the type Int`},
		{dataset.FromSlice([]float64{1e6}), dataset.Half, `"1000000.0" does not fit the type Half`},
		{dataset.FromSlice([]int64{256}), dataset.Byte, `"256" does not fit the type Byte`},
		{dataset.FromSlice([]int64{2}), dataset.Bool, `"2" does not fit the type Bool`},
	} {
		converted, err := c.from.Convert(nil, c.to, nil)
		got := DescribeColumn(converted)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestLongWorkStopsAndAsksForMemory(t *testing.T) {
	refusal := errors.New("refused")
	d, random := counting(20000), rand.New(rand.NewPCG(1, 1))
	for _, env := range []*work.Env{{Stop: func() error { return refusal }}, {Reserve: func(int64) error { return refusal }}} {
		_, take := d.Take(env, ids(d))
		_, plan := d.Plan(env, dataset.Plan{SortBy: "id", Shuffle: random, BatchSize: 1, Window: 1})
		_, pack := d.Pack(env)
		_, offsets := d.Offsets(env)
		for i, err := range []error{take, plan, pack, offsets, d.Snapshot().Append(env, d)} {
			if !errors.Is(err, refusal) {
				t.Errorf("operation %d: error %v", i, err)
			}
		}
	}
}
