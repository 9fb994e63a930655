package fuzzy

// Soundex returns a letter and three digits for the sound of a name, or zeros if it has no letter.
func Soundex(text []byte) (code [4]byte) {
	const sounds = "01230120022455012623010202"
	length, previous := 0, byte(0)
	for _, c := range text {
		letter := c&^0x20 - 'A'
		if letter >= 26 {
			previous = c
			continue
		}
		switch sound := sounds[letter]; {
		case length == 0:
			code, length = [4]byte{'A' + letter, '0', '0', '0'}, 1
		case length == len(code):
			return code
		case sound != previous && sound != '0':
			code[length], length = sound, length+1
		}
		previous = sounds[letter]
	}
	return code
}
