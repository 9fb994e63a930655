#include "textflag.h"
#include "macros_amd64.h"

// A loop here takes a count that is a positive multiple of 32. loops_amd64.go declares it.

// WIDEN extends 4 groups of IN bytes to 32 bytes each, STEP elements in all.
#define WIDEN(OP, IN, STEP) \
	MOVQ out+0(FP), DI; \
	MOVQ values+8(FP), SI; \
	MOVQ n+16(FP), CX; \
loop: \
	OP      (SI), Y0; \
	OP      IN(SI), Y1; \
	OP      (2*IN)(SI), Y2; \
	OP      (3*IN)(SI), Y3; \
	VMOVDQU Y0, (DI); \
	VMOVDQU Y1, 32(DI); \
	VMOVDQU Y2, 64(DI); \
	VMOVDQU Y3, 96(DI); \
	ADDQ    $(4*IN), SI; \
	ADDQ    $128, DI; \
	SUBQ    $STEP, CX; \
	JNZ     loop; \
	VZEROUPPER; \
	RET

TEXT ·widenInt8(SB), NOSPLIT, $0-24
	WIDEN(VPMOVSXBQ, 4, 16)

TEXT ·widenInt16(SB), NOSPLIT, $0-24
	WIDEN(VPMOVSXWQ, 8, 16)

TEXT ·widenInt32(SB), NOSPLIT, $0-24
	WIDEN(VPMOVSXDQ, 16, 16)

TEXT ·widenUint8(SB), NOSPLIT, $0-24
	WIDEN(VPMOVZXBD, 8, 32)

TEXT ·widenUint16(SB), NOSPLIT, $0-24
	WIDEN(VPMOVZXWD, 16, 32)

TEXT ·shiftAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ positions+8(FP), SI
	MOVQ n+16(FP), CX
	BROADCAST(VPBROADCASTD, offset+24(FP), X15, Y15)

loop:
	VPADDD  -32(SI)(CX*4), Y15, Y0
	VMOVDQU Y0, -32(DI)(CX*4)
	SUBQ    $8, CX
	JNZ     loop
	VZEROUPPER
	RET
