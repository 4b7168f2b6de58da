package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

// clientSource is that of a room whose creator names none.
const clientSource = "client"

type roomView struct {
	ID              elizago.ID       `json:"id"`
	Name            string           `json:"name"`
	AgentID         elizago.ID       `json:"agentId"`
	ChannelID       string           `json:"channelId,omitempty"`
	MessageServerID string           `json:"messageServerId,omitempty"`
	ServerID        string           `json:"serverId,omitempty"`
	WorldID         elizago.ID       `json:"worldId,omitempty"`
	WorldName       string           `json:"worldName,omitempty"`
	Type            elizago.RoomType `json:"type"`
	Source          string           `json:"source"`
	Metadata        api.Object       `json:"metadata"`
}

func viewRoom(ctx context.Context, agent *engine.Agent, room elizago.Room) (roomView, error) {
	world, err := agent.Store().World(ctx, room.WorldID)
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		return roomView{}, err
	}
	return roomView{
		ID: room.ID, Name: room.Name, AgentID: agent.AgentID(), ChannelID: room.ChannelID, MessageServerID: world.ServerID, ServerID: world.ServerID,
		WorldID: room.WorldID, WorldName: world.Name, Type: room.Type, Source: room.Source, Metadata: masked(agent, room.Metadata),
	}, nil
}

type roomQuery struct {
	api.AgentPath
	api.Page
	WorldID elizago.ID `query:"worldId"`
}

type roomList struct {
	Rooms []roomView `json:"rooms"`
	api.Extent
}

func listRooms(ctx context.Context, in roomQuery) (roomList, error) {
	rooms, err := in.Agent.Store().Rooms(ctx, elizago.RoomQuery{WorldID: in.WorldID})
	rooms, extent := api.Cut(rooms, in.Page, maxPage, maxPage)
	views := make([]roomView, len(rooms))
	for i := 0; i < len(rooms) && err == nil; i++ {
		views[i], err = viewRoom(ctx, in.Agent, rooms[i])
	}
	return roomList{views, extent}, err
}

func getRoom(ctx context.Context, in roomPath) (roomView, error) {
	id, err := roomOf(ctx, in.Agent, in.RoomID)
	if err != nil {
		return roomView{}, err
	}
	room, err := in.Agent.Store().Room(ctx, id)
	if err != nil {
		return roomView{}, api.OrNotFound(err, "the agent has no room with this id")
	}
	return viewRoom(ctx, in.Agent, room)
}

type newRoom struct {
	api.AgentPath
	Body struct {
		Name            string       `json:"name"`
		Type            string       `json:"type,omitempty"`
		Source          string       `json:"source,omitempty"`
		WorldID         elizago.ID   `json:"worldId,omitempty"`
		MessageServerID elizago.ID   `json:"messageServerId,omitempty"`
		Metadata        api.Metadata `json:"metadata,omitempty"`
	}
}

type createdRoom struct {
	roomView
	CreatedAt int64 `json:"createdAt"`
}

var roomTypes = []elizago.RoomType{
	elizago.RoomDM, elizago.RoomGroup, elizago.RoomThread, elizago.RoomForum, elizago.RoomFeed,
	elizago.RoomWorld, elizago.RoomVoiceDM, elizago.RoomVoiceGroup, elizago.RoomSelf, elizago.RoomAPI,
}

func createRoom(ctx context.Context, in newRoom) (createdRoom, error) {
	body, id := in.Body, elizago.NewID()
	if err := api.CheckLabel("name", body.Name); err != nil {
		return createdRoom{}, err
	}
	roomType := cmp.Or(elizago.RoomType(strings.ToUpper(body.Type)), elizago.RoomDM)
	if !slices.Contains(roomTypes, roomType) {
		return createdRoom{}, api.Invalid("type must be one of %v", roomTypes)
	}
	view, err := follow(ctx, in.Agent,
		elizago.World{ID: cmp.Or(body.WorldID, elizago.NewID()), Name: body.Name, ServerID: string(body.MessageServerID)},
		elizago.Room{ID: id, Name: body.Name, Type: roomType, Source: cmp.Or(body.Source, clientSource), ChannelID: string(id), Metadata: body.Metadata})
	return createdRoom{view, time.Now().UnixMilli()}, err
}

// follow puts an agent in a room, where it answers every message. A world that
// it knows already stays as it is.
func follow(ctx context.Context, agent *engine.Agent, world elizago.World, room elizago.Room) (roomView, error) {
	if _, err := agent.Store().World(ctx, world.ID); err == nil {
		world = elizago.World{ID: world.ID}
	} else if !errors.Is(err, elizago.ErrNotFound) {
		return roomView{}, err
	}
	room.WorldID = world.ID
	if err := agent.Connect(ctx, elizago.Connection{Entity: elizago.Entity{ID: agent.AgentID()}, Room: room, World: world}); err != nil {
		return roomView{}, err
	}
	if err := agent.Store().PutParticipant(ctx, elizago.Participant{RoomID: room.ID, EntityID: agent.AgentID(), Attention: elizago.Followed}); err != nil {
		return roomView{}, err
	}
	return viewRoom(ctx, agent, room)
}
