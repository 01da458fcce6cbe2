package torch

import (
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
)

// arithmeticOperations work element by element on every type.
func arithmeticOperations() []sig.Func {
	return []sig.Func{
		inPlace("add", "Adds a number, or v times y, to x.", withNumber(kernel.OpAddScalar), withScaled(1)),
		inPlace("csub", "Subtracts a number, or v times y, from x.", withNumber(kernel.OpSubScalar), withScaled(-1)),
		inPlace("mul", "Multiplies x by a number.", withNumber(kernel.OpMulScalar)),
		inPlace("div", "Divides x by a number. Integers round towards zero.", withNumber(kernel.OpDivScalar)),
		inPlace("fmod", "Gives what x / v leaves, with the sign of x.", withNumber(kernel.OpFmodScalar)),
		inPlace("mod", "Is another name for fmod.", withNumber(kernel.OpFmodScalar)),
		inPlace("remainder", "Gives what x / v leaves, with the sign of v.", withNumber(kernel.OpRemainderScalar)),
		inPlace("lshift", "Shifts x left by v bits; a float is multiplied by 2^v.", withNumber(kernel.OpShiftLeftScalar)),
		inPlace("rshift", "Shifts x right by v bits; a float is divided by 2^v.", withNumber(kernel.OpShiftRightScalar)),
		inPlace("bitand", "Gives the bitwise AND of integers with a number.", withNumber(kernel.OpAndScalar)),
		inPlace("bitor", "Gives the bitwise OR of integers with a number.", withNumber(kernel.OpOrScalar)),
		inPlace("bitxor", "Gives the bitwise XOR of integers with a number.", withNumber(kernel.OpXorScalar)),

		inPlace("cmul", "Multiplies x by y, element by element.", withTensor(kernel.OpMul)),
		inPlace("cdiv", "Divides x by y, element by element.", withTensor(kernel.OpDiv)),
		inPlace("cpow", "Raises x to the power y, element by element.", withTensor(kernel.OpPow)),
		inPlace("cfmod", "Gives what x / y leaves, with the sign of x, element by element.", withTensor(kernel.OpFmod)),
		inPlace("cmod", "Is another name for cfmod.", withTensor(kernel.OpFmod)),
		inPlace("cremainder", "Gives what x / y leaves, with the sign of y, element by element.", withTensor(kernel.OpRemainder)),
		inPlace("clshift", "Shifts x left by y bits, element by element.", withTensor(kernel.OpShiftLeft)),
		inPlace("crshift", "Shifts x right by y bits, element by element.", withTensor(kernel.OpShiftRight)),
		inPlace("cbitand", "Gives the bitwise AND of integers, element by element.", withTensor(kernel.OpAnd)),
		inPlace("cbitor", "Gives the bitwise OR of integers, element by element.", withTensor(kernel.OpOr)),
		inPlace("cbitxor", "Gives the bitwise XOR of integers, element by element.", withTensor(kernel.OpXor)),
		inPlace("cmin", "Gives the lesser of each element of x and that of y, or a number.",
			withTensor(kernel.OpMin), withNumber(kernel.OpMinScalar)),
		inPlace("cmax", "Gives the greater of each element of x and that of y, or a number.",
			withTensor(kernel.OpMax), withNumber(kernel.OpMaxScalar)),

		inPlace("addcmul", "Adds v * y * z to x, element by element.", withTwoTensors(kernel.OpAddMul)),
		inPlace("addcdiv", "Adds v * y / z to x, element by element.", withTwoTensors(kernel.OpAddDiv)),
		inPlace("sign", "Gives -1, 0 or 1 for the sign of each element.", alone(kernel.OpSign)),
		inPlace("clamp", "Brings each element into the range from min to max.",
			sig.Form{Params: "[*r:T] x:T min:number max:number", Body: func(c *sig.Call) error {
				return tensor.Apply(c.Env, kernel.OpClamp, c.Tensor(0), tensor.Args{X: c.Tensor(1), A: c.Scalar(2), B: c.Scalar(3)})
			}}),
	}
}

func comparisonOperations() []sig.Func {
	return []sig.Func{
		comparison("lt", "less than", kernel.OpLtScalar, kernel.OpLt),
		comparison("le", "at most", kernel.OpLeScalar, kernel.OpLe),
		comparison("gt", "greater than", kernel.OpGtScalar, kernel.OpGt),
		comparison("ge", "at least", kernel.OpGeScalar, kernel.OpGe),
		comparison("eq", "equal to", kernel.OpEqScalar, kernel.OpEq),
		comparison("ne", "different from", kernel.OpNeScalar, kernel.OpNe),
		{Name: "equal", Doc: "Tells whether two tensors have the same sizes and the same elements.",
			Forms: sig.One("x:T y:T", func(c *sig.Call) error {
				return returning(c.ReturnBool)(tensor.Equal(c.Env, c.Tensor(0), c.Tensor(1)))
			})},
	}
}

func comparison(name, relation string, toNumber, toTensor kernel.Op) sig.Func {
	number, other := withNumber(toNumber).Body, withTensor(toTensor).Body
	return sig.Func{Name: name, Doc: "Gives 1 where x is " + relation + " a number or the element of y, and 0 elsewhere.",
		Forms: []sig.Form{
			{Params: "[*r:ByteTensor] x:T v:number", Body: number},
			{Params: "*r:T x:T v:number", Body: number},
			{Params: "[*r:ByteTensor] x:T y:T", Body: other},
			{Params: "*r:T x:T y:T", Body: other},
		}}
}

// inPlace declares an operation whose method changes its object.
func inPlace(name, doc string, forms ...sig.Form) sig.Func {
	return sig.Func{Name: name, Doc: doc, InPlace: true, Forms: forms}
}

// alone and its kin are the forms of a kernel, named by what it reads besides x.
func alone(op kernel.Op) sig.Form {
	return sig.Form{Params: "[*r:T] x:T", Body: func(c *sig.Call) error {
		return tensor.Apply(c.Env, op, c.Tensor(0), tensor.Args{X: c.Tensor(1)})
	}}
}

func withNumber(op kernel.Op) sig.Form {
	return sig.Form{Params: "[*r:T] x:T v:number", Body: func(c *sig.Call) error {
		return tensor.Apply(c.Env, op, c.Tensor(0), tensor.Args{X: c.Tensor(1), A: c.Scalar(2)})
	}}
}

func withTensor(op kernel.Op) sig.Form {
	return sig.Form{Params: "[*r:T] x:T y:T", Body: func(c *sig.Call) error {
		return tensor.Apply(c.Env, op, c.Tensor(0), tensor.Args{X: c.Tensor(1), Y: c.Tensor(2)})
	}}
}

func withScaled(sign float64) sig.Form {
	return sig.Form{Params: "[*r:T] x:T [v:number=1] y:T", Body: func(c *sig.Call) error {
		return tensor.AddScaled(c.Env, c.Tensor(0), c.Tensor(1), tensor.Number(sign*c.Float(2)), c.Tensor(3))
	}}
}

func withTwoTensors(op kernel.Op) sig.Form {
	return sig.Form{Params: "[*r:T] x:T [v:number=1] y:T z:T", Body: func(c *sig.Call) error {
		return tensor.Apply(c.Env, op, c.Tensor(0), tensor.Args{X: c.Tensor(1), A: c.Scalar(2), Y: c.Tensor(3), Z: c.Tensor(4)})
	}}
}
