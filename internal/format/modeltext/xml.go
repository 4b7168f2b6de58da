package modeltext

import (
	"html"
	"regexp"
	"strings"
)

const (
	cdataOpen  = "<![CDATA["
	cdataClose = "]]>"
)

// Element is a tag and what it holds. A model's XML is rarely well formed, so
// only tags that pair up count as markup, and everything else stays text.
type Element struct {
	Name string
	// Inner is the source between the tags. Without a closing tag it runs to the
	// end of the parent.
	Inner  string
	Closed bool
}

// Response finds the element that holds a model's answer: <response>, or else a
// lone wrapper of any name, or else the whole text.
func Response(text string) Element {
	text = WithoutReasoning(text)
	tags := scanTags(text)
	found := -1
	for i, t := range tags {
		if t.closing || !strings.EqualFold(t.name, "response") {
			continue
		}
		// Prose may mention the tag before the real one.
		found = i
		if t.balanced {
			break
		}
	}
	if found >= 0 {
		return element(text, tags, found)
	}
	whole := Element{Inner: text, Closed: true}
	if top := whole.Children(); len(top) == 1 && top[0].IsParent() {
		return top[0]
	}
	return whole
}

// Children returns the elements directly inside e, in order.
func (e Element) Children() []Element {
	var children []Element
	tags := scanTags(e.Inner)
	for i := 0; i < len(tags); i++ {
		if tags[i].closing {
			continue
		}
		children = append(children, element(e.Inner, tags, i))
		i = max(i, tags[i].partner)
	}
	return children
}

// IsParent reports whether e holds elements rather than text.
func (e Element) IsParent() bool {
	inner := strings.TrimSpace(e.Inner)
	first, ok := parseTag(inner, 0)
	return ok && !first.closing && strings.HasSuffix(inner, ">")
}

// Text returns what e holds, trimmed and with entities decoded. Nested markup stays as it is.
func (e Element) Text() string {
	return unescape(strings.TrimSpace(e.Inner))
}

// Only XML's entities: "&copy=1" in a URL must survive.
var entity = regexp.MustCompile(`&(?:lt|gt|amp|quot|apos|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});`)

// unescape resolves entities and unwraps CDATA sections.
func unescape(source string) string {
	var text strings.Builder
	for source != "" {
		plain, rest, _ := strings.Cut(source, cdataOpen)
		if strings.Contains(plain, "&") {
			plain = entity.ReplaceAllStringFunc(plain, html.UnescapeString)
		}
		var literal string
		literal, source, _ = strings.Cut(rest, cdataClose)
		text.WriteString(plain)
		text.WriteString(literal)
	}
	return text.String()
}

type tag struct {
	name       string
	start, end int
	closing    bool
	// partner is the index of the tag that closes this one, or -1.
	partner int
	// balanced is false for a tag that borrows the closing tag of a later namesake.
	balanced bool
}

func element(source string, tags []tag, i int) Element {
	open := tags[i]
	switch open.partner {
	case -1:
		return Element{Name: open.name, Inner: source[open.end:]}
	case i:
		return Element{Name: open.name, Closed: true}
	}
	return Element{Name: open.name, Inner: source[open.end:tags[open.partner].start], Closed: true}
}

// scanTags lists the tags of source and pairs them up by name, in linear time.
func scanTags(source string) []tag {
	var tags []tag
	open := map[string][]int{}
	lastClose := map[string]int{}
	for at := 0; ; {
		next := strings.IndexByte(source[at:], '<')
		if next < 0 {
			break
		}
		at += next
		if strings.HasPrefix(source[at:], cdataOpen) {
			length := strings.Index(source[at:], cdataClose)
			if length < 0 {
				break
			}
			at += length
			continue
		}
		t, ok := parseTag(source, at)
		if !ok {
			at++
			continue
		}
		at = t.end
		index, key := len(tags), strings.ToLower(t.name)
		switch stack := open[key]; {
		case t.closing && len(stack) > 0:
			opener := &tags[stack[len(stack)-1]]
			opener.partner, opener.balanced = index, true
			open[key], lastClose[key] = stack[:len(stack)-1], index
		case t.closing:
		case source[t.end-2] == '/':
			t.partner = index
		default:
			open[key] = append(stack, index)
		}
		tags = append(tags, t)
	}
	// In <text>the <text> tag</text> the closing tag belongs to the outer one.
	for key, stack := range open {
		for _, i := range stack {
			if lastClose[key] > i {
				tags[i].partner = lastClose[key]
			}
		}
	}
	return tags
}

func parseTag(source string, at int) (tag, bool) {
	t := tag{start: at, partner: -1}
	rest, ok := strings.CutPrefix(source[at:], "<")
	if !ok {
		return t, false
	}
	rest, t.closing = strings.CutPrefix(rest, "/")
	length := 0
	for length < len(rest) && isNameByte(rest[length], length == 0) {
		length++
	}
	t.name, rest = rest[:length], rest[length:]
	end := strings.IndexAny(rest, "<>")
	if length == 0 || end < 0 || rest[end] != '>' {
		return t, false
	}
	// "a <b and c> d" is prose: what follows a name must look like attributes.
	if after := strings.Trim(rest[:end], " \t\r\n/"); after != "" && (rest[0] > ' ' || !strings.Contains(after, "=")) {
		return t, false
	}
	t.end = len(source) - len(rest) + end + 1
	return t, true
}

func isNameByte(b byte, first bool) bool {
	if 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b >= 0x80 {
		return true
	}
	return !first && ('0' <= b && b <= '9' || b == '-' || b == '.')
}
