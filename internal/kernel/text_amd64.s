#include "textflag.h"

// A loop here takes any positive count. loops_amd64.go declares it.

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
