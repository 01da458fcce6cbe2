package luajit

// An opcode is numbered as in LuaJIT 2.1, under the name that luajit -bl lists.
type opcode uint8

const (
	opISLT opcode = iota
	opISGE
	opISLE
	opISGT
	opISEQV
	opISNEV
	opISEQS
	opISNES
	opISEQN
	opISNEN
	opISEQP
	opISNEP
	opISTC
	opISFC
	opIST
	opISF
	opISTYPE
	opISNUM
	opMOV
	opNOT
	opUNM
	opLEN
	opADDVN
	opSUBVN
	opMULVN
	opDIVVN
	opMODVN
	opADDNV
	opSUBNV
	opMULNV
	opDIVNV
	opMODNV
	opADDVV
	opSUBVV
	opMULVV
	opDIVVV
	opMODVV
	opPOW
	opCAT
	opKSTR
	opKCDATA
	opKSHORT
	opKNUM
	opKPRI
	opKNIL
	opUGET
	opUSETV
	opUSETS
	opUSETN
	opUSETP
	opUCLO
	opFNEW
	opTNEW
	opTDUP
	opGGET
	opGSET
	opTGETV
	opTGETS
	opTGETB
	opTGETR
	opTSETV
	opTSETS
	opTSETB
	opTSETM
	opTSETR
	opCALLM
	opCALL
	opCALLMT
	opCALLT
	opITERC
	opITERN
	opVARG
	opISNEXT
	opRETM
	opRET
	opRET0
	opRET1
	opFORI
	_ // this and the next gaps are what the JIT compiler patches in, and no dump holds
	opFORL
	_
	_
	opITERL
	_
	_
	opLOOP
	_
	_
	opJMP
)

// from20 renumbers an opcode of LuaJIT 2.0, which lacked four.
func from20(op opcode) opcode {
	for _, added := range [...]opcode{opISTYPE, opISNUM, opTGETR, opTSETR} {
		if op >= added && op <= opJMP {
			op++
		}
	}
	return op
}

// An instruction has the operands a, b and c, or a and d.
type instruction struct {
	op         opcode
	a, b, c, d int
}

func decode(word uint32) instruction {
	return instruction{op: opcode(word), a: int(word >> 8 & 0xff), b: int(word >> 24), c: int(word >> 16 & 0xff), d: int(word >> 16)}
}

// opens reports whether the instruction leaves an open count of values.
func (in instruction) opens() bool {
	return (in.op == opCALL || in.op == opCALLM || in.op == opVARG) && in.b == 0
}

// takesOpen reports whether the instruction uses such values.
func (in instruction) takesOpen() bool {
	return in.op == opCALLM || in.op == opCALLMT || in.op == opRETM || in.op == opTSETM
}
