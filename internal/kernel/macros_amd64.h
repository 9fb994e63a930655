#define BROADCAST(OP, ARGUMENT, XR, YR) \
	MOVQ  ARGUMENT, AX; \
	VMOVQ AX, XR; \
	OP    XR, YR

// AVX2 compares 64-bit lanes only as signed, so both sides of an unsigned comparison get their top bit flipped.
#define TOP_BITS(R) \
	VPCMPEQQ R, R, R; \
	VPSLLQ   $63, R, R
