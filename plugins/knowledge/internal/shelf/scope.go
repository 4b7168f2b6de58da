package shelf

import (
	"context"

	"github.com/elizago/elizago"
)

// Scope limits a document to a room, a person or both. As in ElizaOS, the agent's own id means any.
type Scope struct{ Room, Entity elizago.ID }

// Everyone returns the scope that has no limit.
func (s *Shelf) Everyone() Scope { return Scope{s.Agent, s.Agent} }

// Limited returns the scopes besides [Shelf.Everyone] that may be used before an audience.
func (s *Shelf) Limited(audience elizago.Audience) (scopes []Scope) {
	room := audience.Room.ID
	if room == "" || room == s.Agent {
		return nil
	}
	if audience.Private {
		for _, entity := range audience.Identities {
			scopes = append(scopes, Scope{room, entity}, Scope{s.Agent, entity})
		}
	}
	return append(scopes, Scope{room, s.Agent})
}

// Passages selects those of a scope. Other plugins' passages count as everyone's.
func (s *Shelf) Passages(scope Scope) elizago.MemoryQuery {
	if scope == s.Everyone() {
		return elizago.MemoryQuery{Table: elizago.TableKnowledge}
	}
	return scope.Query(elizago.TableLimitedKnowledge)
}

// Index returns once a search of the scope no longer has to wait for the store's keyword index.
func (s *Shelf) Index(ctx context.Context, scope Scope) error {
	query := s.Passages(scope)
	query.Limit = 1
	_, err := s.Store.SearchMemories(ctx, query, "index")
	return err
}

// Query selects the scope's memories in a table. An empty part of the scope matches any.
func (s Scope) Query(table elizago.Table) elizago.MemoryQuery {
	return elizago.MemoryQuery{Table: table, RoomID: s.Room, EntityID: s.Entity}
}
