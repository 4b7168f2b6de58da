// Package discord lets an agent talk as a Discord bot. It takes the settings of
// ElizaOS's plugin-discord; docs/connectors.md lists them.
package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

var errBadToken = fmt.Errorf("%w in %s; get it from the Bot page of the Developer Portal", connector.ErrBadToken, tokenSetting)

// Plugin returns the plugin. It does nothing for an agent without a token.
func Plugin() elizago.Plugin { return spec().Plugin() }

func spec() connector.Spec {
	return connector.Spec{
		Name:   "Discord",
		Token:  elizago.Parameter{Name: tokenSetting, Description: "The bot's token, from the Developer Portal"},
		Owners: elizago.Parameter{Name: "DISCORD_OWNER_IDS", Description: "The users who are owners in every channel, and so decide approvals"},
		Parameters: []elizago.Parameter{
			{Name: allowedSetting, Description: "The only channels in which the bot talks"},
			{Name: listenSetting, Description: "Channels that the bot reads without answering"},
			{Name: ignoreBotsSetting, Description: "Whether to ignore other bots"},
			{Name: ignoreDirectSetting, Description: "Whether to ignore direct messages"},
			{Name: onlyMentionsSetting, Description: "Whether to answer only mentions and replies in a server"},
			{Name: rootSetting, Description: "The address of a proxy for Discord's API"},
		},
		MaxText:        2000,
		TypingInterval: 8 * time.Second,
		Open:           open,
		NumericIDs:     true,
		BareIDs:        true,
	}
}

var _ interface {
	connector.Typist
	connector.ButtonRemover
} = (*client)(nil)

// client is one bot.
type client struct {
	settings
	rt    elizago.Runtime
	token string
	// retrying outlasts rate limits and outages, and once makes one attempt.
	retrying, once api
	// unpaced makes one attempt to answer a press, to which the bot's global rate limit does not apply.
	unpaced api
}

func open(rt elizago.Runtime, token string) (connector.Platform, error) {
	settings, err := readSettings(rt)
	if err != nil {
		return nil, err
	}
	token = strings.TrimPrefix(token, "Bot ")
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("setting %s must be the token alone, as the Developer Portal gives it", tokenSetting)
	}
	paced := &pacer{blocked: map[string]time.Time{}}
	return &client{
		settings: settings, rt: rt, token: token,
		retrying: api{settings.root, token, connector.Retrier{Client: &http.Client{Transport: paced}, Logger: rt.Logger(), RetryAfter: retryAfter}},
		once:     api{settings.root, token, &http.Client{Transport: paced, Timeout: 5 * time.Second}},
		unpaced:  api{settings.root, token, &http.Client{Timeout: 5 * time.Second}},
	}, nil
}

func (c *client) Identify(ctx context.Context) error { return c.once.get(ctx, "/users/@me", nil) }

const (
	tokenSetting        = "DISCORD_API_TOKEN" //nolint:gosec // It is a name.
	rootSetting         = "DISCORD_API_ROOT"
	allowedSetting      = "CHANNEL_IDS"
	listenSetting       = "DISCORD_LISTEN_CHANNEL_IDS"
	ignoreBotsSetting   = "DISCORD_SHOULD_IGNORE_BOT_MESSAGES"
	ignoreDirectSetting = "DISCORD_SHOULD_IGNORE_DIRECT_MESSAGES"
	onlyMentionsSetting = "DISCORD_SHOULD_RESPOND_ONLY_TO_MENTIONS"
)

// aboveKey is where a room's metadata has a thread's channel, or the person of a
// direct conversation. In a list of channels, that id stands for the room too.
const aboveKey = "aboveId"

type settings struct {
	root                                   string
	allowed, listenOnly                    []string
	ignoreBots, ignoreDirect, onlyMentions bool
}

func readSettings(rt elizago.Runtime) (s settings, err error) {
	// Most have a second name, in the character's settings.discord.
	either := func(name, field string) elizago.Setting {
		if setting := rt.Setting(name); setting.IsSet() {
			return setting
		}
		return rt.Setting("discord." + field)
	}
	var badRoot, badAllowed, badListenOnly error
	s.root, badRoot = connector.BaseURL(rt.Setting(rootSetting), "https://discord.com/api/v10")
	s.allowed, badAllowed = connector.NumericIDs(either(allowedSetting, "allowedChannelIds"))
	s.listenOnly, badListenOnly = connector.NumericIDs(rt.Setting(listenSetting))
	err = errors.Join(badRoot, badAllowed, badListenOnly,
		either(ignoreBotsSetting, "shouldIgnoreBotMessages").Decode(&s.ignoreBots),
		either(ignoreDirectSetting, "shouldIgnoreDirectMessages").Decode(&s.ignoreDirect),
		either(onlyMentionsSetting, "shouldRespondOnlyToMentions").Decode(&s.onlyMentions))
	return s, err
}

func (s settings) talksIn(room elizago.Room) bool {
	return len(s.allowed) == 0 || lists(s.allowed, room)
}

func (s settings) reads(room elizago.Room) bool {
	return (s.talksIn(room) || lists(s.listenOnly, room)) && (!s.ignoreDirect || room.Type != elizago.RoomDM)
}

func lists(ids []string, room elizago.Room) bool {
	above, _ := room.Metadata[aboveKey].(string)
	return slices.Contains(ids, room.ChannelID) || slices.Contains(ids, above)
}
