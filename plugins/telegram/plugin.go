// Package telegram lets an agent talk as a Telegram bot. It takes the settings of
// ElizaOS's plugin-telegram; docs/connectors.md lists them.
package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/connector"
)

const (
	tokenSetting   = "TELEGRAM_BOT_TOKEN" //nolint:gosec // It is a name.
	rootSetting    = "TELEGRAM_API_ROOT"
	allowedSetting = "TELEGRAM_ALLOWED_CHATS"
)

var errBadToken = errors.New("the Bot API does not know the token in " + tokenSetting + "; get it from @BotFather")

// Plugin returns the plugin. It does nothing for an agent without a token.
func Plugin() elizago.Plugin {
	return connector.Spec{
		Name:   "Telegram",
		Token:  elizago.Parameter{Name: tokenSetting, Description: "The bot's token, from @BotFather"},
		Owners: elizago.Parameter{Name: "TELEGRAM_OWNER_IDS", Description: "The users who are owners in every chat, and so decide approvals"},
		Parameters: []elizago.Parameter{
			{Name: allowedSetting, Description: "The only chats in which the bot talks"},
			{Name: rootSetting, Description: "The address of a Bot API server of your own"},
		},
		MaxText:        4096,
		TypingInterval: 4 * time.Second,
		Open:           open,
		BadToken:       errBadToken,
	}.Plugin()
}

// client is one bot.
type client struct {
	rt   elizago.Runtime
	root string
	http connector.Retrier
	// patient goes through http, and hasty tries once.
	patient, hasty *bot.Bot
	// self is nil until Telegram has been reached.
	self *models.User

	restricted bool
	allowed    []string
}

func open(rt elizago.Runtime, token string) (connector.Platform, error) {
	root, badRoot := connector.Root(rt.Setting(rootSetting), "https://api.telegram.org")
	allowed, badList := connector.IDs(rt.Setting(allowedSetting))
	if err := errors.Join(badRoot, badList); err != nil {
		return nil, err
	}
	id, _, _ := strings.Cut(token, ":")
	if _, err := strconv.ParseUint(id, 10, 64); err != nil || strings.ContainsAny(token, "/?#% \t\r\n") {
		return nil, fmt.Errorf("setting %s must be digits, a colon and a secret, as @BotFather gives it", tokenSetting)
	}
	c := &client{
		rt: rt, root: root, http: connector.Retrier{Client: &http.Client{}, Logger: rt.Logger()},
		restricted: rt.Setting(allowedSetting).IsSet(), allowed: allowed,
	}
	through := func(client bot.HttpClient) (*bot.Bot, error) {
		return bot.New(token, bot.WithServerURL(root), bot.WithHTTPClient(0, client), bot.WithSkipGetMe())
	}
	var err error
	if c.patient, err = through(c.http); err != nil {
		return nil, err
	}
	if c.hasty, err = through(&http.Client{Timeout: connector.ShortTimeout}); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *client) Identify(ctx context.Context) error { return c.identify(ctx, c.hasty) }

func (c *client) identify(ctx context.Context, api *bot.Bot) error {
	self, err := api.GetMe(ctx)
	if errors.Is(err, bot.ErrorUnauthorized) || errors.Is(err, bot.ErrorNotFound) {
		return errBadToken
	} else if err != nil {
		return err
	}
	c.self = self
	c.rt.Logger().Info("connected to Telegram", "bot", "@"+self.Username)
	return nil
}

func (c *client) allows(chat string) bool { return !c.restricted || slices.Contains(c.allowed, chat) }
