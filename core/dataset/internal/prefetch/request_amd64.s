//go:build !noasm

#include "textflag.h"

// for _, s := range spans {
//	end := min(s.To*size, s.From*size+512)
//	for at := s.From * size &^ 63; at < end; at += 64 { prefetch(&data[at]) }
// }
TEXT ·request(SB), NOSPLIT, $0-56
	MOVQ data_base+0(FP), SI
	MOVQ spans_base+24(FP), DI
	MOVQ spans_len+32(FP), CX
	MOVQ size+48(FP), R8
	TESTQ CX, CX
	JEQ  done

span:
	MOVQ    (DI), AX
	MOVQ    8(DI), BX
	IMULQ   R8, AX
	IMULQ   R8, BX
	LEAQ    512(AX), DX
	CMPQ    BX, DX
	CMOVQGT DX, BX
	ADDQ    SI, AX
	ADDQ    SI, BX
	ANDQ    $-64, AX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JCS        line
	ADDQ       $16, DI
	DECQ       CX
	JNE        span

done:
	RET
