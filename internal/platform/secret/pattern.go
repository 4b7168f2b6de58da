package secret

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// pattern finds one secret, however each of its characters is escaped. Encoders
// differ in what they escape, so no list of whole forms would do.
type pattern struct {
	secret string
	// parts has the spellings of each piece of the secret, in order.
	parts [][]string
	// anchor is a part that no encoder changes.
	anchor string
	// labelled limits it to where the text says that a credential follows.
	labelled bool
}

// pieces splits a secret into runs that are never escaped, and single characters that may be.
var pieces = regexp.MustCompile(`(?s)([A-Za-z0-9._-]+)|.`)

func newPattern(secret string, labelled bool) pattern {
	p := pattern{secret: secret, labelled: labelled}
	for _, match := range pieces.FindAllStringSubmatch(secret, -1) {
		piece, plain := match[0], match[1]
		if plain == "" {
			p.parts = append(p.parts, spellings(piece))
			continue
		}
		p.parts = append(p.parts, []string{plain})
		if len(plain) > len(p.anchor) {
			p.anchor = plain
		}
	}
	// A search is many times faster if its first character is rare in prose.
	if rare := strings.IndexAny(p.anchor, "0123456789QXZ"); rare >= 0 && len(p.anchor)-rare >= minLength {
		p.anchor = p.anchor[rare:]
	}
	return p
}

var (
	shortEscapes = map[string]string{`"`: `\"`, `'`: `\'`, `\`: `\\`, "/": `\/`, "\n": `\n`, "\r": `\r`, "\t": `\t`, " ": "+"}
	escapeAgain  = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%25")
)

// spellings returns a character as it is, and as it may be in a URL, in JSON and in HTML, escaped once or twice.
func spellings(character string) []string {
	r, _ := utf8.DecodeRuneInString(character)
	all := []string{character, html.EscapeString(character), shortEscapes[character]}
	for _, hex := range []string{"x", "X"} {
		var inURL, inJSON strings.Builder
		for _, b := range []byte(character) {
			fmt.Fprintf(&inURL, "%%%02"+hex, b)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&inJSON, `\u%04`+hex, unit)
		}
		all = append(all, inURL.String(), inJSON.String())
	}
	for _, once := range all {
		all = append(all, escapeAgain.Replace(once))
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(spelling string) bool { return spelling == "" })
}

// label ends the text ahead of a credential: password=, "token": ", Bearer, or the user in a URL.
var label = regexp.MustCompile(`(?i)((pass\w*|pwd|key|token|secret)[\\"']*( ?[=:] ?| is )[\\"']*|bearer |://[^/\s:]*:)$`)

const maxLabel = 80

// matchAt returns where the secret that begins at start ends, or 0. Open says that the text ends before that is certain.
func (p pattern) matchAt(text string, start int) (end int, open bool) {
	// One spelling can be the start of another, so several places may be reached at once.
	reached, next := append(make([]int, 0, 4), start), make([]int, 0, 4)
	for _, part := range p.parts {
		for _, at := range reached {
			for _, spelling := range part {
				if !strings.HasPrefix(text[at:], spelling) {
					open = open || strings.HasPrefix(spelling, text[at:])
				} else if !slices.Contains(next, at+len(spelling)) {
					next = append(next, at+len(spelling))
				}
			}
		}
		if reached, next = next, reached[:0]; len(reached) == 0 {
			break
		}
	}
	if len(reached) > 0 {
		end = slices.Max(reached)
	}
	if (end > 0 || open) && p.labelled && !label.MatchString(text[max(start-maxLabel, 0):start]) {
		return 0, false
	}
	return end, open
}

// span is where a secret stands in a text.
type span struct{ start, end int }

// find appends the places of the secret in text.
func (p pattern) find(found []span, text string) []span {
	if len(text) < len(p.secret) || !strings.Contains(text, p.anchor) {
		return found
	}
	for _, opening := range p.parts[0] {
		for start := 0; ; start++ {
			skipped := strings.Index(text[start:], opening)
			if skipped < 0 {
				break
			}
			start += skipped
			if end, _ := p.matchAt(text, start); end > 0 {
				found = append(found, span{start, end})
			}
		}
	}
	return found
}

// maxGrowth is how much longer than a character its longest spelling is.
const maxGrowth = len(`\\u0000`)

// openFrom returns where the end of text may be the beginning of the secret, or else the length of text.
func (p pattern) openFrom(text string) int {
	for start := max(len(text)-maxGrowth*len(p.secret), 0); start < len(text); start++ {
		begins := func(opening string) bool { return opening[0] == text[start] }
		if slices.ContainsFunc(p.parts[0], begins) {
			if _, open := p.matchAt(text, start); open {
				return start
			}
		}
	}
	return len(text)
}
