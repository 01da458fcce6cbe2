package loops

import "testing"

func TestConversions(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		random := newSource()
		for from := range typeCount {
			for to := range typeCount {
				if to == from {
					continue
				}
				eachLength(func(n, skew int) {
					if n > 4*16 {
						return // no conversion is unrolled
					}
					src := newBuffer(from, n, skew).filled(random.any)
					got, want := newBuffer(to, n, skew*3%16), newBuffer(to, n, 0)
					for i := range n {
						want.set(i, src.get(i))
					}
					loops.types[from].convertTo[to](got.data(), src.data(), n)
					expect(t, got, want, same, from, "to", to)
				})
			}
		}
	})
}

func TestCopyStrided(t *testing.T) {
	random := newSource()
	for typ := range typeCount {
		for _, strides := range [][2]int{{1, 1}, {1, 0}, {1, 3}, {2, 1}, {3, 2}} {
			const n = 37
			src := newBuffer(typ, 3*n, 1).filled(random.any)
			got, want := newBuffer(typ, 3*n, 2), newBuffer(typ, 3*n, 0)
			for i := range n {
				want.set(i*strides[0], src.get(i*strides[1]))
			}
			CopyStrided(typ, got.data(), strides[0], src.data(), strides[1], n)
			expect(t, got, want, same, typ, strides)
		}
	}
}

func TestTranspose(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		random := newSource()
		for typ := range typeCount {
			for rows := 1; rows < 70; rows++ {
				cols := 1 + rows*29%70
				dstStride, srcStride := cols+rows%3, rows+cols%3
				src := newBuffer(typ, cols*srcStride, rows%16).filled(random.any)
				got, want := newBuffer(typ, rows*dstStride, cols%16), newBuffer(typ, rows*dstStride, 0)
				for i := range rows {
					for j := range cols {
						want.set(i*dstStride+j, src.get(j*srcStride+i))
					}
				}
				loops.types[typ].transpose(got.data(), dstStride, src.data(), srcStride, rows, cols)
				expect(t, got, want, same, typ, rows, cols)
			}
		}
	})
}

func TestGatherRows(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		random := newSource()
		for typ := range typeCount {
			for n := 1; n < 1200; n += 1 + n/40*n {
				const choices = 4
				index, dstStride, srcStride := make([]int64, 1+n%13), n+n%2, n+n%3
				src := newBuffer(typ, choices*srcStride, n%16).filled(random.any)
				got, want := newBuffer(typ, len(index)*dstStride, n%7), newBuffer(typ, len(index)*dstStride, 0)
				for k := range index {
					row := random.IntN(choices)
					if index[k] = int64(row + 1); row == 0 {
						index[k] = []int64{1, 0, -7, choices + 1}[k%4]
					}
					for j := range n {
						want.set(k*dstStride+j, src.get(row*srcStride+j))
					}
				}
				loops.types[typ].gatherRows(got.data(), dstStride, src.data(), srcStride, choices, first(index), len(index), n)
				expect(t, got, want, same, typ, n)
			}
		}
	})
}
