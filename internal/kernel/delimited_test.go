package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestClassifyBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := make([]byte, 64*random.IntN(4))
		for i := range text {
			text[i] = "ab,-\"#\n\r\x01\x7f"[random.IntN(10)]
			if random.IntN(200) == 0 {
				text[i] = "\x00\x80\xac\xff"[random.IntN(4)]
			}
		}
		want, wantUnusual := make([]ByteClasses, len(text)/64), false
		for i, b := range text {
			classes := &want[i/64]
			if mask := map[byte]*uint64{',': &classes.Delimiters, '"': &classes.Quotes, '\n': &classes.LineFeeds, '\r': &classes.Returns}[b]; mask != nil {
				*mask |= 1 << (i % 64)
			}
			wantUnusual = wantUnusual || b == 0 || b >= 0x80
		}
		for _, classify := range []func([]ByteClasses, []byte, byte, byte) bool{ClassifyBytes, classifyBytes} {
			got := make([]ByteClasses, len(want))
			if unusual := classify(got, text, ',', '"'); unusual != wantUnusual || !slices.Equal(got, want) {
				t.Fatalf("%q: got %x, %v; want %x, %v", text, got, unusual, want, wantUnusual)
			}
		}
	}
}

func TestBitPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		words, density := make([]uint64, random.IntN(5)), random.IntN(9)
		var want []uint32
		for i := range 64 * len(words) {
			if random.IntN(8) < density {
				words[i/64] |= 1 << (i % 64)
				want = append(want, uint32(1000+i))
			}
		}
		out := make([]uint32, 64*len(words))
		if got := out[:BitPositions(out, words, 1000, 4+4*random.IntN(16))]; !slices.Equal(got, want) {
			t.Fatalf("%x: got %v, want %v", words, got, want)
		}
		clear(out)
		if got := out[:bitPositions(out, words, 1000)]; !slices.Equal(got, want) {
			t.Fatalf("%x in Go: got %v, want %v", words, got, want)
		}
	}
}
