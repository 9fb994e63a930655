#include "textflag.h"
#include "macros_amd64.h"

// A loop here takes any positive count. loops_amd64.go declares it.

// Two overlapping comparisons cover the five words, and a sixth bit stands for none of them.
TEXT ·bucketsAVX2(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ table+8(FP), R8
	MOVQ homes+16(FP), R9
	MOVQ words+24(FP), SI
	MOVQ n+32(FP), CX
	XORQ DX, DX

loop:
	MOVL         (32*4)(R9)(DX*4), AX
	SHLQ         $6, AX
	PREFETCHT0   (R8)(AX*1)
	MOVL         (R9)(DX*4), R10
	SHLQ         $6, R10
	ADDQ         R8, R10
	VPBROADCASTQ (SI)(DX*8), Y0
	VPCMPEQQ     (R10), Y0, Y1
	VPCMPEQQ     8(R10), Y0, Y2
	VMOVMSKPD    Y1, AX
	VMOVMSKPD    Y2, BX
	LEAL         32(BX)(BX*1), BX
	ORL          BX, AX
	TZCNTL       AX, AX
	MOVL         40(R10)(AX*4), AX
	MOVL         AX, (DI)(DX*4)
	INCQ         DX
	CMPQ         DX, CX
	JB           loop
	VZEROUPPER
	RET

TEXT ·windowAVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ keys+8(FP), R8
	MOVQ from+16(FP), R9
	MOVQ to+24(FP), R10
	MOVQ cuts+32(FP), SI
	MOVQ n+40(FP), CX
	XORQ DX, DX

loop:
	LEAQ         16(DX), AX
	CMPQ         AX, CX
	CMOVQGE      DX, AX
	MOVL         (R9)(AX*4), AX
	PREFETCHT0   (R8)(AX*8)
	PREFETCHT0   56(R8)(AX*8)
	MOVL         (R9)(DX*4), R11
	VPBROADCASTQ (SI)(DX*8), Y0
	VPCMPGTQ     (R8)(R11*8), Y0, Y1
	VPCMPGTQ     32(R8)(R11*8), Y0, Y2
	VMOVMSKPD    Y1, AX
	VMOVMSKPD    Y2, BX
	SHLL         $4, BX
	LEAL         1(AX)(BX*1), AX
	TZCNTL       AX, AX
	ADDL         R11, AX
	MOVL         (R10)(DX*4), BX
	CMPL         AX, BX
	CMOVLHI      BX, AX
	MOVL         AX, (DI)(DX*4)
	INCQ         DX
	CMPQ         DX, CX
	JB           loop
	VZEROUPPER
	RET

TEXT ·atLeastAVX2(SB), NOSPLIT, $0-17
	MOVQ      keys+0(FP), SI
	BROADCAST(VPBROADCASTQ, least+8(FP), X0, Y0)
	VPCMPGTQ  (SI), Y0, Y1
	VPCMPGTQ  32(SI), Y0, Y2
	VMOVMSKPD Y1, AX
	VMOVMSKPD Y2, BX
	SHLL      $4, BX
	ORL       BX, AX
	NOTL      AX
	MOVB      AX, ret+16(FP)
	VZEROUPPER
	RET

TEXT ·prefetchAll(SB), NOSPLIT, $0-32
	MOVQ base+0(FP), R8
	MOVQ indexes+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ size+24(FP), BX

loop:
	MOVL       (SI), AX
	IMULQ      BX, AX
	PREFETCHT0 (R8)(AX*1)
	ADDQ       $4, SI
	DECQ       CX
	JNZ        loop
	RET
