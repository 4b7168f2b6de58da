// Package telegram lets an agent talk as a Telegram bot. It takes the settings of
// ElizaOS's plugin-telegram; docs/connectors.md lists them.
package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

const (
	tokenSetting   = "TELEGRAM_BOT_TOKEN" //nolint:gosec // It is a name.
	rootSetting    = "TELEGRAM_API_ROOT"
	allowedSetting = "TELEGRAM_ALLOWED_CHATS"
)

var errBadToken = fmt.Errorf("%w in %s; get it from @BotFather", connector.ErrBadToken, tokenSetting)

// Plugin returns the plugin. It does nothing for an agent without a token.
func Plugin() elizago.Plugin { return spec().Plugin() }

func spec() connector.Spec {
	return connector.Spec{
		Name:   "Telegram",
		Token:  elizago.Parameter{Name: tokenSetting, Description: "The bot's token, from @BotFather"},
		Owners: elizago.Parameter{Name: "TELEGRAM_OWNER_IDS", Description: "The users who are owners in every chat, and so decide approvals"},
		Parameters: []elizago.Parameter{
			{Name: allowedSetting, Description: "The only chats in which the bot talks"},
			{Name: rootSetting, Description: "The address of a Bot API server of your own"},
		},
		MaxText:    4096,
		Open:       open,
		NumericIDs: true,
		BareIDs:    true,
	}
}

var _ interface {
	connector.Typist
	connector.ButtonRemover
} = (*client)(nil)

// client is one bot.
type client struct {
	rt   elizago.Runtime
	root string
	http connector.Retrier
	// retrying goes through http, and once makes one attempt.
	retrying, once *bot.Bot
	// self is nil until Telegram has been reached.
	self *models.User

	restricted bool
	allowed    []string
	// upgrading is held while a supergroup is noted.
	upgrading sync.Mutex
}

func open(rt elizago.Runtime, token string) (connector.Platform, error) {
	root, badRoot := connector.BaseURL(rt.Setting(rootSetting), "https://api.telegram.org")
	allowed, badList := connector.NumericIDs(rt.Setting(allowedSetting))
	if err := errors.Join(badRoot, badList); err != nil {
		return nil, err
	}
	id, secret, _ := strings.Cut(token, ":")
	if _, err := strconv.ParseUint(id, 10, 64); err != nil || secret == "" || strings.ContainsAny(token, "/?#% \t\r\n") {
		return nil, fmt.Errorf("setting %s must be digits, a colon and a secret, as @BotFather gives it", tokenSetting)
	}
	c := &client{
		rt: rt, root: root, http: connector.Retrier{Logger: rt.Logger(), RetryAfter: retryAfter},
		restricted: rt.Setting(allowedSetting).IsSet(), allowed: allowed,
	}
	through := func(client bot.HttpClient) (*bot.Bot, error) {
		return bot.New(token, bot.WithServerURL(root), bot.WithHTTPClient(0, client), bot.WithSkipGetMe())
	}
	var badRetrying, badOnce error
	c.retrying, badRetrying = through(c.http)
	c.once, badOnce = through(&http.Client{Timeout: 5 * time.Second})
	return c, errors.Join(badRetrying, badOnce)
}

func retryAfter(body []byte) float64 {
	var refusal struct {
		Parameters struct {
			Seconds float64 `json:"retry_after"`
		}
	}
	_ = json.Unmarshal(body, &refusal) // A proxy's page has only the header.
	return refusal.Parameters.Seconds
}

func (c *client) Identify(ctx context.Context) error { return c.identify(ctx, c.once) }

func (c *client) identify(ctx context.Context, api *bot.Bot) error {
	self, err := api.GetMe(ctx)
	if errors.Is(err, bot.ErrorUnauthorized) || errors.Is(err, bot.ErrorNotFound) {
		return errBadToken
	} else if err != nil {
		return err
	}
	c.self = self
	c.rt.Logger().Info("connected to Telegram", "bot", "@"+self.Username)
	if self.CanJoinGroups && !self.CanReadAllGroupMessages {
		c.rt.Logger().Warn("the bot's privacy mode is on, so in a group it gets only replies and commands, and may miss mentions; "+
			"make it an admin of the group, or turn the mode off with /setprivacy at @BotFather and add it to the group again", "bot", "@"+self.Username)
	}
	return nil
}
