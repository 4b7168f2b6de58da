package telegram

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

// threadKey is where a room's metadata has its topic, as in ElizaOS.
const threadKey = "threadId"

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

func (c *client) receive(ctx context.Context, inbox *connector.Inbox, m *models.Message) error {
	if !c.allows(decimal(m.Chat.ID)) {
		c.rt.Logger().Info("a Telegram chat is not in "+allowedSetting+", and is ignored", "chat", m.Chat.ID)
		return nil
	}
	message := connector.Message{
		ID: strconv.Itoa(m.ID), Key: c.keyOf(m), Place: placeOf(m), Author: authorOf(m), Text: textOf(m), Mentions: c.isMentioned(m),
		SentAt: time.Unix(int64(m.Date), 0),
	}
	file := fileOf(m)
	if message.Author.ID == "" || message.Text == "" && file == nil {
		return nil // It only says that someone joined, or the like.
	}
	// In a topic, what replies to nothing else replies to the topic's creation.
	if quoted := m.ReplyToMessage; quoted != nil && quoted.ForumTopicCreated == nil {
		author := authorOf(quoted)
		message.Quote = &connector.Quote{
			ID: strconv.Itoa(quoted.ID), Key: c.keyOf(quoted), Author: author.Name, Text: textOf(quoted), Own: author.ID == decimal(c.self.ID),
		}
		if m.Quote != nil {
			message.Quote.Text = m.Quote.Text
		}
		if file == nil && message.Mentions { // "What is this?", under someone's photo
			file = fileOf(quoted)
		}
	}
	if file != nil {
		message.Attachments = []elizago.Attachment{c.attach(ctx, *file)}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return inbox.Receive(ctx, message)
}

func (c *client) press(ctx context.Context, inbox *connector.Inbox, query *models.CallbackQuery) {
	m := query.Message.Message
	if old := query.Message.InaccessibleMessage; old != nil {
		m = &models.Message{Chat: old.Chat}
	}
	if m == nil || !c.allows(decimal(m.Chat.ID)) {
		return
	}
	refusal := inbox.Press(ctx, placeOf(m), personOf(&query.From), query.Data)
	_, err := c.once.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: query.ID, Text: refusal, ShowAlert: refusal != ""})
	if err != nil { // A press that has waited for a restart is too old for an answer.
		c.rt.Logger().Debug("a press of a button was not answered", "error", err)
	}
}

// keyOf includes the bot, since each one numbers the messages of a private chat afresh.
func (c *client) keyOf(m *models.Message) string {
	return fmt.Sprintf("telegram:%d:%d:%d", c.self.ID, m.Chat.ID, m.ID)
}

func placeOf(m *models.Message) connector.Place {
	chat := decimal(m.Chat.ID)
	name := cmp.Or(m.Chat.Title, fullName(m.Chat.FirstName, m.Chat.LastName))
	place := connector.Place{RoomKey: chat, WorldID: chat, WorldName: name, Room: elizago.Room{Name: name, Type: elizago.RoomGroup, ChannelID: chat}}
	if m.IsTopicMessage {
		thread := strconv.Itoa(m.MessageThreadID)
		place.RoomKey += "-" + thread
		place.Room.Type, place.Room.Metadata = elizago.RoomThread, map[string]any{threadKey: thread}
		place.Room.Name = "" // The room keeps its name until a message gives it again.
		if first := m.ReplyToMessage; first != nil && first.ForumTopicCreated != nil {
			place.Room.Name = first.ForumTopicCreated.Name
		}
	}
	if m.Chat.Type == models.ChatTypePrivate {
		place.Room.Type = elizago.RoomDM
	}
	return place
}

func authorOf(m *models.Message) connector.Person {
	switch {
	case m.SenderChat != nil: // A channel or an anonymous admin. From is a stand-in that all of them share.
		return connector.Person{ID: decimal(m.SenderChat.ID), Name: m.SenderChat.Title, Username: m.SenderChat.Username}
	case m.From != nil:
		return personOf(m.From)
	}
	return connector.Person{}
}

func personOf(user *models.User) connector.Person {
	return connector.Person{ID: decimal(user.ID), Name: fullName(user.FirstName, user.LastName), Username: user.Username, IsBot: user.IsBot}
}

func fullName(first, last string) string { return strings.TrimSpace(first + " " + last) }

// textOf also puts into words what has no text of its own, and shows where links lead.
func textOf(m *models.Message) string {
	switch {
	case m.Sticker != nil:
		return strings.TrimSpace("(a sticker) " + m.Sticker.Emoji)
	case m.Venue != nil:
		return fmt.Sprintf("(a place) %s, %s", m.Venue.Title, m.Venue.Address)
	case m.Location != nil:
		return fmt.Sprintf("(a location) %g, %g", m.Location.Latitude, m.Location.Longitude)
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

func entitiesOf(m *models.Message) []models.MessageEntity {
	return slices.Concat(m.Entities, m.CaptionEntities)
}

// covered returns the text of an entity, whose bounds count UTF-16 code units.
func covered(m *models.Message, entity models.MessageEntity) string {
	units := utf16.Encode([]rune(cmp.Or(m.Text, m.Caption)))
	if entity.Offset < 0 || entity.Length < 0 || entity.Length > len(units)-entity.Offset {
		return ""
	}
	return string(utf16.Decode(units[entity.Offset:][:entity.Length]))
}

func (c *client) isMentioned(m *models.Message) bool {
	return slices.ContainsFunc(entitiesOf(m), func(entity models.MessageEntity) bool {
		switch entity.Type {
		case models.MessageEntityTypeTextMention:
			return entity.User != nil && entity.User.ID == c.self.ID
		case models.MessageEntityTypeMention, models.MessageEntityTypeBotCommand:
			_, username, _ := strings.Cut(covered(m, entity), "@")
			return strings.EqualFold(username, c.self.Username)
		}
		return false
	})
}

const (
	// maxDownload is the Bot API's own limit.
	maxDownload     = 20 << 20
	downloadTimeout = time.Minute
)

// file is something that Telegram keeps.
type file struct {
	id, name, mediaType string
	size                int64
}

func fileOf(m *models.Message) *file {
	switch {
	case len(m.Photo) > 0:
		largest := slices.MaxFunc(m.Photo, func(a, b models.PhotoSize) int { return cmp.Compare(a.Width, b.Width) })
		return &file{largest.FileID, "Photo", "image/jpeg", int64(largest.FileSize)}
	case m.Voice != nil:
		return &file{m.Voice.FileID, "Voice message", cmp.Or(m.Voice.MimeType, "audio/ogg"), m.Voice.FileSize}
	case m.Audio != nil:
		return &file{m.Audio.FileID, cmp.Or(m.Audio.FileName, m.Audio.Title, "Audio"), cmp.Or(m.Audio.MimeType, "audio/mpeg"), m.Audio.FileSize}
	case m.Video != nil:
		return &file{m.Video.FileID, cmp.Or(m.Video.FileName, "Video"), cmp.Or(m.Video.MimeType, "video/mp4"), m.Video.FileSize}
	case m.VideoNote != nil:
		return &file{m.VideoNote.FileID, "Video message", "video/mp4", int64(m.VideoNote.FileSize)}
	case m.Document != nil:
		return &file{m.Document.FileID, cmp.Or(m.Document.FileName, "File"), cmp.Or(m.Document.MimeType, "application/octet-stream"), m.Document.FileSize}
	}
	return nil
}

// attach carries the bytes along, because a link to them would contain the bot's token.
func (c *client) attach(ctx context.Context, f file) elizago.Attachment {
	attachment := elizago.Attachment{ID: f.id, Title: f.name, ContentType: f.mediaType, Source: "telegram"}
	if strings.HasPrefix(f.mediaType, "video/") { // No model reads one.
		return attachment
	}
	if f.size > maxDownload {
		attachment.Unread = "it is larger than the 20 MB that a bot may download"
		return attachment
	}
	data, err := c.download(ctx, f.id)
	if err != nil {
		c.rt.Logger().Warn("a file could not be downloaded from Telegram", "file", f.name, "error", err)
		attachment.Unread = "it could not be downloaded; send it again"
		return attachment
	}
	attachment.URL = "data:" + f.mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
	return attachment
}

func (c *client) download(ctx context.Context, id string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	found, err := c.retrying.GetFile(ctx, &bot.GetFileParams{FileID: id})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.retrying.FileDownloadLink(found), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}
