package loops

import (
	"math"
	"testing"
)

func TestLoopsMatchTwins(t *testing.T) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		random := newSource()
		for typ := range typeCount {
			for op := range opCount {
				for _, loop := range []Loop{loops.types[typ].loops[op], loops.types[typ].streaming[op]} {
					if loop != nil {
						matchLoop(t, random, loop, typ, op)
					}
				}
			}
		}
	})
}

// matchLoop tries a separate output, and one that is each input in turn.
func matchLoop(t *testing.T, random source, loop Loop, typ Type, op Op) {
	twin := twins.types[typ].loops[op]
	agree := same
	switch op {
	case OpExp, OpLog, OpLog1p, OpTanh, OpSigmoid, OpPow, OpPowScalar, OpScalarPow:
		if typ >= Float {
			agree = func(got, want Scalar) bool { return same(got, want) || ulps(typ, got.Float(), want.Float(), 0) <= 4 }
		}
	case OpSin, OpCos:
		agree = func(got, want Scalar) bool {
			return same(got, want) || ulps(typ, got.Float()-want.Float()+1, 1, 0) <= 2
		}
	}
	var inputs [3]*buffer
	for i := range inputs {
		inputs[i] = newBuffer(typ, longest, 0).filled(random.any)
	}
	eachLength(func(n, skew int) {
		a, b := ValueOf(typ, random.any()), ValueOf(typ, random.any())
		var in [3]*buffer
		var runs [3]pointer
		for i := range op.Inputs() {
			inputs[i].set(random.IntN(longest), random.any())
			in[i] = newBuffer(typ, n, skew*(i+2)%16)
			copy(in[i].elementBytes(), inputs[i].elementBytes())
			runs[i] = in[i].data()
		}
		want, got := newBuffer(op.Result(typ), n, 0), newBuffer(op.Result(typ), n, skew)
		ok := twin(want.data(), runs[0], runs[1], runs[2], n, a, b)
		if loop(got.data(), runs[0], runs[1], runs[2], n, a, b) != ok && n > 0 {
			t.Fatalf("op %d on %v: the twin's result is %v", op, typ, ok)
		}
		if !ok {
			return
		}
		expect(t, got, want, agree, "op", op, typ)
		for i := 0; op.Result(typ) == typ && i < op.Inputs(); i++ {
			got, aliased := in[i].clone(skew), runs
			aliased[i] = got.data()
			loop(got.data(), aliased[0], aliased[1], aliased[2], n, a, b)
			expect(t, got, want, agree, "op", op, typ, "over input", i)
		}
	})
}

func TestOperations(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	eachTable(t, func(t *testing.T, loops *table) {
		for _, c := range []struct {
			op                  Op
			typ                 Type
			x, y, z, a, b, want float64
		}{
			{op: OpFill, typ: Half, a: 1.5, want: 1.5},
			{op: OpFill, typ: Char, a: -3, want: -3},
			{op: OpFill, typ: Short, a: -300, want: -300},
			{op: OpGate, typ: Float, x: 1, y: 5, a: 1, want: 0},
			{op: OpGate, typ: Double, x: nan, y: 5, want: 5},
			{op: OpLeak, typ: Float, x: 0, y: 6, a: 0.5, want: 3},
			{op: OpSigmoidSlope, typ: Float, x: 0.25, y: 16, want: 3},
			{op: OpTanhSlope, typ: Double, x: 0.5, y: 8, want: 6},
			{op: OpNeg, typ: Byte, x: 1, want: 255},
			{op: OpAbs, typ: Int, x: -7, want: 7},
			{op: OpSign, typ: Char, x: -7, want: -1},
			{op: OpSign, typ: Float, x: nan, want: 0},
			{op: OpRound, typ: Double, x: -2.5, want: -3},
			{op: OpRound, typ: Double, x: 0.49999999999999994, want: 0},
			{op: OpFrac, typ: Float, x: -2.25, want: -0.25},
			{op: OpRsqrt, typ: Float, x: 16, want: 0.25},
			{op: OpLgamma, typ: Double, x: -inf, want: inf},
			{op: OpAdd, typ: Byte, x: 200, y: 100, want: 44},
			{op: OpSubScalar, typ: Short, x: 2, a: 5, want: -3},
			{op: OpDiv, typ: Int, x: -7, y: 2, want: -3},
			{op: OpDiv, typ: Int, x: math.MinInt32, y: -1, want: math.MinInt32},
			{op: OpDivScalar, typ: Int, x: math.MinInt32, a: -1, want: math.MinInt32},
			{op: OpDivScalar, typ: Char, x: -128, a: -1, want: -128},
			{op: OpFmodScalar, typ: Double, x: 1e300, a: 7, want: 1},
			{op: OpDivScalar, typ: Float, x: 1, want: inf},
			{op: OpFmod, typ: Int, x: -7, y: 3, want: -1},
			{op: OpFmodScalar, typ: Double, x: -7.5, a: 2, want: -1.5},
			{op: OpRemainder, typ: Int, x: -7, y: 3, want: 2},
			{op: OpRemainderScalar, typ: Long, x: 7, a: -3, want: -2},
			{op: OpRemainder, typ: Float, x: -7.5, y: 2, want: 0.5},
			{op: OpRemainder, typ: Float, x: 1, want: nan},
			{op: OpPow, typ: Int, x: -3, y: 3, want: -27},
			{op: OpPow, typ: Int, x: -1, y: -3, want: -1},
			{op: OpPow, typ: Int, x: 2, y: -1, want: 0},
			{op: OpScalarPow, typ: Byte, x: 3, a: 2, want: 8},
			{op: OpScalarPow, typ: Double, x: 3, a: 2, want: 8},
			{op: OpPowScalar, typ: Float, x: 2, a: 3, want: 8},
			{op: OpPowScalar, typ: Float, x: 2, a: -2, want: 0.25},
			{op: OpPowScalar, typ: Double, x: 4, a: -0.5, want: 0.5},
			{op: OpPowScalar, typ: Double, x: 2, a: 5, want: 32},
			{op: OpAtan2, typ: Double, x: 1, want: math.Pi / 2},
			{op: OpMin, typ: Float, x: nan, y: 1, want: 1},
			{op: OpMaxScalar, typ: Float, x: 1, a: nan, want: nan},
			{op: OpClamp, typ: Float, x: nan, a: 0, b: 1, want: nan},
			{op: OpClamp, typ: Long, x: 9, a: 0, b: 5, want: 5},
			{op: OpShiftLeft, typ: Short, x: 3, y: 4, want: 48},
			{op: OpShiftLeftScalar, typ: Int, x: 3, a: -1, want: 0},
			{op: OpShiftRight, typ: Char, x: -128, y: 1, want: 64},
			{op: OpShiftRightScalar, typ: Float, x: 3, a: 2, want: 0.75},
			{op: OpAnd, typ: Byte, x: 12, y: 10, want: 8},
			{op: OpOrScalar, typ: Long, x: 12, a: 10, want: 14},
			{op: OpXor, typ: Int, x: 12, y: 10, want: 6},
			{op: OpGt, typ: Byte, x: 200, y: 100, want: 1},
			{op: OpGe, typ: Double, x: nan, y: nan, want: 0},
			{op: OpNeScalar, typ: Float, x: nan, a: nan, want: 1},
			{op: OpAddScaled, typ: Long, x: 1, y: 2, a: 3, want: 7},
			{op: OpLerp, typ: Double, x: 2, y: 6, a: 0.25, want: 3},
			{op: OpAddMul, typ: Float, x: 1, y: 2, z: 3, a: 4, want: 25},
			{op: OpAddDiv, typ: Byte, x: 1, y: 100, z: 10, a: 4, want: 41},
		} {
			const n = 83
			all := func(typ Type, v float64) *buffer {
				return newBuffer(typ, n, 0).filled(func() Scalar { return Number(v) })
			}
			got := newBuffer(c.op.Result(c.typ), n, 1)
			if !loops.types[c.typ].loops[c.op](got.data(), all(c.typ, c.x).data(), all(c.typ, c.y).data(), all(c.typ, c.z).data(),
				n, ValueOf(c.typ, Number(c.a)), ValueOf(c.typ, Number(c.b))) {
				t.Errorf("%+v reports division by zero", c)
			}
			expect(t, got, all(got.typ, c.want), same, c)
		}
	})
}

func TestIntegerDivisionByZeroIsReported(t *testing.T) {
	for _, op := range []Op{OpDiv, OpDivScalar, OpFmod, OpFmodScalar, OpRemainder, OpRemainderScalar, OpAddDiv} {
		if Apply(op, make([]int32, 1), []int32{1}, []int32{0}, []int32{0}, 0, 0) {
			t.Errorf("op %d divides by zero", op)
		}
	}
	if Apply(OpPow, make([]int8, 1), []int8{0}, []int8{-1}, nil, 0, 0) {
		t.Error("0 has a negative power")
	}
}

func TestLongStaysExact(t *testing.T) {
	x := []int64{3}
	if Apply(OpPowScalar, x, x, nil, nil, 39, 0); x[0] != 4052555153018976267 {
		t.Errorf("3^39 = %d", x[0])
	}
	if Apply(OpAddScaled, x, x, []int64{1}, nil, 1<<53+1, 0); x[0] != 4052555153018976267+1<<53+1 {
		t.Errorf("3^39 + 2^53 + 1 = %d", x[0])
	}
}

func TestLookupKnowsWhatEachTypeLacks(t *testing.T) {
	for op := range opCount {
		floatingOnly := OpExp <= op && op <= OpFrac || op == OpLerp || op == OpAtan2 || OpGate <= op && op <= OpTanhSlope
		integerOnly := OpAndScalar <= op && op <= OpXorScalar || OpAnd <= op && op <= OpXor
		for typ := range typeCount {
			want := typ <= Long && !floatingOnly || (typ == Float || typ == Double) && !integerOnly || op == OpFill
			if got := Lookup(op, typ) != nil; got != want {
				t.Errorf("op %d on %v exists: %v", op, typ, got)
			}
		}
	}
}

// BenchmarkNewTable is what the first use of the package costs.
func BenchmarkNewTable(b *testing.B) {
	sets := instructionSets()
	for b.Loop() {
		newTable(sets[len(sets)-1])
	}
}
