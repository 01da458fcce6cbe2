// Package sig declares a module's functions and classes as data.
//
// One table gives overload dispatch, the text of an argument error, help at
// the prompt and the reference pages:
//
//	{Name: "add", Doc: "Adds a number, or v times y, to x.", InPlace: true, Forms: []sig.Form{
//		{Params: "[*r:T] x:T v:number", Body: addScalar},
//		{Params: "[*r:T] x:T [v:number=1] y:T", Body: addScaled},
//	}}
//
//	func addScalar(c *sig.Call) error {
//		return tensor.AddScalar(c.Env, c.Tensor(0), c.Tensor(1), c.Scalar(2))
//	}
//
// Start at [Module], which gathers [Func] and [Class] values. A body reads its
// arguments from a [Call] by their place in the form, whichever of them the
// script left out.
//
// # Forms
//
// A form is a list of parameters, name:kind, with spaces between them.
//
//	[x:kind]      optional
//	[x:kind=1]    optional, with a default: a number, true, false, a 'string',
//	              or the name of an earlier parameter
//	*x:kind       returned, unless the body returns something itself
//	[*x:T]        a result that the script may supply; otherwise a new, empty tensor
//
// The kinds, which | joins into alternatives:
//
//	T, S          a tensor or a storage of the call's element type, [Call.Type]
//	T(2)          the same with two dimensions; any tensor kind takes this suffix
//	{T}           a non-empty list of such tensors
//	Tensor        a tensor of any type; likewise Storage
//	LongTensor    a tensor of that type; likewise ByteStorage and the rest
//	number, int   a number; [Call.Int] truncates it
//	index         a position or dimension, which the body sees less one
//	bool, string, table, function, any
//	'U'           that very string, as in uplo:'U'|'L'
//	tds.Hash      an instance of that class or a descendant
//	sizes         last only: a LongStorage, or any count of numbers
//	...           last only, as in parts:... : all the remaining arguments
//
// # Dispatch
//
// Forms are tried as declared. Within one, optional parameters are tried as
// Torch7 tries them, by counting in binary with the first as the lowest bit,
// and the first match wins. The first T or S argument sets the element type.
//
// If nothing matches, Lua's habits get their turn: numbers and numeric strings
// stand for each other and, unless the function is [Func.Strict], nil stands
// for an omitted argument and surplus arguments are dropped.
package sig
