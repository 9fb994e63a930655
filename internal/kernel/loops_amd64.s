#include "textflag.h"

// Each loop takes a count that is a positive multiple of 32. loops_amd64.go says what each does.

#define BROADCAST(OP, ARGUMENT, XR, YR) \
	MOVQ  ARGUMENT, AX; \
	VMOVQ AX, XR; \
	OP    XR, YR

// AVX2 compares 64-bit lanes only as signed, so both sides of an unsigned comparison get their top bit flipped.
#define TOP_BITS(R) \
	VPCMPEQQ R, R, R; \
	VPSLLQ   $63, R, R

// RANGE_ARGUMENTS leaves low in Y14 and span in Y15.
#define RANGE_ARGUMENTS(SPLAT) \
	MOVQ out+0(FP), DI; \
	MOVQ values+8(FP), SI; \
	MOVQ n+16(FP), CX; \
	LEAQ ·bitsAsBools(SB), R8; \
	BROADCAST(SPLAT, low+24(FP), X14, Y14); \
	BROADCAST(SPLAT, span+32(FP), X15, Y15)

#define DIGIT_ARGUMENTS \
	MOVQ words+0(FP), DI; \
	MOVQ values+8(FP), SI; \
	MOVQ n+16(FP), CX; \
	BROADCAST(VPBROADCASTQ, low+24(FP), X14, Y14); \
	BROADCAST(VPBROADCASTQ, count+32(FP), X15, Y15); \
	TOP_BITS(Y13); \
	VPXOR Y13, Y15, Y15; \
	XORQ  DX, DX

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

// WITHIN sets each lane of R to all ones if its value, less low, is at most span.
#define WITHIN(SUB, MIN, EQ, SOURCE, R) \
	VMOVDQU SOURCE, R; \
	SUB     Y14, R, R; \
	MIN     Y15, R, Y13; \
	EQ      Y13, R, R

// NEXT_RANGE ends a round that read IN bytes and wrote OUT booleans.
#define NEXT_RANGE(IN, OUT) \
	ADDQ $IN, SI; \
	ADDQ $OUT, DI; \
	SUBQ $OUT, CX; \
	JNZ  loop; \
	VZEROUPPER; \
	RET

TEXT ·inRange8(SB), NOSPLIT, $0-40
	RANGE_ARGUMENTS(VPBROADCASTB)

loop:
	WITHIN(VPSUBB, VPMINUB, VPCMPEQB, (SI), Y0)
	VPABSB  Y0, Y0
	VMOVDQU Y0, (DI)
	NEXT_RANGE(32, 32)

TEXT ·inRange16(SB), NOSPLIT, $0-40
	RANGE_ARGUMENTS(VPBROADCASTW)

loop:
	WITHIN(VPSUBW, VPMINUW, VPCMPEQW, (SI), Y0)
	WITHIN(VPSUBW, VPMINUW, VPCMPEQW, 32(SI), Y1)
	VPACKSSWB Y1, Y0, Y0
	VPERMQ    $0xD8, Y0, Y0
	VPABSB    Y0, Y0
	VMOVDQU   Y0, (DI)
	NEXT_RANGE(64, 32)

TEXT ·inRange32(SB), NOSPLIT, $0-40
	RANGE_ARGUMENTS(VPBROADCASTD)

loop:
	WITHIN(VPSUBD, VPMINUD, VPCMPEQD, (SI), Y0)
	VMOVMSKPS Y0, AX
	MOVQ      (R8)(AX*8), AX
	MOVQ      AX, (DI)
	NEXT_RANGE(32, 8)

TEXT ·inRange64(SB), NOSPLIT, $0-40
	RANGE_ARGUMENTS(VPBROADCASTQ)
	TOP_BITS(Y13)
	VPXOR Y13, Y14, Y14
	VPXOR Y13, Y15, Y15

loop:
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPSUBQ    Y14, Y0, Y0
	VPSUBQ    Y14, Y1, Y1
	VPCMPGTQ  Y15, Y0, Y0
	VPCMPGTQ  Y15, Y1, Y1
	VSHUFPS   $0x88, Y1, Y0, Y0
	VPERMQ    $0xD8, Y0, Y0
	VMOVMSKPS Y0, AX
	XORL      $0xFF, AX
	MOVQ      (R8)(AX*8), AX
	MOVQ      AX, (DI)
	NEXT_RANGE(64, 8)

// INDEX_SETUP makes Y15 the index of the group in hand, Y14 eight, and DX the count so far.
#define INDEX_SETUP \
	LEAQ  ·setBitIndexes(SB), R8; \
	XORQ  DX, DX; \
	VPXOR Y15, Y15, Y15; \
	BROADCAST(VPBROADCASTD, $8, X14, Y14)

// APPEND_INDEXES appends the indexes of the bits in AX's low byte, and leaves those within the group in Y1.
#define APPEND_INDEXES \
	MOVBLZX   AX, BX; \
	VPMOVZXBD (R8)(BX*8), Y1; \
	VPADDD    Y15, Y1, Y2; \
	VMOVDQU   Y2, (DI)(DX*4); \
	VPADDD    Y14, Y15, Y15; \
	POPCNTL   BX, BX

#define APPEND_BYTE \
	APPEND_INDEXES; \
	ADDQ BX, DX; \
	SHRL $8, AX

TEXT ·positionsAVX2(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ mask+8(FP), SI
	MOVQ n+16(FP), CX
	BROADCAST(VPBROADCASTB, want+24(FP), X13, Y13)
	INDEX_SETUP

loop:
	VPCMPEQB  (SI), Y13, Y0
	VPMOVMSKB Y0, AX
	APPEND_BYTE
	APPEND_BYTE
	APPEND_BYTE
	APPEND_BYTE
	ADDQ      $32, SI
	SUBQ      $32, CX
	JNZ       loop
	MOVQ      DX, ret+32(FP)
	VZEROUPPER
	RET

TEXT ·nonZeroAVX2(SB), NOSPLIT, $0-40
	MOVQ  indexes+0(FP), DI
	MOVQ  kept+8(FP), R9
	MOVQ  values+16(FP), SI
	MOVQ  n+24(FP), CX
	VPXOR Y13, Y13, Y13
	INDEX_SETUP

loop:
	VMOVDQU   (SI), Y0
	VPCMPEQD  Y0, Y13, Y3
	VMOVMSKPS Y3, AX
	NOTL      AX
	APPEND_INDEXES
	VPERMD    Y0, Y1, Y0
	VMOVDQU   Y0, (R9)(DX*4)
	ADDQ      BX, DX
	ADDQ      $32, SI
	SUBQ      $8, CX
	JNZ       loop
	MOVQ      DX, ret+32(FP)
	VZEROUPPER
	RET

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

#define ADD(A, B, OUT) VPADDQ A, B, OUT
#define SUBTRACT(A, B, OUT) VPSUBQ A, B, OUT

TEXT ·addAVX2(SB), NOSPLIT, $0-32
	ARITHMETIC(ADD)

TEXT ·subtractAVX2(SB), NOSPLIT, $0-32
	ARITHMETIC(SUBTRACT)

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

// Any positive count will do from here on.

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

// A text's last bytes are read together with what follows them, which is safe within their page.
TEXT ·equalTextsAVX2(SB), NOSPLIT, $0-56
	MOVQ out+0(FP), DI
	MOVQ left+8(FP), R8
	MOVQ leftHeap+16(FP), R9
	MOVQ right+24(FP), R10
	MOVQ rightHeap+32(FP), R11
	MOVQ n+40(FP), CX
	XORQ DX, DX

row:
	LEAQ       16(DX), AX
	CMPQ       AX, CX
	CMOVQGE    DX, AX
	MOVQ       (R10)(AX*8), AX
	SHRQ       $28, AX
	PREFETCHT0 (R11)(AX*1)
	PREFETCHT0 31(R11)(AX*1)

	// R12 and R13 are the texts, BX the length left to compare, and SI not 0 once they differ.
	MOVQ (R8)(DX*8), R12
	MOVQ (R10)(DX*8), R13
	MOVL R12, BX
	MOVL R13, SI
	XORL BX, SI
	ANDL $0xFFFFFFF, SI
	ANDL $0xFFFFFFF, BX
	JZ   store
	SHRQ $28, R12
	SHRQ $28, R13
	ADDQ R9, R12
	ADDQ R11, R13
	CMPL BX, $32
	JA   long

tail:
	// Texts of different lengths come here too. The right one may be empty, and is then not read.
	TESTL     SI, SI
	CMOVQNE   R12, R13
	LEAL      31(R12), AX
	XORL      R12, AX
	LEAL      31(R13), R15
	XORL      R13, R15
	ORL       R15, AX
	TESTL     $4096, AX
	JNZ       done
	VMOVDQU   (R12), Y0
	VPCMPEQB  (R13), Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	BZHIL     BX, AX, AX
	ORL       AX, SI

store:
	TESTL SI, SI
	SETEQ (DI)(DX*1)
	INCQ  DX
	CMPQ  DX, CX
	JB    row

done:
	MOVQ DX, ret+48(FP)
	VZEROUPPER
	RET

long:
	TESTL     SI, SI
	JNZ       store
	VMOVDQU   (R12), Y0
	VPCMPEQB  (R13), Y0, Y0
	VPMOVMSKB Y0, SI
	NOTL      SI
	ADDQ      $32, R12
	ADDQ      $32, R13
	SUBL      $32, BX
	CMPL      BX, $32
	JA        long
	JMP       tail
