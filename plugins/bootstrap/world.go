package bootstrap

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
)

const maxWorldRooms = 50

// worldSummary is the WORLD provider's data, in ElizaOS's layout.
type worldSummary struct {
	ID           elizago.ID                `json:"id"`
	Name         string                    `json:"name"`
	ServerID     string                    `json:"messageServerId"`
	Metadata     map[string]any            `json:"metadata"`
	CurrentRoom  currentRoom               `json:"currentRoom"`
	Channels     map[string][]elizago.Room `json:"channels"`
	ChannelStats map[string]int            `json:"channelStats"`
}

type currentRoom struct {
	elizago.Room
	ParticipantCount int `json:"participantCount"`
}

var channelKinds = map[elizago.RoomType]string{
	elizago.RoomGroup: "text", elizago.RoomWorld: "text", elizago.RoomForum: "text",
	elizago.RoomVoiceGroup: "voice", elizago.RoomFeed: "feed", elizago.RoomThread: "thread",
}

var worldProvider = elizago.Provider{
	Name:        "WORLD",
	Description: "This server and its rooms",
	Dynamic:     true,
	Relevant:    inGroup,
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		world, err := worldOf(ctx, turn)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		values := map[string]any{"worldName": world.Name, "currentChannelName": turn.Room.Name, "worldInfo": ""}
		if world.ID == "" || world.Name == "" && turn.Room.Type.Direct() {
			return elizago.ProviderResult{Values: values}, nil
		}
		rooms, err := askersRooms(ctx, turn, world)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		rooms = slices.DeleteFunc(rooms, func(room elizago.Room) bool { return room.WorldID != world.ID || room.Type.Direct() })
		participants, err := turn.Runtime.Store().Participants(ctx, turn.Room.ID)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		info := fmt.Sprintf("This is the room %s in %s, with %d participants.", describeRoom(turn.Room), cmp.Or(oneLine(world.Name), "a nameless world"), len(participants))
		if inPrivate(ctx, turn) { // Others may not know of the speaker's rooms.
			info = join("\n", info, sentence("The speaker's rooms here:", describeEach(first(rooms, maxWorldRooms), describeRoom)))
		}
		values["worldInfo"] = info
		return elizago.ProviderResult{
			Text:   section("World", info),
			Values: values,
			Data:   map[string]any{"world": summarizeWorld(world, currentRoom{turn.Room, len(participants)}, rooms)},
		}, nil
	},
}

func describeRoom(room elizago.Room) string {
	return cmp.Or(oneLine(room.Name), string(room.ID)) + " (" + string(room.Type) + ")"
}

func summarizeWorld(world elizago.World, here currentRoom, rooms []elizago.Room) worldSummary {
	summary := worldSummary{
		ID: world.ID, Name: world.Name, ServerID: world.ServerID, Metadata: world.Metadata, CurrentRoom: here,
		Channels: map[string][]elizago.Room{}, ChannelStats: map[string]int{"total": len(rooms)},
	}
	for _, kind := range []string{"text", "voice", "dm", "feed", "thread", "other"} {
		summary.Channels[kind], summary.ChannelStats[kind] = []elizago.Room{}, 0
	}
	for _, room := range rooms {
		kind := cmp.Or(channelKinds[room.Type], "other")
		summary.Channels[kind] = append(summary.Channels[kind], room)
		summary.ChannelStats[kind]++
	}
	return summary
}

// askersRooms returns the rooms that the asker may know of and write to: their
// own and, for an owner or an admin, all those of world.
func askersRooms(ctx context.Context, turn *elizago.Turn, world elizago.World) ([]elizago.Room, error) {
	store, asker := turn.Runtime.Store(), turn.Message.EntityID
	if asker == "" {
		return nil, nil // An empty query would match every room.
	}
	rooms, err := store.Rooms(ctx, elizago.RoomQuery{EntityID: asker})
	if err != nil || world.ID == "" || askersRole(ctx, turn, world) == elizago.RoleNone {
		return rooms, err
	}
	governed, err := store.Rooms(ctx, elizago.RoomQuery{WorldID: world.ID})
	elsewhere := slices.DeleteFunc(rooms, func(room elizago.Room) bool { return room.WorldID == world.ID })
	return append(governed, elsewhere...), err
}
