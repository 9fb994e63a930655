#include "textflag.h"

// SPREAD fills a vector with the byte in AX.
#define SPREAD(x, y) \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

// MARK stores a bit for each byte of Y0 and Y1 that equals those of wanted.
#define MARK(wanted, offset) \
	VPCMPEQB  Y0, wanted, Y2; \
	VPCMPEQB  Y1, wanted, Y3; \
	VPMOVMSKB Y2, AX; \
	VPMOVMSKB Y3, BX; \
	SHLQ      $32, BX; \
	ORQ       BX, AX; \
	MOVQ      AX, offset(DI)

// func classifyBytesAVX2(out *ByteClasses, text *byte, blocks int, delimiter, quote byte) bool
TEXT ·classifyBytesAVX2(SB), NOSPLIT, $0-33
	MOVQ    out+0(FP), DI
	MOVQ    text+8(FP), SI
	MOVQ    blocks+16(FP), CX
	MOVBLZX delimiter+24(FP), AX
	SPREAD(X4, Y4)
	MOVBLZX quote+25(FP), AX
	SPREAD(X5, Y5)
	MOVL    $10, AX
	SPREAD(X6, Y6)
	MOVL    $13, AX
	SPREAD(X7, Y7)
	MOVL    $1, AX
	SPREAD(X8, Y8)
	VMOVDQA Y8, Y9 // the least byte so far, signed

block:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	MARK(Y4, 0)
	MARK(Y5, 8)
	MARK(Y6, 16)
	MARK(Y7, 24)
	VPMINSB Y0, Y1, Y0
	VPMINSB Y0, Y9, Y9
	ADDQ    $64, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     block

	VPCMPGTB  Y9, Y8, Y0
	VPMOVMSKB Y0, AX
	TESTL     AX, AX
	SETNE     ret+32(FP)
	VZEROUPPER
	RET

// TAKE stores the position of the lowest bit of AX, and clears that bit. With none left, it stores garbage.
#define TAKE(offset) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   DX, BX; \
	MOVL   BX, offset(R9)

// func bitPositionsAVX2(out *uint32, words *uint64, count int, base uint32, usual int) int
TEXT ·bitPositionsAVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ count+16(FP), CX
	MOVL base+24(FP), DX
	MOVQ usual+32(FP), R8

word:
	MOVQ    (SI), AX
	POPCNTQ AX, R10
	MOVQ    DI, R9
	LEAQ    (DI)(R10*4), DI
	CMPQ    R10, R8
	CMOVQLT R8, R10

four:
	TAKE(0)
	TAKE(4)
	TAKE(8)
	TAKE(12)
	ADDQ $16, R9
	SUBQ $4, R10
	JGT  four

	ADDL $64, DX
	ADDQ $8, SI
	DECQ CX
	JNZ  word

	SUBQ out+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+40(FP)
	RET
