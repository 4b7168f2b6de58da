package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago/connector"
)

const pollSeconds = 50

// Listen does its own polling. The library's confirms an update when its handler
// starts, so a crash would lose it; here that waits until the message is on disk.
func (c *client) Listen(ctx context.Context, inbox *connector.Inbox) error {
	if c.self == nil {
		if err := c.identify(ctx, c.retrying); err != nil {
			return err
		}
	}
	// A bot with a webhook cannot poll. The updates that wait are kept.
	if _, err := c.retrying.DeleteWebhook(ctx, nil); err != nil && !errors.Is(err, bot.ErrorUnauthorized) {
		c.rt.Logger().Debug("the webhook was not deleted", "error", err)
	}
	for offset := int64(0); ; {
		updates, err := c.getUpdates(ctx, offset)
		if err != nil {
			return err
		}
		// The offset has done its work. After a quiet week, the next id may well be lower.
		offset = 0
		for _, raw := range updates {
			var head struct {
				ID int64 `json:"update_id"`
			}
			if err := json.Unmarshal(raw, &head); err != nil {
				return err
			}
			if err := c.handle(ctx, inbox, raw); err != nil {
				return err
			}
			offset = head.ID + 1
		}
	}
}

// getUpdates confirms the updates before offset.
func (c *client) getUpdates(ctx context.Context, offset int64) ([]json.RawMessage, error) {
	form := url.Values{"timeout": {strconv.Itoa(pollSeconds)}, "allowed_updates": {`["message","callback_query"]`}}
	if offset != 0 {
		form.Set("offset", strconv.FormatInt(offset, 10))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.root+"/bot"+c.retrying.Token()+"/getUpdates", strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		OK          bool              `json:"ok"`
		Description string            `json:"description"`
		Result      []json.RawMessage `json:"result"`
	}
	switch err := json.NewDecoder(response.Body).Decode(&answer); {
	case response.StatusCode == http.StatusUnauthorized:
		return nil, errBadToken
	case response.StatusCode == http.StatusConflict:
		return nil, fmt.Errorf("%s; each agent needs a bot of its own, and no other program may use its token", answer.Description)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", response.Status, err)
	case !answer.OK:
		return nil, fmt.Errorf("%s: %s", response.Status, answer.Description)
	}
	return answer.Result, nil
}

func (c *client) handle(ctx context.Context, inbox *connector.Inbox, raw json.RawMessage) error {
	var update models.Update
	switch err := json.Unmarshal(raw, &update); {
	case err != nil: // Asking again would get the same, and hold up all that follows.
		c.rt.Logger().Warn("an update from Telegram cannot be read, and is passed over", "error", err)
	case update.Message != nil:
		return c.receive(ctx, inbox, update.Message)
	case update.CallbackQuery != nil:
		c.press(ctx, inbox, update.CallbackQuery)
	}
	return ctx.Err()
}
