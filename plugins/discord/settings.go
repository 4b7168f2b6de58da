package discord

import (
	"errors"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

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
