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
	var q queue
	for {
		raws, err := c.getUpdates(ctx, q.offset())
		if err != nil {
			return err
		}
		updates := make([]update, len(raws))
		for i, raw := range raws {
			if updates[i], err = c.decode(raw); err != nil {
				return err
			}
		}
		waiting, err := q.work(updates, func(parts []update) error { return c.handle(ctx, inbox, parts) })
		if err == nil && waiting { // Telegram would answer at once, with the same.
			err = connector.Sleep(ctx, albumPoll)
		}
		if err != nil {
			return err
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

// decode leaves only the id of an update that cannot be read. Asking again would get the same, and hold up all that follows.
func (c *client) decode(raw json.RawMessage) (u update, err error) {
	unreadable := json.Unmarshal(raw, &u)
	if unreadable == nil {
		return u, nil
	}
	c.rt.Logger().Warn("an update from Telegram cannot be read, and is passed over", "error", unreadable)
	var head struct {
		ID int64 `json:"update_id"`
	}
	err = json.Unmarshal(raw, &head)
	return update{ID: head.ID}, err
}

// handle takes one update, or those of an album.
func (c *client) handle(ctx context.Context, inbox *connector.Inbox, updates []update) error {
	switch first := updates[0]; {
	case first.Message != nil:
		var parts []*message
		for _, u := range updates {
			parts = append(parts, u.Message)
		}
		return c.receive(ctx, inbox, parts)
	case first.Press != nil:
		return c.press(ctx, inbox, first.Press)
	}
	return nil
}
