package mcpserver

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago"
)

const (
	mainConversation     = "main"
	maxConversationBytes = 200
)

// conversation is where a call is made, and by whom. Either may be empty.
type conversation struct{ name, user string }

type conversationKey struct{}

// InConversation names the conversation and the user of the calls that come under ctx and name none.
func InConversation(ctx context.Context, name, user string) context.Context {
	outer, _ := ctx.Value(conversationKey{}).(conversation)
	return context.WithValue(ctx, conversationKey{}, conversation{cmp.Or(name, outer.name), cmp.Or(user, outer.user)})
}

func (s *Server) scopedID(name string) elizago.ID {
	return elizago.ScopedID(s.agent.AgentID(), source+":"+name)
}

// client is the speaker of a conversation that names no user. Each has its own, so that nothing crosses between them.
func (s *Server) client(name string) elizago.Entity {
	key := "client"
	if name != mainConversation {
		key += ":" + name
	}
	return elizago.Entity{ID: s.scopedID(key), Names: []string{"MCP client"}}
}

func (s *Server) enter(ctx context.Context) (speaker, room elizago.ID, err error) {
	c, _ := ctx.Value(conversationKey{}).(conversation)
	name := cmp.Or(c.name, mainConversation)
	if len(name) > maxConversationBytes {
		return "", "", fmt.Errorf("a conversation's name has at most %d bytes", maxConversationBytes)
	}
	entity, room := s.client(name), s.scopedID("room:"+name)
	if c.user != "" {
		id, err := s.agent.People().Note(ctx, c.user)
		if err != nil {
			return "", "", err
		}
		entity, room = elizago.Entity{ID: id}, s.scopedID(fmt.Sprintf("user:%s:%s", id, name))
	}
	return entity.ID, room, s.agent.Connect(ctx, elizago.Connection{
		Entity: entity,
		Room:   elizago.Room{ID: room, Name: name, Type: elizago.RoomDM, Source: source},
		World:  elizago.World{ID: s.scopedID("world"), Name: "MCP"},
	})
}

// separate gives each conversation of format 1 a speaker of its own. They all had that of main, who could recall them all.
func (s *Server) separate(ctx context.Context) error {
	data, former := s.agent.Store(), s.client(mainConversation).ID
	rooms, err := data.Rooms(ctx, elizago.RoomQuery{EntityID: former})
	if err != nil {
		return err
	}
	for _, room := range rooms {
		if room.Name == mainConversation || room.ID != s.scopedID("room:"+room.Name) {
			continue
		}
		speaker := s.client(room.Name)
		if err := s.agent.Connect(ctx, elizago.Connection{Entity: speaker, Room: room}); err != nil {
			return err
		}
		for _, table := range []elizago.Table{elizago.TableMessages, elizago.TableFacts} {
			if err := reassign(ctx, data, elizago.MemoryQuery{Table: table, RoomID: room.ID, EntityID: former, Limit: 256}, speaker.ID); err != nil {
				return err
			}
		}
		if err := data.DeleteParticipant(ctx, room.ID, former); err != nil {
			return err
		}
	}
	return nil
}

// reassign gives all of one entity's memories that a query matches to another, a page at a time.
func reassign(ctx context.Context, data elizago.Store, query elizago.MemoryQuery, to elizago.ID) error {
	for {
		memories, err := data.Memories(ctx, query)
		if err != nil || len(memories) == 0 {
			return err
		}
		for i := range memories {
			memories[i].EntityID = to
		}
		if err := data.PutMemories(ctx, memories...); err != nil {
			return err
		}
	}
}
