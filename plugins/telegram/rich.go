package telegram

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/go-telegram/bot/models"
)

// rich is a rich message, or any block or text in one. Their many types share a few
// fields. Reading those, and not the library's unions, also gets the words of types to come.
type rich struct {
	// plain is for a JSON string, and run for an array.
	plain string
	run   []*rich

	Type                                   string
	Text, Summary, Caption, Credit, Button *rich
	Blocks, Items, Buttons                 []*rich
	Cells                                  [][]*rich

	Label, Language, Expression, URL, Username string
	BotCommand                                 string `json:"bot_command"`
	AlternativeText                            string `json:"alternative_text"`
	HasCheckbox                                bool   `json:"has_checkbox"`
	IsChecked                                  bool   `json:"is_checked"`
	User                                       *models.User
	Location                                   *models.Location

	Photo            []models.PhotoSize
	Audio            *models.Audio
	Video, Animation *models.Video
	Document         *models.Document
	VoiceNote        *models.Voice `json:"voice_note"`
}

func (r *rich) UnmarshalJSON(doc []byte) error {
	type fields rich
	switch doc[0] {
	case '"':
		return json.Unmarshal(doc, &r.plain)
	case '[':
		return json.Unmarshal(doc, &r.run)
	}
	return json.Unmarshal(doc, (*fields)(r))
}

// all yields r and everything in it.
func (r *rich) all() iter.Seq[*rich] {
	return func(yield func(*rich) bool) { r.walk(yield) }
}

func (r *rich) walk(yield func(*rich) bool) (goOn bool) {
	if r == nil {
		return true
	}
	parts := slices.Concat(r.run, []*rich{r.Text, r.Summary, r.Caption, r.Credit, r.Button}, r.Blocks, r.Items, r.Buttons, slices.Concat(r.Cells...))
	return yield(r) && !slices.ContainsFunc(parts, func(part *rich) bool { return !part.walk(yield) })
}

// String keeps the structure, as Markdown, and drops the styles that change no meaning.
func (r *rich) String() string {
	if r == nil {
		return ""
	}
	lines := []string{r.plain + joined(r.run, "") + r.Text.String() + r.Button.String() + r.Expression + r.AlternativeText, r.Summary.String()}
	for _, row := range r.Cells {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(cell.String(), "\n", " ")
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	if r.Location != nil {
		lines = append(lines, locationText(r.Location))
	}
	lines = append(lines, joined(r.Blocks, "\n\n"), joined(r.Items, "\n"), joined(r.Buttons, "\n"), r.Caption.String(), r.Credit.String())
	return r.decorate(joinSome(lines, "\n"))
}

func (r *rich) decorate(text string) string {
	switch {
	case r.Label != "" || r.HasCheckbox: // An item of a list
		if r.HasCheckbox {
			text = checkbox(r.IsChecked) + text
		}
		return cmp.Or(r.Label, "-") + " " + strings.ReplaceAll(text, "\n", "\n  ")
	case r.URL != "" && r.URL != text:
		return "[" + text + "](" + r.URL + ")"
	}
	switch r.Type {
	case "heading":
		return "# " + text
	case "pre":
		return "```" + r.Language + "\n" + text + "\n```"
	case "blockquote", "expandable_blockquote", "pullquote":
		return "> " + strings.ReplaceAll(text, "\n", "\n> ")
	case "strikethrough":
		return "~~" + text + "~~"
	case "superscript":
		return "^" + text
	}
	return text
}

func joined(parts []*rich, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.String()
	}
	return joinSome(texts, separator)
}

// joinSome leaves out the empty texts.
func joinSome(texts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
