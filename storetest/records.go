package storetest

import (
	"encoding/json"
	"time"

	"github.com/elizago/elizago"
)

func entities(s suite) {
	ctx, entity := s.Context(), elizago.Entity{ID: ann, Names: []string{"Ann", "ann_1"}, Metadata: metadata}
	s.notFound(s.store.Entity(ctx, ann))
	s.ok(s.store.PutEntity(ctx, elizago.Entity{ID: ann}))
	s.want(elizago.Entity{ID: ann})(s.store.Entity(ctx, ann))
	s.ok(s.store.PutEntity(ctx, entity))
	s.want(entity)(s.store.Entity(ctx, ann))
	if s.store.PutEntity(ctx, elizago.Entity{}) == nil {
		s.Error("an entity without an id was stored")
	}

	s.ok(s.store.PutComponent(ctx, elizago.EntityComponent{ID: attic, EntityID: ann}),
		s.store.PutRelationship(ctx, elizago.Relationship{SourceID: ben, TargetID: ann}),
		s.store.PutParticipant(ctx, elizago.Participant{RoomID: lobby, EntityID: ann}))
	s.want(elizago.Participant{RoomID: lobby, EntityID: ann})(s.store.Participant(ctx, lobby, ann))
	s.ok(s.store.DeleteEntity(ctx, ann), s.store.DeleteEntity(ctx, ann))
	s.notFound(s.store.Entity(ctx, ann))
	s.notFound(s.store.Participant(ctx, lobby, ann))
	s.want([]elizago.EntityComponent{})(s.store.Components(ctx, ann))
	s.want([]elizago.Relationship{})(s.store.Relationships(ctx, ben))
}

func components(s suite) {
	ctx := s.Context()
	older := elizago.EntityComponent{ID: elizago.DeriveID("older"), EntityID: ann, Type: "email", SourceEntityID: ben, RoomID: lobby, WorldID: house, CreatedAt: epoch}
	newer := elizago.EntityComponent{ID: elizago.DeriveID("newer"), EntityID: ann, Type: "phone", CreatedAt: epoch.Add(time.Second)}
	s.ok(s.store.PutComponent(ctx, newer), s.store.PutComponent(ctx, older))
	older.Data = metadata
	s.ok(s.store.PutComponent(ctx, older))
	s.want([]elizago.EntityComponent{older, newer})(s.store.Components(ctx, ann))
	s.want([]elizago.EntityComponent{})(s.store.Components(ctx, ben))
	s.ok(s.store.DeleteComponent(ctx, older.ID))
	s.want([]elizago.EntityComponent{newer})(s.store.Components(ctx, ann))
}

func relationships(s suite) {
	ctx := s.Context()
	out, back := elizago.Relationship{SourceID: ann, TargetID: ben}, elizago.Relationship{SourceID: ben, TargetID: ann}
	s.ok(s.store.PutRelationship(ctx, out), s.store.PutRelationship(ctx, back))
	out.Tags, out.Metadata = []string{"friend"}, metadata
	s.ok(s.store.PutRelationship(ctx, out))
	unordered(s, out, back)(s.store.Relationships(ctx, ann))
	s.want([]elizago.Relationship{})(s.store.Relationships(ctx, house))
	s.ok(s.store.DeleteRelationship(ctx, ann, ben))
	unordered(s, back)(s.store.Relationships(ctx, ann))
}

func rooms(s suite) {
	ctx := s.Context()
	world := elizago.World{ID: house, Name: "House", ServerID: "42", Metadata: metadata}
	inside := elizago.Room{ID: lobby, WorldID: house, Name: "Lobby", Type: elizago.RoomGroup, Source: "test", ChannelID: "7", Metadata: metadata}
	outside := elizago.Room{ID: attic, Type: elizago.RoomDM}
	s.notFound(s.store.World(ctx, house))
	s.notFound(s.store.Room(ctx, lobby))
	s.ok(s.store.PutWorld(ctx, elizago.World{ID: house}), s.store.PutWorld(ctx, world),
		s.store.PutRoom(ctx, elizago.Room{ID: lobby}), s.store.PutRoom(ctx, inside), s.store.PutRoom(ctx, outside),
		s.store.PutParticipant(ctx, elizago.Participant{RoomID: attic, EntityID: ann}))

	s.want(world)(s.store.World(ctx, house))
	s.want([]elizago.World{world})(s.store.Worlds(ctx))
	s.want(inside)(s.store.Room(ctx, lobby))
	unordered(s, inside, outside)(s.store.Rooms(ctx, elizago.RoomQuery{}))
	unordered(s, inside)(s.store.Rooms(ctx, elizago.RoomQuery{WorldID: house}))
	unordered(s, outside)(s.store.Rooms(ctx, elizago.RoomQuery{EntityID: ann}))
	s.want([]elizago.Room{})(s.store.Rooms(ctx, elizago.RoomQuery{WorldID: house, EntityID: ann}))

	s.ok(s.store.DeleteRoom(ctx, attic))
	s.notFound(s.store.Room(ctx, attic))
}

func participants(s suite) {
	ctx := s.Context()
	first, second := elizago.Participant{RoomID: lobby, EntityID: ann}, elizago.Participant{RoomID: lobby, EntityID: ben}
	s.notFound(s.store.Participant(ctx, lobby, ann))
	s.ok(s.store.PutParticipant(ctx, first), s.store.PutParticipant(ctx, second))
	unordered(s, first, second)(s.store.Participants(ctx, lobby))
	first.Attention = elizago.Muted
	s.ok(s.store.PutParticipant(ctx, first))
	s.want(first)(s.store.Participant(ctx, lobby, ann))
	s.ok(s.store.DeleteParticipant(ctx, lobby, ben))
	unordered(s, first)(s.store.Participants(ctx, lobby))
}

func deletingAWorld(s suite) {
	ctx, kept, recent := s.Context(), note("", "kept"), elizago.MemoryQuery{RoomID: lobby, Limit: 5}
	kept.RoomID = ""
	s.ok(s.store.PutWorld(ctx, elizago.World{ID: house}),
		s.store.PutRoom(ctx, elizago.Room{ID: lobby, WorldID: house}), s.store.PutRoom(ctx, elizago.Room{ID: attic}),
		s.store.PutParticipant(ctx, elizago.Participant{RoomID: lobby, EntityID: ann}),
		s.store.PutTask(ctx, elizago.Task{ID: ben, RoomID: lobby}),
		s.store.PutMemories(ctx, note("", "message"), note(elizago.TableFacts, "fact"), kept))
	s.want([]string{"message"})(texts(s.store.Memories(ctx, recent)))
	s.ok(s.store.DeleteWorld(ctx, house), s.store.DeleteWorld(ctx, ""), s.store.DeleteRoom(ctx, ""))

	s.notFound(s.store.World(ctx, house))
	s.notFound(s.store.Task(ctx, ben))
	unordered(s, elizago.Room{ID: attic})(s.store.Rooms(ctx, elizago.RoomQuery{}))
	s.want([]elizago.Participant{})(s.store.Participants(ctx, lobby))
	s.want([]string{})(texts(s.store.Memories(ctx, recent)))
	s.want([]string{"kept"})(texts(s.store.Memories(ctx, elizago.MemoryQuery{})))
	s.want(0)(s.store.CountMemories(ctx, elizago.MemoryQuery{Table: elizago.TableFacts}))
}

func tasks(s suite) {
	ctx := s.Context()
	first := elizago.Task{ID: elizago.DeriveID("first"), Name: "remind"}
	second := elizago.Task{ID: elizago.DeriveID("second"), Name: "sweep", Tags: []string{"queue"}}
	s.notFound(s.store.Task(ctx, first.ID))
	s.want([]elizago.Task{})(s.store.Tasks(ctx, elizago.TaskQuery{RoomID: lobby}))
	s.ok(s.store.PutTask(ctx, first), s.store.PutTask(ctx, second))
	first = elizago.Task{
		ID: first.ID, Name: "remind", Description: "Water the fern", RoomID: lobby, WorldID: house, EntityID: ann,
		Tags: []string{"queue", "repeat"}, Metadata: metadata, DueAt: epoch, Every: time.Hour, Cron: "0 9 * * *", Attempts: 2, LastError: "dry",
	}
	s.ok(s.store.PutTask(ctx, first))

	s.want(first)(s.store.Task(ctx, first.ID))
	s.want([]elizago.Task{first, second})(s.store.Tasks(ctx, elizago.TaskQuery{Tags: []string{"queue"}}))
	s.want([]elizago.Task{second})(s.store.Tasks(ctx, elizago.TaskQuery{Name: "sweep"}))
	for _, query := range []elizago.TaskQuery{{Tags: []string{"repeat", "queue"}}, {RoomID: lobby}, {EntityID: ann}} {
		s.want([]elizago.Task{first})(s.store.Tasks(ctx, query))
	}
	s.ok(s.store.DeleteTask(ctx, first.ID))
	s.want([]elizago.Task{second})(s.store.Tasks(ctx, elizago.TaskQuery{}))
	s.want([]elizago.Task{})(s.store.Tasks(ctx, elizago.TaskQuery{RoomID: lobby}))
}

func cache(s suite) {
	ctx := s.Context()
	s.notFound(s.store.Cache(ctx, "a/b'c"))
	for _, value := range []string{`{"n":12345678901234567890}`, `null`, `"text"`} {
		s.ok(s.store.PutCache(ctx, "a/b'c", json.RawMessage(value)))
		got, err := s.store.Cache(ctx, "a/b'c")
		s.want(value)(string(got), err)
	}
	if s.store.PutCache(ctx, "broken", json.RawMessage(`{`)) == nil {
		s.Error("broken JSON was stored")
	}
	s.ok(s.store.DeleteCache(ctx, "a/b'c"))
	s.notFound(s.store.Cache(ctx, "a/b'c"))
}
