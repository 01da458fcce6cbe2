package compile

// Instruction is one step of a function. Each [Op] says what its fields mean.
type Instruction struct {
	Op      Op
	A, B, C uint16
	J       int32 // the instruction to jump to, or a count
	K       int32 // an index into the constants or the inner functions, or a count
	Line    int32
}

// Many is the count of arguments or results that means all the values up to the thread's top.
const Many = 1<<16 - 1

// MaxRegisters is how many a function can have.
const MaxRegisters = 4000

// Op is what an instruction does. Below, a, b and c are the registers that A, B
// and C name, and k is the constant.
type Op uint8

// The operations.
const (
	Move  Op = iota // a = b
	Const           // a = k

	NewCell    // a = a new cell that holds b
	GetCell    // a = what the cell b holds
	SetCell    // the cell b now holds a
	GetUpvalue // a = upvalue J
	SetUpvalue // upvalue J = a
	GetGlobal  // a = the global k
	SetGlobal  // the global k = a

	GetField // a = b[k], for a string k
	Method   // the same, and the register after a = b
	GetItem  // a = b[k], for the small positive integer k, which is also J
	Get      // a = b[c]
	SetField // b[k] = a, for a string k
	Set      // b[c] = a

	NewTable  // a = a table with room for J items and K fields
	InitField // b[k] = a, where b is being constructed and cannot have that key
	InitItems // a[J+1], a[J+2] and so on = the B registers after a

	Add // a = b + c
	Sub
	Mul
	Div
	Mod
	Pow
	AddK // a = b + k, or k + b if C is 1
	SubK // a = b - k
	MulK // a = b * k, or k * b if C is 1
	DivK
	ModK
	KSub // a = k - b
	KDiv
	Square // a = b ^ k, where k is 2
	Negate // a = -b
	Not    // a = not b
	Length // a = #b
	Concat // a = b .. and so on up to c

	Jump // go to J
	Loop // go back to J
	// The rest of this group go to J if the truth of their condition is C.
	Test        // a
	Equal       // a == b
	EqualNumber // a == k, for a number within 2^53
	EqualString // a == k
	Is          // a == k, for nil, true or false
	Less        // a < b
	LessEqual
	LessK // a < k, for a number
	LessEqualK
	GreaterK
	GreaterEqualK

	// A numeric for keeps its index, limit, step and variable in the registers from a on.
	ForPrepare // check those three, and go to J unless there is a first pass
	ForLoop    // step, and go back to J if there is another pass
	ForLoopUp  // the same, for a step known to be positive

	// A generic for keeps its iterator, state and control value in the registers
	// from a on, then a place in the table, and then its variables. It ends with
	// Iterate, Call and IterateCheck.
	Iterate      // do the work of all three for next or ipairs, or else set up the call
	IterateCheck // go back to J unless the first variable is nil

	Call     // call a with the B registers after it, and keep C results from a on
	TailCall // the same in place of this call; a built-in returns to the Return that follows
	Return0  // return nothing
	Return1  // return a
	Return   // return the B registers from a on
	Vararg   // B registers from a on = ...
	Closure  // a = a closure of the inner function K
	Keep     // hand the cell a to the prompt's scope, under the name k

	// These are never compiled. The machine puts them over other instructions:
	Trap   // those that a hook must see
	Screen // those by which an untrusted function lets a value out
)

// Operands says which fields of an instruction name a register, a constant or a place to jump to.
func (op Op) Operands() (b, c, k, j bool) {
	switch op {
	case Get, Set, Add, Sub, Mul, Div, Mod, Pow, Concat:
		return true, true, false, false
	case Move, NewCell, GetCell, SetCell, Negate, Not, Length:
		return true, false, false, false
	case GetField, Method, GetItem, SetField, InitField, AddK, SubK, MulK, DivK, ModK, KSub, KDiv, Square:
		return true, false, true, false
	case Const, GetGlobal, SetGlobal, Keep:
		return false, false, true, false
	case Equal, Less, LessEqual:
		return true, false, false, true
	case EqualNumber, EqualString, Is, LessK, LessEqualK, GreaterK, GreaterEqualK:
		return false, false, true, true
	case Jump, Loop, Test, ForPrepare, ForLoop, ForLoopUp, Iterate, IterateCheck:
		return false, false, false, true
	}
	return false, false, false, false
}
