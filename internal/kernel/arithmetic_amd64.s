#include "textflag.h"
#include "macros_amd64.h"

// A loop here takes a count that is a positive multiple of 32. loops_amd64.go declares it.

#define ARITHMETIC(OP) \
	MOVQ out+0(FP), DI; \
	MOVQ left+8(FP), SI; \
	MOVQ right+16(FP), BX; \
	MOVQ n+24(FP), CX; \
	XORQ DX, DX; \
loop: \
	VMOVDQU (SI)(DX*8), Y0; \
	VMOVDQU (BX)(DX*8), Y1; \
	OP(Y1, Y0, Y0); \
	VMOVDQU Y0, (DI)(DX*8); \
	ADDQ    $4, DX; \
	CMPQ    DX, CX; \
	JB      loop; \
	VZEROUPPER; \
	RET

#define ADD(A, B, OUT) VPADDQ A, B, OUT
#define SUBTRACT(A, B, OUT) VPSUBQ A, B, OUT

// A 64-bit product is made of three 32-bit ones.
#define MULTIPLY(A, B, OUT) \
	VPSRLQ   $32, A, Y2; \
	VPSRLQ   $32, B, Y3; \
	VPMULUDQ B, Y2, Y2; \
	VPMULUDQ A, Y3, Y3; \
	VPMULUDQ A, B, OUT; \
	VPADDQ   Y3, Y2, Y2; \
	VPSLLQ   $32, Y2, Y2; \
	VPADDQ   Y2, OUT, OUT

TEXT ·addAVX2(SB), NOSPLIT, $0-32
	ARITHMETIC(ADD)

TEXT ·subtractAVX2(SB), NOSPLIT, $0-32
	ARITHMETIC(SUBTRACT)

TEXT ·multiplyAVX2(SB), NOSPLIT, $0-32
	ARITHMETIC(MULTIPLY)

TEXT ·affineAVX2(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ n+16(FP), CX
	BROADCAST(VPBROADCASTQ, factor+24(FP), X14, Y14)
	BROADCAST(VPBROADCASTQ, offset+32(FP), X15, Y15)

loop:
	VMOVDQU (SI), Y0
	MULTIPLY(Y14, Y0, Y0)
	VPADDQ  Y15, Y0, Y0
	VMOVDQU Y0, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	SUBQ    $4, CX
	JNZ     loop
	VZEROUPPER
	RET

TEXT ·sumAVX2(SB), NOSPLIT, $0-24
	MOVQ  out+0(FP), DI
	MOVQ  values+8(FP), SI
	MOVQ  n+16(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	VPADDQ  (SI), Y0, Y0
	VPADDQ  32(SI), Y1, Y1
	ADDQ    $64, SI
	SUBQ    $8, CX
	JNZ     loop
	VPADDQ  Y1, Y0, Y0
	VMOVDQU Y0, (DI)
	VZEROUPPER
	RET

#define EXTREMES(OFFSET, LEAST, GREATEST) \
	VMOVDQU   OFFSET(SI), Y8; \
	VPCMPGTQ  Y8, LEAST, Y9; \
	VPCMPGTQ  GREATEST, Y8, Y10; \
	VBLENDVPD Y9, Y8, LEAST, LEAST; \
	VBLENDVPD Y10, Y8, GREATEST, GREATEST

TEXT ·extremesAVX2(SB), NOSPLIT, $0-24
	MOVQ    out+0(FP), DI
	MOVQ    values+8(FP), SI
	MOVQ    n+16(FP), CX
	VMOVDQU (SI), Y0
	VMOVDQA Y0, Y1
	VMOVDQA Y0, Y2
	VMOVDQA Y0, Y3

loop:
	EXTREMES(0, Y0, Y1)
	EXTREMES(32, Y2, Y3)
	ADDQ    $64, SI
	SUBQ    $8, CX
	JNZ     loop
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VZEROUPPER
	RET
