package discord

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

// maxChannels of one guild are remembered. Threads never stop coming.
const maxChannels = 2000

// server is what is remembered of a guild. What is missing is asked for, as after a
// restart: a session that is resumed does not describe its guilds again.
type server struct {
	name string
	// ownRole is the one that Discord makes for a bot. People mention it by mistake, for it has the same name.
	ownRole  snowflake
	channels map[snowflake]channel
}

func (l *listener) remember(g guild) *server {
	s := &server{name: g.Name, channels: map[snowflake]channel{}}
	for _, role := range g.Roles {
		if role.Tags.BotID == l.self.ID {
			s.ownRole = role.ID
		}
	}
	l.servers[g.ID] = s
	return s
}

func (l *listener) guildChanged(_ context.Context, g guild) error {
	l.remember(g)
	return nil
}

func (l *listener) guildGone(_ context.Context, g guild) error {
	delete(l.servers, g.ID)
	if !g.Unavailable { // The bot was removed.
		delete(l.progress.Guilds, g.ID)
	}
	return nil
}

func (l *listener) channelChanged(_ context.Context, c channel) error {
	if s := l.servers[c.GuildID]; s != nil {
		delete(s.channels, c.ID)
	}
	return nil
}

// place finds out where a person wrote or pressed. Without a guild that is a direct conversation.
func (l *listener) place(ctx context.Context, guildID, channelID snowflake, person user) (connector.Place, error) {
	if guildID == 0 {
		room := elizago.Room{Name: person.name(), Type: elizago.RoomDM, ChannelID: channelID.String(), Metadata: map[string]any{aboveKey: person.ID.String()}}
		return connector.Place{RoomKey: room.ChannelID, Room: room, WorldID: room.ChannelID, WorldName: room.Name}, nil
	}
	s := l.servers[guildID]
	if s == nil {
		var g guild
		if err := l.retrying.get(ctx, "/guilds/"+guildID.String(), &g); err != nil {
			return connector.Place{}, err
		}
		s = l.remember(g)
	}
	c, known := s.channels[channelID]
	if !known {
		if err := l.retrying.get(ctx, "/channels/"+channelID.String(), &c); err != nil {
			return connector.Place{}, err
		}
		s.note(c)
	}
	return connector.Place{RoomKey: channelID.String(), Room: roomOf(c), WorldID: guildID.String(), WorldName: s.name}, nil
}

func (s *server) note(c channel) {
	if len(s.channels) >= maxChannels {
		clear(s.channels)
	}
	s.channels[c.ID] = c
}

// roomOf takes a guild's channel.
func roomOf(c channel) elizago.Room {
	room := elizago.Room{Name: c.Name, Type: elizago.RoomGroup, ChannelID: c.ID.String()}
	if c.isThread() {
		room.Type, room.Metadata = elizago.RoomThread, map[string]any{aboveKey: c.ParentID.String()}
	}
	return room
}
