#include "textflag.h"
#include "macros_amd64.h"

// A loop here takes a count that is a positive multiple of 32. loops_amd64.go declares it.

#define DIGIT_ARGUMENTS \
	MOVQ words+0(FP), DI; \
	MOVQ values+8(FP), SI; \
	MOVQ n+16(FP), CX; \
	BROADCAST(VPBROADCASTQ, low+24(FP), X14, Y14); \
	BROADCAST(VPBROADCASTQ, count+32(FP), X15, Y15); \
	TOP_BITS(Y13); \
	VPXOR Y13, Y15, Y15; \
	XORQ  DX, DX

// DIGIT leaves four digits in Y0, and in Y1 which of them are below count.
#define DIGIT \
	VMOVDQU  (SI)(DX*8), Y0; \
	VPSUBQ   Y14, Y0, Y0; \
	VPXOR    Y13, Y0, Y1; \
	VPCMPGTQ Y1, Y15, Y1

#define STORE_WORDS \
	VPAND   Y1, Y0, Y0; \
	VMOVDQU Y0, (DI)(DX*8); \
	ADDQ    $4, DX; \
	CMPQ    DX, CX; \
	JB      loop; \
	VZEROUPPER; \
	RET

TEXT ·firstDigitAVX2(SB), NOSPLIT, $0-40
	DIGIT_ARGUMENTS

loop:
	DIGIT
	VPSUBQ Y1, Y0, Y0
	STORE_WORDS

TEXT ·nextDigitAVX2(SB), NOSPLIT, $0-48
	DIGIT_ARGUMENTS
	BROADCAST(VPBROADCASTQ, stride+40(FP), X12, Y12)
	VPXOR Y11, Y11, Y11

loop:
	DIGIT
	VMOVDQU  (DI)(DX*8), Y2
	VPMULUDQ Y12, Y0, Y0
	VPADDQ   Y2, Y0, Y0
	VPCMPEQQ Y11, Y2, Y2
	VPANDN   Y1, Y2, Y1
	STORE_WORDS

// PICK sets in Y4 the bit that five bits of Y2 name, SKIP bits from its top.
#define PICK(SKIP) \
	VPSLLD  $SKIP, Y2, Y3; \
	VPSRLD  $27, Y3, Y3; \
	VPSLLVD Y3, Y15, Y3; \
	VPOR    Y3, Y4, Y4

TEXT ·bloomAVX2(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ bloom+8(FP), R8
	MOVQ words+16(FP), SI
	MOVQ n+24(FP), CX
	BROADCAST(VPBROADCASTD, shift+32(FP), X10, Y10)
	BROADCAST(VPBROADCASTD, $0x9E3779B1, X11, Y11)
	BROADCAST(VPBROADCASTD, $0x6A09E667, X12, Y12)
	BROADCAST(VPBROADCASTD, $0xBB67AE85, X13, Y13)
	BROADCAST(VPBROADCASTD, $0x3C6EF373, X14, Y14)
	BROADCAST(VPBROADCASTD, $1, X15, Y15)

loop:
	VMOVDQU    (SI), Y2
	VSHUFPS    $0x88, 32(SI), Y2, Y0
	VSHUFPS    $0xDD, 32(SI), Y2, Y1
	VPMULLD    Y11, Y0, Y0
	VPMULLD    Y12, Y1, Y1
	VPADDD     Y1, Y0, Y0
	VPSRLD     $15, Y0, Y1
	VPXOR      Y1, Y0, Y0
	VPMULLD    Y13, Y0, Y0
	VPMULLD    Y14, Y0, Y2
	VPSRLVD    Y10, Y0, Y0
	VPCMPEQD   Y5, Y5, Y5
	VPXOR      Y1, Y1, Y1
	VPGATHERDD Y5, (R8)(Y0*4), Y1
	VPXOR      Y4, Y4, Y4
	PICK(0)
	PICK(5)
	PICK(10)
	VPAND      Y4, Y1, Y1
	VPCMPEQD   Y4, Y1, Y1
	VPAND      Y15, Y1, Y1
	VPERMQ     $0xD8, Y1, Y1
	VMOVDQU    Y1, (DI)
	ADDQ       $64, SI
	ADDQ       $32, DI
	SUBQ       $8, CX
	JNZ        loop
	VZEROUPPER
	RET
