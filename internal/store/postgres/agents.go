package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// agentStore is the part of the database that belongs to one agent. To the shared
// store it adds the writing of memories.
type agentStore struct {
	*sqlstore.Store
	conn conn
}

var (
	_ elizago.AtomicStore = agentStore{}
	_ store.Inspector     = agentStore{}
	_ store.Searcher      = agentStore{}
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

func (s agentStore) PutMemories(ctx context.Context, memories ...elizago.Memory) error {
	rows, err := sqlstore.RowsOf(memories)
	if err != nil {
		return err
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return sqlstore.WithChannelWrite(ctx, memories, func(also sqlstore.Statement) error {
		return s.conn.together(ctx, func(batch *pgx.Batch) {
			batch.Queue(`SELECT pg_advisory_xact_lock_shared($1, $2::bigint::int)`, node.MemoryLock, s.Agent) // See LastCommitted.
			// A replacement gets a new seq, and so is embedded again. One statement deletes them
			// all, because each may scan the table until autovacuum has seen that it has grown.
			batch.Queue(deleteMemories, s.Agent, ids)
			for _, row := range rows {
				// The conflict is with one that is stored just now.
				batch.Queue(`INSERT INTO memories (agent, `+sqlstore.MemoryColumns+`)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, coalesce($10, ''))
				ON CONFLICT (agent, id) DO UPDATE SET tbl = $3, entity_id = $4, room_id = $5, world_id = $6, created_at = $7,
					text = $8, content = $9, metadata = excluded.metadata`,
					s.Agent, row.ID, row.Table, row.EntityID, row.RoomID, row.WorldID, row.CreatedAt, []byte(row.Text), row.Content, row.Metadata)
			}
			queue(batch, also)
		})
	})
}

const deleteMemories = `DELETE FROM memories WHERE agent = $1 AND id = ANY ($2)`

func (s agentStore) DeleteMemories(ctx context.Context, ids ...elizago.ID) error {
	return s.conn.exec(ctx, deleteMemories, s.Agent, ids)
}
