package lint

import (
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// pick is a place where each task of an array takes one item from a list.
type pick struct {
	span text.Span
	// by is the command that counts the items, or "bash". list names them for a message.
	by, list, item string
	// places has the item's number in each task, and first is that of the list's first item.
	places []int
	first  int
	// length is 0 where it is unknown.
	length int
	// isListing says that the items are files, so that the first is no header.
	isListing bool
}

// picks returns those that every task reaches.
func (s *analysis) picks() []pick {
	return s.arrayPicks.get(func() (picks []pick) {
		const maxPicks = 20
		for _, p := range s.Trace.Picks {
			if !p.Conditional && len(picks) < maxPicks {
				picks = append(picks, pick{
					span: p.Span, by: "bash", list: p.Name, item: "item", places: p.Places, length: s.lengthOf(p.List), isListing: s.listsFiles(p.List),
				})
			}
		}
		for i, call := range s.Trace.Calls[:min(len(s.Trace.Calls), maxCallsChecked)] {
			if call.Conditional || len(picks) == maxPicks {
				continue
			}
			if p, found := s.linePick(i); found {
				picks = append(picks, p)
			}
		}
		if len(picks) == maxPicks {
			s.reachLimit("only the first %d lists that an array's tasks pick from were checked", maxPicks)
		}
		return picks
	})
}

func (s *analysis) listsFiles(list shell.List) bool {
	if len(list.Items) != 1 || list.Items[0].Known() {
		return false
	}
	written := s.writtenInFull(list.Items[0])
	if start := strings.TrimLeft(written, "$<(` "); start != written && !strings.HasPrefix(written, "${") && strings.ContainsAny(written, "(`") {
		return strings.HasPrefix(start, "ls ") || strings.HasPrefix(start, "find ")
	}
	return strings.Contains(written, "*") && !strings.Contains(written, "[")
}

// indexMark stands for the number that follows from the index, in the patterns below.
const indexMark = "\x01"

var (
	sedLine   = text.Pattern(`^(-n )?\x01 ?(p|q; ?d|!d|\{ ?p; ?q;? ?\})$`)
	headLines = text.Pattern(`^-(n|-lines=)?\x01$`)
	tailLines = text.Pattern(`^-(n|-lines=)\+\x01$`)
	oneLine   = text.Pattern(`^-(n|-lines=)?1$`)
	awkLine   = text.Pattern(`^ *(?:\{ *if *\( *)?(F?NR|\$1) *== *\(? *(\x01|\w+) *(?:([+-]) *(\d+))? *\)? *(\{.*|print.*)?$`)
)

// linePick recognises sed -n Np, awk NR==N, head | tail and tail | head.
func (s *analysis) linePick(at int) (pick, bool) {
	call := s.Trace.Calls[at]
	name := command(call)
	arg := slices.IndexFunc(call.Args, func(w shell.Word) bool { return strings.Contains(w.Text, shell.Index) })
	if arg < 1 || !slices.Contains([]string{"sed", "head", "tail", "awk", "gawk"}, name) {
		return pick{}, false
	}
	before, places, after := s.Trace.CutIndex(call.Args[arg].Text)
	call.Args = slices.Clone(call.Args)
	call.Args[arg].Text = before + indexMark + after
	options, operands := operandsOf(call)
	code, files := firstWord(operands), operands[min(1, len(operands)):]
	p := pick{span: call.Args[arg].Span, by: name, item: "line", places: places, first: 1}
	isKey := false
	switch {
	case places == nil:
		return p, false
	case name == "sed" && sedLine().MatchString(code):
	case name == "head" && headLines().MatchString(options) && s.isPipedTo(at, "tail"),
		name == "tail" && tailLines().MatchString(options) && s.isPipedTo(at, "head"):
		files = operands
	case strings.HasSuffix(name, "awk"):
		m := awkLine().FindStringSubmatch(code)
		if m == nil || m[2] != indexMark && !slices.Contains(strings.Fields(options), "-v"+m[2]+"="+indexMark) {
			return p, false
		}
		shift, _ := strconv.ParseInt(m[3]+m[4], 10, 32)
		p.places = shifted(places, int(shift))
		isKey = m[1] == "$1"
	default:
		return p, false
	}
	p.list = "its list"
	if len(files) == 1 && files[0].Base() != "" {
		p.list = files[0].Base()
	}
	lines := s.inputOfCall(at, files)
	p.length = len(lines)
	if isKey {
		p.first, p.length = keysOf(lines)
		p.item = "numbered row"
	}
	return p, true
}

// isPipedTo reports whether the next call is a head or a tail of one line.
func (s *analysis) isPipedTo(at int, name string) bool {
	if at+1 == len(s.Trace.Calls) {
		return false
	}
	next := s.Trace.Calls[at+1]
	options, _ := operandsOf(next)
	return command(next) == name && next.Pipeline != 0 && next.Pipeline == s.Trace.Calls[at].Pipeline && oneLine().MatchString(options)
}

func shifted(places []int, by int) []int {
	moved := make([]int, len(places))
	for i, place := range places {
		moved[i] = place + by
	}
	return moved
}

// keysOf reads a table whose first column numbers its rows one by one, after any header. Length is 0 for any other.
func keysOf(lines []string) (first, length int) {
	for i, line := range lines {
		key, _, _ := strings.Cut(strings.NewReplacer("\t", " ", ",", " ").Replace(line), " ")
		n, err := strconv.Atoi(key)
		switch {
		case err != nil && i == 0:
		case err != nil || length > 0 && n != first+length:
			return 0, 0
		case length == 0:
			first, length = n, 1
		default:
			length++
		}
	}
	return first, length
}
