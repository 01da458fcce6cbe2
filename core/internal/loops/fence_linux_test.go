package loops

import (
	"os"
	"syscall"
	"testing"
)

// fence is zeros followed by a page that cannot be touched. Guard values show a
// stray write, but only this shows a stray read: it crashes the test.
type fence []byte

func newFence(t *testing.T) fence {
	const room = 256 << 10
	memory, err := syscall.Mmap(-1, 0, room+os.Getpagesize(), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		t.Cleanup(func() { _ = syscall.Munmap(memory) })
		err = syscall.Mprotect(memory[room:], syscall.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	return memory[:room]
}

// last returns the address of the n elements before the fence.
func (f fence) last(typ Type, n int) pointer { return first(f[len(f)-n*typ.Size():]) }

func TestNothingIsReadPastTheEnd(t *testing.T) {
	in, out, more := newFence(t), newFence(t), newFence(t)
	eachAssembly(t, func(t *testing.T, loops *table) {
		for n := 1; n <= longest; n++ {
			for _, typ := range realTypes {
				s, x, y := &loops.types[typ], in.last(typ, n), out.last(typ, n)
				for op, loop := range s.loops {
					if loop != nil {
						loop(out.last(Op(op).Result(typ), n), x, x, x, n, s.one, s.one)
					}
				}
				for to, convert := range s.convertTo {
					convert(out.last(Type(to), n), x, n)
				}
				s.sum(x, n)
				s.dot(x, x, n)
				s.sumAbs(x, n)
				s.sumSquares(x, n, 0)
				if s.argMax(x, n) != 0 || s.argMin(x, n) != 0 || s.countNonzero(x, n) != 0 {
					t.Fatalf("%d zeros of %v are not all alike", n, typ)
				}
				wide, rows := more.last(Double, n), 1+n%7
				matrix, column := in.last(typ, rows*n), in.last(typ, rows)
				s.sumRows(wide, matrix, n, rows, n)
				s.addSquaresRow(wide, in.last(Double, n), x, n)
				s.maxRow(y, wide, x, n, 1)
				s.correlate(y, in.last(typ, n+rows-1), column, n, 0, 1, rows)
				s.transpose(out.last(typ, 3*rows*n), n, in.last(typ, 3*rows*n), 3*rows, 3*rows, n)
				index := run[int64](more.last(Long, n), n)
				Fill(index, int64(rows))
				s.gatherRows(y, 0, matrix, n, rows, first(index), n, n)
				s.addRows(y, column, matrix, n, rows, 1, n, s.one)
				s.dotRows(out.last(typ, rows), matrix, x, rows, n, 1, n, s.one, s.one)
				s.multiply(out.last(typ, rows*n), in.last(typ, rows*rows), matrix, rows, n, rows, n, rows, 1, n, s.panel, s.one, s.one)
				if typ >= Float {
					for i, stage := range s.stage {
						stage(out.last(typ, n+Slack), in.last(typ, (n-1)*(i+1)+1), 1, 1, n, 0, 0, 0, 0, i+1, 0)
					}
					s.finish(out.last(typ, rows*n), in.last(typ, rows*n+Slack), more.last(typ, 1), 1, rows, n, 0, 0, n, 0, 0, 0)
					s.multiplyAt(out.last(typ, roundUp(n, Slack)), column, in.last(typ, roundUp(n, Slack)), first([]int{0}), rows, n, 1, 0, 1, 1)
					s.greatestAt(out.last(typ, n+Slack), out.last(typ, n+Slack), in.last(typ, n+Slack), first([]int{0}), n, 1)
				}
			}
			loops.types[Half].convertTo[Float](out.last(Float, n), in.last(Half, n), n)
			loops.recur(out.last(Int, n+1), in.last(Int, n), n)
			loops.uniforms(out.last(Double, n), in.last(Int, n), n, 0, 1)
		}
	})
}
