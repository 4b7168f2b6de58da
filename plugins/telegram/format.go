package telegram

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-telegram/bot/models"
)

// emphases has the longer of two marks that begin alike first.
var emphases = []struct {
	mark  string
	kinds []models.MessageEntityType
}{
	{"***", []models.MessageEntityType{models.MessageEntityTypeBold, models.MessageEntityTypeItalic}},
	{"**", []models.MessageEntityType{models.MessageEntityTypeBold}},
	{"*", []models.MessageEntityType{models.MessageEntityTypeItalic}},
	{"_", []models.MessageEntityType{models.MessageEntityTypeItalic}},
	{"~~", []models.MessageEntityType{models.MessageEntityTypeStrikethrough}},
}

// formatter builds a text, and the entities that style it. Unlike a parse mode they need no escaping.
type formatter struct {
	text     strings.Builder
	width    int
	entities []models.MessageEntity
}

// format reads the Markdown that models write. What it does not know stays as it is.
func format(markdown string) (string, []models.MessageEntity) {
	var f formatter
	lines := strings.Split(markdown, "\n")
	for i := 0; i < len(lines); i++ {
		if i > 0 {
			f.write("\n")
		}
		fence, language := fenceOf(lines[i])
		if fence == "" {
			f.line(lines[i])
			continue
		}
		first := i + 1
		for i++; i < len(lines); i++ {
			if closing, rest := fenceOf(lines[i]); len(closing) >= len(fence) && rest == "" {
				break
			}
		}
		start := f.width
		f.write(strings.Join(lines[first:i], "\n"))
		f.style(start, models.MessageEntity{Type: models.MessageEntityTypePre, Language: language})
	}
	return f.text.String(), f.entities
}

// fenceOf splits a line that opens or closes a code block into its backticks and its language.
func fenceOf(line string) (fence, language string) {
	line = strings.TrimSpace(line)
	language = strings.TrimLeft(line, "`")
	if len(line)-len(language) < 3 || len(line) > 40 || strings.Contains(language, "`") {
		return "", ""
	}
	return line[:len(line)-len(language)], strings.TrimSpace(language)
}

func width(text string) int { return len(utf16.Encode([]rune(text))) }

func isWebLink(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

func (f *formatter) write(text string) {
	f.text.WriteString(text)
	f.width += width(text)
}

// style applies an entity to what has been written since start.
func (f *formatter) style(start int, entity models.MessageEntity) {
	entity.Offset, entity.Length = start, f.width-start
	if entity.Length > 0 {
		f.entities = append(f.entities, entity)
	}
}

func (f *formatter) line(line string) {
	start, item := f.width, strings.TrimLeft(line, " ")
	switch title := strings.TrimLeft(line, "#"); {
	case title != line && strings.HasPrefix(title, " "):
		f.inline(title[1:])
		f.style(start, models.MessageEntity{Type: models.MessageEntityTypeBold})
	case strings.HasPrefix(item, "* "), strings.HasPrefix(item, "- "):
		f.write(line[:len(line)-len(item)] + "• ")
		f.inline(item[2:])
	default:
		f.inline(line)
	}
}

func (f *formatter) inline(text string) {
	for at := 0; at < len(text); {
		rest := text[at:]
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		var used int
		switch {
		case rest[0] == '`':
			used = f.code(rest)
		case rest[0] == '[':
			used = f.link(rest)
		case len(rest) > 1 && rest[0] == '\\' && strings.ContainsRune("*_`~[]#", rune(rest[1])):
			f.write(rest[1:2])
			used = 2
		case isWebLink(rest): // Its underscores are no marks.
			address, _, _ := strings.Cut(rest, " ")
			f.write(address)
			used = len(address)
		case !inWord(before) && before != rune(rest[0]):
			used = f.emphasis(rest)
		}
		if used == 0 {
			_, used = utf8.DecodeRuneInString(rest)
			f.write(rest[:used])
		}
		at += used
	}
}

// inWord leaves out scripts without case, which mostly have no spaces to put around a mark.
func inWord(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsDigit(r) }

// code, link and emphasis return how many bytes they have read, or 0 if text does not begin with one.

func (f *formatter) code(text string) int {
	ticks := text[:len(text)-len(strings.TrimLeft(text, "`"))]
	code, _, closed := strings.Cut(text[len(ticks):], ticks)
	if !closed {
		f.write(ticks)
		return len(ticks)
	}
	start := f.width
	f.write(code)
	f.style(start, models.MessageEntity{Type: models.MessageEntityTypeCode})
	return len(code) + 2*len(ticks)
}

// link takes only web addresses. One to tg://user would notify that person.
func (f *formatter) link(text string) int {
	label, rest, _ := strings.Cut(text[1:], "](")
	if label == "" || strings.ContainsAny(label, "[]") || !isWebLink(rest) {
		return 0
	}
	depth := 0
	for i, r := range rest {
		switch {
		case r == ' ':
			return 0
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case r == ')':
			start := f.width
			f.inline(label)
			f.style(start, models.MessageEntity{Type: models.MessageEntityTypeTextLink, URL: rest[:i]})
			return len(text) - len(rest) + i + 1
		}
	}
	return 0
}

func (f *formatter) emphasis(text string) int {
	for _, e := range emphases {
		rest, opens := strings.CutPrefix(text, e.mark)
		if !opens || rest == "" || rest[0] == ' ' || rest[0] == e.mark[0] {
			continue
		}
		if end := closingMark(rest, e.mark); end > 0 {
			start := f.width
			f.inline(rest[:end])
			for _, kind := range e.kinds {
				f.style(start, models.MessageEntity{Type: kind})
			}
			return end + 2*len(e.mark)
		}
	}
	return 0
}

// closingMark finds a mark that ends a word, outside code. Three stars end both bold and italic.
func closingMark(text, mark string) int {
	inCode := false
	for at := 0; at < len(text); at++ {
		if text[at] == '`' {
			inCode = !inCode
		}
		if inCode || text[at] != mark[0] {
			continue
		}
		run := len(text[at:]) - len(strings.TrimLeft(text[at:], mark[:1]))
		after, _ := utf8.DecodeRuneInString(text[at+run:])
		if (run == len(mark) || run == 3 && mark[0] == '*') && text[at-1] != ' ' && !inWord(after) {
			return at + run - len(mark)
		}
		at += run - 1
	}
	return 0
}
