package telegram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"
)

// textOf also puts into words what has no text of its own, and shows where links lead.
func textOf(m *message) string {
	switch {
	case m.RichMessage != nil:
		return m.RichMessage.String()
	case m.Dice != nil:
		return fmt.Sprintf("(a throw) %s %d", m.Dice.Emoji, m.Dice.Value)
	case m.Checklist != nil:
		lines := []string{"(a checklist) " + m.Checklist.Title}
		for _, task := range m.Checklist.Tasks {
			lines = append(lines, "- "+checkbox(task.CompletionDate != 0)+task.Text)
		}
		return strings.Join(lines, "\n")
	case m.Sticker != nil:
		return strings.TrimSpace("(a sticker) " + m.Sticker.Emoji)
	case m.Venue != nil:
		return fmt.Sprintf("(a place) %s, %s", m.Venue.Title, m.Venue.Address)
	case m.Location != nil:
		return locationText(m.Location)
	case m.Contact != nil:
		return fmt.Sprintf("(a contact) %s, %s", fullName(m.Contact.FirstName, m.Contact.LastName), m.Contact.PhoneNumber)
	case m.Poll != nil:
		lines := []string{"(a poll) " + m.Poll.Question}
		for _, option := range m.Poll.Options {
			lines = append(lines, "- "+option.Text)
		}
		return strings.Join(lines, "\n")
	}
	lines := []string{cmp.Or(m.Text, m.Caption)}
	for _, entity := range entitiesOf(m) {
		if entity.Type == models.MessageEntityTypeTextLink {
			lines = append(lines, fmt.Sprintf("(%q links to %s)", covered(m, entity), entity.URL))
		}
	}
	return strings.Join(lines, "\n")
}

func entitiesOf(m *message) []models.MessageEntity {
	return slices.Concat(m.Entities, m.CaptionEntities)
}

// covered returns the text of an entity, whose bounds count UTF-16 code units.
func covered(m *message, entity models.MessageEntity) string {
	units := utf16.Encode([]rune(cmp.Or(m.Text, m.Caption)))
	if entity.Offset < 0 || entity.Length < 0 || entity.Length > len(units)-entity.Offset {
		return ""
	}
	return string(utf16.Decode(units[entity.Offset:][:entity.Length]))
}

func locationText(at *models.Location) string {
	return fmt.Sprintf("(a location) %g, %g", at.Latitude, at.Longitude)
}

func checkbox(checked bool) string {
	if checked {
		return "[x] "
	}
	return "[ ] "
}

func (c *client) isMentioned(m *message) bool {
	names := func(text string) bool {
		_, username, _ := strings.Cut(text, "@")
		return strings.EqualFold(username, c.self.Username)
	}
	isSelf := func(user *models.User) bool { return user != nil && user.ID == c.self.ID }
	for node := range m.RichMessage.all() {
		if isSelf(node.User) || node.Type == "mention" && names("@"+node.Username) || node.Type == "bot_command" && names(node.BotCommand) {
			return true
		}
	}
	return slices.ContainsFunc(entitiesOf(m), func(entity models.MessageEntity) bool {
		switch entity.Type {
		case models.MessageEntityTypeTextMention:
			return isSelf(entity.User)
		case models.MessageEntityTypeMention, models.MessageEntityTypeBotCommand:
			return names(covered(m, entity))
		}
		return false
	})
}
