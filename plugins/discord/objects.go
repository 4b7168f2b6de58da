package discord

import (
	"cmp"
	"strconv"
	"time"
)

// snowflake is an id. Its upper bits count milliseconds, so later ones are greater.
type snowflake uint64

const (
	snowflakeEpoch     = 1420070400000
	snowflakeTimeShift = 22
)

func snowflakeAt(t time.Time) snowflake {
	return snowflake(max(t.UnixMilli()-snowflakeEpoch, 0)) << snowflakeTimeShift
}

func (id snowflake) time() time.Time {
	return time.UnixMilli(int64(id>>snowflakeTimeShift) + snowflakeEpoch)
}

func (id snowflake) String() string { return strconv.FormatUint(uint64(id), 10) }

func (id snowflake) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

func (id *snowflake) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(string(text), 10, 64)
	*id = snowflake(number)
	return err
}

type user struct {
	ID         snowflake `json:"id"`
	Username   string    `json:"username"`
	GlobalName string    `json:"global_name"`
	Bot        bool      `json:"bot"`
}

func (u user) name() string { return cmp.Or(u.GlobalName, u.Username) }

type guild struct {
	ID          snowflake `json:"id"`
	Name        string    `json:"name"`
	Unavailable bool      `json:"unavailable"`
	Roles       []struct {
		ID   snowflake `json:"id"`
		Tags struct {
			BotID snowflake `json:"bot_id"`
		} `json:"tags"`
	} `json:"roles"`
	// Only GUILD_CREATE has these.
	Channels []channel `json:"channels"`
	Threads  []channel `json:"threads"`
}

// Types of channel.
const (
	channelText               = 0
	channelAnnouncement       = 5
	channelAnnouncementThread = 10
	channelPrivateThread      = 12
	channelForum              = 15
	channelMedia              = 16
)

type channel struct {
	ID            snowflake `json:"id"`
	Type          int       `json:"type"`
	Name          string    `json:"name"`
	GuildID       snowflake `json:"guild_id"`
	ParentID      snowflake `json:"parent_id"`
	LastMessageID snowflake `json:"last_message_id"`
}

func (c channel) isThread() bool {
	return channelAnnouncementThread <= c.Type && c.Type <= channelPrivateThread
}

// The types of message that someone has written. The rest report pins, joins and the like.
const (
	messageDefault = 0
	messageReply   = 19
)

type message struct {
	body
	ID        snowflake `json:"id"`
	Type      int       `json:"type"`
	ChannelID snowflake `json:"channel_id"`
	// GuildID is missing from a channel's history.
	GuildID  snowflake `json:"guild_id"`
	Author   user      `json:"author"`
	Replied  *message  `json:"referenced_message"`
	Forwards []struct {
		Message body `json:"message"`
	} `json:"message_snapshots"`
}

// body is the part of a message that a forward keeps.
type body struct {
	Content     string `json:"content"`
	Mentions    []user `json:"mentions"`
	Attachments []struct {
		ID          snowflake `json:"id"`
		Filename    string    `json:"filename"`
		ContentType string    `json:"content_type"`
		URL         string    `json:"url"`
	} `json:"attachments"`
	Embeds []struct {
		Title       string `json:"title"`
		Description string `json:"description"`
	} `json:"embeds"`
	Stickers []struct {
		Name string `json:"name"`
	} `json:"sticker_items"`
	Poll *struct {
		Question pollText `json:"question"`
		Answers  []struct {
			Media pollText `json:"poll_media"`
		} `json:"answers"`
	} `json:"poll"`
}

type pollText struct {
	Text string `json:"text"`
}
