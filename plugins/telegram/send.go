package telegram

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

// target is where a post goes.
type target struct {
	chat chat
	// thread and direct are topics, or 0.
	thread, direct int
	replyTo        *models.ReplyParameters
}

func (c *client) targetOf(ctx context.Context, room elizago.Room) (target, error) {
	topic := func(key string) int {
		digits, _ := room.Metadata[key].(string)
		number, _ := strconv.Atoi(digits)
		return number
	}
	ch, err := c.chat(ctx, room.ChannelID)
	if err == nil && !c.allows(ch) {
		err = fmt.Errorf("the chat %s is not in %s", room.ChannelID, allowedSetting)
	}
	return target{chat: ch, thread: topic(threadKey), direct: topic(directKey)}, err
}

func (c *client) Post(ctx context.Context, room elizago.Room, post connector.Post) (string, error) {
	to, err := c.targetOf(ctx, room)
	if err != nil {
		return "", err
	}
	if number := to.chat.number(post.ReplyTo); number != 0 {
		to.replyTo = &models.ReplyParameters{MessageID: number, AllowSendingWithoutReply: true}
	}
	sent, err := c.post(ctx, to, post)
	if moved, ok := errors.AsType[*bot.MigrateError](err); ok { // The group has become a supergroup.
		to = target{chat: chat{to.chat.First, strconv.Itoa(moved.MigrateToChatID)}}
		if err = c.noteUpgrade(ctx, to.chat); err == nil {
			sent, err = c.post(ctx, to, post)
		}
	}
	if err != nil {
		return "", err
	}
	return to.chat.postID(sent.ID), nil
}

func (c *client) post(ctx context.Context, to target, post connector.Post) (*models.Message, error) {
	if post.File != nil {
		return c.postFile(ctx, to, post.File)
	}
	params := &bot.SendMessageParams{ChatID: to.chat.Current, MessageThreadID: to.thread, DirectMessagesTopicID: to.direct, ReplyParameters: to.replyTo}
	if len(post.Buttons) > 0 {
		var row []models.InlineKeyboardButton
		for _, button := range post.Buttons {
			row = append(row, models.InlineKeyboardButton{Text: button.Label, CallbackData: button.Data})
		}
		params.ReplyMarkup = models.InlineKeyboardMarkup{InlineKeyboard: [][]models.InlineKeyboardButton{row}}
	}
	params.Text, params.Entities = format(post.Text)
	sent, err := c.retrying.SendMessage(ctx, params)
	if errors.Is(err, bot.ErrorBadRequest) && (params.Text != post.Text || len(params.Entities) > 0) {
		c.rt.Logger().Debug("Telegram refused a formatted message, which goes as plain text", "error", err)
		params.Text, params.Entities = post.Text, nil
		return c.retrying.SendMessage(ctx, params)
	}
	return sent, err
}

// postFile sends what Telegram refuses to show or play as a document, or else as its link.
func (c *client) postFile(ctx context.Context, to target, f *connector.File) (sent *models.Message, err error) {
	input := func() models.InputFile {
		if f.URL != "" {
			return &models.InputFileString{Data: f.URL}
		}
		return &models.InputFileUpload{Filename: f.Name, Data: bytes.NewReader(f.Data)}
	}
	switch kind, _, _ := strings.Cut(f.MediaType, "/"); kind {
	case "image":
		sent, err = c.retrying.SendPhoto(ctx, &bot.SendPhotoParams{
			ChatID: to.chat.Current, MessageThreadID: to.thread, DirectMessagesTopicID: to.direct, ReplyParameters: to.replyTo, Photo: input(),
		})
	case "audio":
		sent, err = c.retrying.SendAudio(ctx, &bot.SendAudioParams{
			ChatID: to.chat.Current, MessageThreadID: to.thread, DirectMessagesTopicID: to.direct, ReplyParameters: to.replyTo, Audio: input(),
		})
	case "video":
		sent, err = c.retrying.SendVideo(ctx, &bot.SendVideoParams{
			ChatID: to.chat.Current, MessageThreadID: to.thread, DirectMessagesTopicID: to.direct, ReplyParameters: to.replyTo, Video: input(),
		})
	default:
		err = bot.ErrorBadRequest
	}
	switch {
	case !errors.Is(err, bot.ErrorBadRequest):
		return sent, err
	case f.URL != "":
		return c.post(ctx, to, connector.Post{Text: f.URL})
	}
	return c.retrying.SendDocument(ctx, &bot.SendDocumentParams{
		ChatID: to.chat.Current, MessageThreadID: to.thread, DirectMessagesTopicID: to.direct, ReplyParameters: to.replyTo, Document: input(),
	})
}

func (c *client) RemoveButtons(ctx context.Context, room elizago.Room, postID string) error {
	to, err := c.targetOf(ctx, room)
	number := to.chat.number(postID)
	if err != nil || number == 0 { // A group that has a successor can no longer be changed.
		return err
	}
	_, err = c.retrying.EditMessageReplyMarkup(ctx, &bot.EditMessageReplyMarkupParams{ChatID: to.chat.Current, MessageID: number})
	return err
}

func (c *client) ShowTyping(ctx context.Context, room elizago.Room) error {
	to, err := c.targetOf(ctx, room)
	if err != nil || to.direct != 0 { // The method takes no topic of direct messages.
		return err
	}
	_, err = c.once.SendChatAction(ctx, &bot.SendChatActionParams{ChatID: to.chat.Current, MessageThreadID: to.thread, Action: models.ChatActionTyping})
	return err
}
