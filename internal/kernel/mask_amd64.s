#include "textflag.h"
#include "macros_amd64.h"

// A loop here takes a count that is a positive multiple of 32. loops_amd64.go declares it.

// RANGE_ARGUMENTS leaves low in Y14 and span in Y15.
#define RANGE_ARGUMENTS(SPLAT) \
	MOVQ out+0(FP), DI; \
	MOVQ values+8(FP), SI; \
	MOVQ n+16(FP), CX; \
	LEAQ ·bitsAsBools(SB), R8; \
	BROADCAST(SPLAT, low+24(FP), X14, Y14); \
	BROADCAST(SPLAT, span+32(FP), X15, Y15)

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
