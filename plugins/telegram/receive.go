package telegram

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

// Keys of a room's metadata. threadKey has its topic, as in ElizaOS, and
// directKey its topic among a channel's direct messages.
const threadKey, directKey = "threadId", "directMessagesTopicId"

// message is the library's, but for its rich text.
type message struct {
	models.Message
	RichMessage    *rich    `json:"rich_message"`
	ReplyToMessage *message `json:"reply_to_message"`
}

// plain returns the library's form, with the message that it replies to.
func (m *message) plain() *models.Message {
	plain := m.Message
	if m.ReplyToMessage != nil {
		plain.ReplyToMessage = &m.ReplyToMessage.Message
	}
	return &plain
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

// receive takes one message, or the parts of an album.
func (c *client) receive(ctx context.Context, inbox *connector.Inbox, parts []*message) error {
	m := parts[0]
	if upgrade, reported := upgradeIn(m); reported {
		return c.noteUpgrade(ctx, upgrade)
	}
	ch, err := c.chat(ctx, decimal(m.Chat.ID))
	if err != nil {
		return err
	} else if !c.allows(ch) {
		c.rt.Logger().Info("a Telegram chat is not in "+allowedSetting+", and is ignored", "chat", m.Chat.ID)
		return nil
	}
	ch.Current = decimal(m.Chat.ID) // It may have been written before the upgrade.
	incoming := connector.Message{ID: ch.postID(m.ID), Key: c.keyOf(m), Place: placeOf(ch, m.plain()), Author: authorOf(m), SentAt: time.Unix(int64(m.Date), 0)}
	if m.Chat.IsDirectMessages {
		if m.DirectMessagesTopic == nil {
			return nil // There is nowhere to answer.
		}
		// The channel's admins write there too, to the person.
		incoming.StoreOnly = m.DirectMessagesTopic.User != nil && incoming.Author.ID != decimal(m.DirectMessagesTopic.User.ID)
	}
	var texts []string
	var files []file
	for _, part := range parts {
		texts, files = append(texts, textOf(part)), append(files, filesOf(part)...)
	}
	text := joinSome(texts, "\n")
	if incoming.Author.ID == "" || text == "" && len(files) == 0 {
		return nil // It only says that someone joined, or the like.
	}
	if writer, forwarded := writerOf(m); forwarded {
		incoming.Forwards = []connector.Forward{{Author: writer, Text: text}}
	} else {
		incoming.Text, incoming.Mentions = text, slices.ContainsFunc(parts, c.isMentioned)
	}
	if incoming.Quote = c.quoteIn(ch, m); incoming.Quote != nil && len(files) == 0 && incoming.Mentions { // "What is this?", under someone's photo
		files = filesOf(m.ReplyToMessage)
	}
	incoming.Attachments = c.attach(ctx, files)
	if err := ctx.Err(); err != nil {
		return err
	}
	return inbox.Receive(ctx, incoming)
}

func (c *client) quoteIn(ch chat, m *message) *connector.Quote {
	// In a topic, what replies to nothing else replies to the topic's creation.
	quoted := m.ReplyToMessage
	if quoted == nil || quoted.ForumTopicCreated != nil {
		return nil
	}
	writer, _ := writerOf(quoted)
	quote := &connector.Quote{
		ID: ch.postID(quoted.ID), Key: c.keyOf(quoted), Author: writer, Text: textOf(quoted), Own: authorOf(quoted).ID == decimal(c.self.ID),
	}
	if m.Quote != nil {
		quote.Text = m.Quote.Text
	}
	return quote
}

func (c *client) press(ctx context.Context, inbox *connector.Inbox, query *models.CallbackQuery) error {
	m := query.Message.Message
	if old := query.Message.InaccessibleMessage; old != nil {
		m = &models.Message{Chat: old.Chat}
	}
	if m == nil {
		return nil
	}
	ch, err := c.chat(ctx, decimal(m.Chat.ID))
	if err != nil || !c.allows(ch) {
		return err
	}
	refusal := inbox.Press(ctx, placeOf(ch, m), personOf(&query.From), query.Data)
	_, err = c.once.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: query.ID, Text: refusal, ShowAlert: refusal != ""})
	if err != nil { // A press that has waited for a restart is too old for an answer.
		c.rt.Logger().Debug("a press of a button was not answered", "error", err)
	}
	return ctx.Err()
}

// keyOf includes the bot, since each one numbers the messages of a private chat afresh.
func (c *client) keyOf(m *message) string {
	return fmt.Sprintf("telegram:%d:%d:%d", c.self.ID, m.Chat.ID, m.ID)
}

func placeOf(ch chat, m *models.Message) connector.Place {
	name := nameOf(m.Chat)
	place := connector.Place{RoomKey: ch.First, WorldID: ch.First, WorldName: name, Room: elizago.Room{Name: name, Type: elizago.RoomGroup, ChannelID: ch.Current}}
	if direct := m.DirectMessagesTopic; direct != nil {
		topic := strconv.Itoa(direct.TopicID)
		place.RoomKey += "-" + topic
		place.WorldID, place.Room.Type, place.Room.Metadata = place.RoomKey, elizago.RoomDM, map[string]any{directKey: topic}
		place.Reader = &connector.Person{ID: ch.First, Name: name} // The channel's admins
		return place
	}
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

// writerOf names whoever wrote a message in the first place.
func writerOf(m *message) (name string, forwarded bool) {
	switch origin := m.ForwardOrigin; {
	case origin == nil, m.IsAutomaticForward: // A channel passes its own posts on to its group.
		return authorOf(m).Name, false
	case origin.MessageOriginUser != nil:
		name = personOf(&origin.MessageOriginUser.SenderUser).Name
	case origin.MessageOriginHiddenUser != nil:
		name = origin.MessageOriginHiddenUser.SenderUserName
	case origin.MessageOriginChat != nil:
		name = nameOf(origin.MessageOriginChat.SenderChat)
	case origin.MessageOriginChannel != nil:
		name = nameOf(origin.MessageOriginChannel.Chat)
	}
	return name, true
}

func authorOf(m *message) connector.Person {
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

func nameOf(ch models.Chat) string { return cmp.Or(ch.Title, fullName(ch.FirstName, ch.LastName)) }

func fullName(first, last string) string { return strings.TrimSpace(first + " " + last) }
