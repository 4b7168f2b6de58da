package postgres

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// agentStore is the part of the database that belongs to one agent. To the shared
// store it adds the writing and searching of memories.
type agentStore struct {
	*sqlstore.Store
	conn conn
}

var (
	_ elizago.AtomicStore = agentStore{}
	_ store.Inspector     = agentStore{}
)

func newAgentStore(c conn, agent int64) agentStore {
	return agentStore{&sqlstore.Store{DB: c, Agent: agent}, c}
}

// withVectors makes a store an [elizago.VectorStore], if the database can search vectors.
func (db *DB) withVectors(s agentStore) elizago.Store {
	if db.pgvector == "" {
		return s
	}
	return vectorStore{s, db.pgvector}
}

// PutAgent implements [store.Agents].
func (db *DB) PutAgent(ctx context.Context, id elizago.ID, sealedCharacter []byte) (elizago.Store, store.Journal, error) {
	if err := sqlstore.RegisterAgent(ctx, db.conn, id, sealedCharacter); err != nil {
		return nil, nil, err
	}
	return db.OpenAgent(ctx, id)
}

// OpenAgent implements [store.Agents]. What it returns works for as long as this session lasts.
// The agent must never write in a later one, as its work has moved by then.
func (db *DB) OpenAgent(ctx context.Context, id elizago.ID) (elizago.Store, store.Journal, error) {
	fenced := connIn(db.session())
	agent, err := sqlstore.AgentNumber(ctx, fenced, id)
	if err != nil {
		return nil, nil, err
	}
	data := newAgentStore(fenced, agent)
	return db.withVectors(data), journal{sqlstore.NewJournal(data.Store, db.config.KeepTraces), data, db.jobs}, nil
}
