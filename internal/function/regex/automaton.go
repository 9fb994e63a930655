package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton runs a program from a given position, one table lookup to a character. A state is a set of instructions
// and the kind of character before them, and is made when a text first leads to it.
//
// Whether a match ends at a position can depend on the next character, so that is recorded on the move over it.
type automaton struct {
	program *syntax.Prog

	// Characters that no instruction tells apart share a column. firsts holds the least of each but the last,
	// which is for the end of the text.
	firsts []rune
	ascii  [utf8.RuneSelf]uint8

	// moves has a row for each state, and a state is known by its row's offset. An entry is the next state,
	// doubled, plus one if a match ends before the character.
	moves  []int32
	states []string
	known  map[string]int32
	bytes  int
	starts [len(neighbours)]int32

	// visited holds the round in which each instruction was last reached.
	visited []uint64
	round   uint64
}

const (
	// dead is the state from which nothing matches.
	dead    = 0
	unknown = -1
	// maxBytes is the size at which an automaton forgets its states.
	maxBytes = 1 << 20
)

// neighbours holds one of each kind of character that constraints tell apart.
var neighbours = [...]rune{end, '\n', 'a', ' '}

func kindOf(r rune) byte {
	switch {
	case r == end:
		return 0
	case r == '\n':
		return 1
	case syntax.IsWordChar(r):
		return 2
	}
	return 3
}

func newAutomaton(language *syntax.Regexp) *automaton {
	program, _ := syntax.Compile(language.Simplify()) // it has no errors to give
	a := &automaton{program: program, visited: make([]uint64, len(program.Inst)), firsts: []rune{0, '\n', '\n' + 1}}
	for _, span := range word {
		a.firsts = append(a.firsts, span.low, span.high+1)
	}
	// The copies of a repeated class share their ranges.
	seen := map[*rune]bool{}
	for _, inst := range program.Inst {
		if len(inst.Rune) > 0 && !seen[&inst.Rune[0]] {
			seen[&inst.Rune[0]] = true
			for span := range slices.Chunk(inst.Rune, 2) {
				a.firsts = append(a.firsts, span[0], span[len(span)-1]+1)
			}
		}
	}
	slices.Sort(a.firsts)
	a.firsts = slices.Clone(slices.Compact(a.firsts))
	for r := range a.ascii {
		a.ascii[r] = uint8(a.column(rune(r)))
	}
	a.forget()
	return a
}

// newSearch returns the automaton that accepts at the end of a match that starts at any later position.
func newSearch(language *syntax.Regexp) *automaton {
	skip := &syntax.Regexp{Op: syntax.OpStar, Sub: []*syntax.Regexp{{Op: syntax.OpAnyChar}}}
	return newAutomaton(&syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{skip, language}})
}

func (a *automaton) column(r rune) int {
	following, _ := slices.BinarySearch(a.firsts, r+1)
	return following - 1
}

func (a *automaton) forget() {
	a.moves, a.states, a.known, a.bytes = make([]int32, len(a.firsts)+1), []string{""}, map[string]int32{}, 0
	clear(a.starts[:])
}

// state returns the state of instructions that follow a kind of character.
func (a *automaton) state(before byte, instructions []uint32) int32 {
	if len(instructions) == 0 {
		return dead
	}
	key := []byte{before}
	for _, pc := range instructions {
		key = binary.LittleEndian.AppendUint32(key, pc)
	}
	state, found := a.known[string(key)]
	if !found {
		state = int32(len(a.moves))
		a.states, a.moves = append(a.states, string(key)), append(a.moves, slices.Repeat([]int32{unknown}, len(a.firsts)+1)...)
		a.known[a.states[len(a.states)-1]] = state
		a.bytes += len(key) + 4*len(a.firsts)
	}
	return state
}

// learn works out an entry of moves. It may forget every state but the one that it leads to.
func (a *automaton) learn(state int32, column int) int32 {
	key := []byte(a.states[int(state)/(len(a.firsts)+1)])
	var pending, following []uint32
	for pc := range slices.Chunk(key[1:], 4) {
		pending = append(pending, binary.LittleEndian.Uint32(pc))
	}
	before, after, accepts := neighbours[key[0]], rune(end), int32(0)
	if column < len(a.firsts) {
		after = a.firsts[column]
	}
	for a.round++; len(pending) > 0; {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.visited[pc] == a.round {
			continue
		}
		a.visited[pc] = a.round
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			accepts = 1
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(after) {
				following = append(following, inst.Out)
			}
		default:
			if passes(inst, before, after) {
				pending = append(pending, inst.Out)
			}
		}
	}
	slices.Sort(following)
	full := a.bytes > maxBytes
	if full {
		a.forget()
	}
	move := a.state(kindOf(after), slices.Compact(following))<<1 | accepts
	if !full {
		a.moves[int(state)+column] = move
	}
	return move
}

// passes reports whether an instruction that takes no character can be passed between two.
func passes(inst *syntax.Inst, before, after rune) bool {
	switch inst.Op {
	case syntax.InstEmptyWidth:
		return syntax.EmptyOp(inst.Arg)&^syntax.EmptyOpContext(before, after) == 0
	case syntax.InstCapture:
		starts := inst.Arg/2 == wordStart
		return syntax.IsWordChar(after) == starts && syntax.IsWordChar(before) != starts
	}
	return inst.Op == syntax.InstNop
}

// scan visits, in order, the ends of the matches that start at within.from and stay within, until told to stop.
// It returns how far it read.
func (a *automaton) scan(text []byte, within span, visit func(end int) (more bool)) (at int) {
	before := kindOf(end)
	if within.from > 0 {
		before = kindOf(rune(text[within.from-1]))
	}
	if a.starts[before] == dead {
		a.starts[before] = a.state(before, []uint32{uint32(a.program.Start)})
	}
	at = within.from
	for state := a.starts[before]; at <= within.to && state != dead; {
		column, size := len(a.firsts), 1
		if at < len(text) && text[at] < utf8.RuneSelf {
			column = int(a.ascii[text[at]])
		} else if at < len(text) {
			var r rune
			r, size = utf8.DecodeRune(text[at:])
			column = a.column(r)
		}
		move := a.moves[int(state)+column]
		if move == unknown {
			move = a.learn(state, column)
		}
		if move&1 != 0 && !visit(at) {
			break
		}
		at, state = at+size, move>>1
	}
	return at
}

// end returns the end of the preferred match that starts at a position, or -1; and how far it read.
func (a *automaton) end(text []byte, from int, prefers preference) (last, reached int) {
	last = -1
	reached = a.scan(text, span{from, len(text)}, func(end int) bool { last = end; return prefers != shortest })
	return last, reached
}

// spans reports whether a match covers exactly a part of the text.
func (a *automaton) spans(text []byte, part span) (exact bool) {
	a.scan(text, part, func(end int) bool { exact = end == part.to; return true })
	return exact
}
