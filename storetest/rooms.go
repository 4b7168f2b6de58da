package storetest

import "github.com/elizago/elizago"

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
