//go:build !noasm

#include "textflag.h"

// The loop is that of request_amd64.s.
TEXT ·request(SB), NOSPLIT, $0-56
	MOVD data_base+0(FP), R0
	MOVD spans_base+24(FP), R1
	MOVD spans_len+32(FP), R2
	MOVD size+48(FP), R3
	CBZ  R2, done

span:
	LDP.P 16(R1), (R4, R5)
	MUL   R3, R4
	MUL   R3, R5
	ADD   $512, R4, R6
	CMP   R6, R5
	CSEL  GT, R6, R5, R5
	ADD   R0, R4
	ADD   R0, R5
	AND   $-64, R4

line:
	PRFM (R4), PLDL2KEEP
	ADD  $64, R4
	CMP  R5, R4
	BLO  line
	SUB  $1, R2
	CBNZ R2, span

done:
	RET
