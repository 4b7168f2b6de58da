package storetest

import (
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
