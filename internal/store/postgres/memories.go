package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

func (s agentStore) PutMemories(ctx context.Context, memories ...elizago.Memory) error {
	rows, err := sqlstore.RowsOf(memories)
	if err != nil {
		return err
	}
	return sqlstore.WithChannelWrite(ctx, memories, func(also sqlstore.Statement) error {
		return s.conn.together(ctx, func(batch *pgx.Batch) {
			batch.Queue(`SELECT pg_advisory_xact_lock_shared($1, $2::bigint::int)`, node.MemoryLock, s.Agent) // See lastCommitted.
			for _, row := range rows {
				// A replacement gets a new seq, and so is embedded again. The conflict is with one that is stored just now.
				batch.Queue(`DELETE FROM memories WHERE agent = $1 AND id = $2`, s.Agent, row.ID)
				batch.Queue(`INSERT INTO memories (agent, `+sqlstore.MemoryColumns+`, words)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, coalesce($10, ''), to_tsvector('words', $11))
				ON CONFLICT (agent, id) DO UPDATE SET tbl = $3, entity_id = $4, room_id = $5, world_id = $6, created_at = $7,
					text = $8, content = $9, metadata = excluded.metadata, words = excluded.words`,
					s.Agent, row.ID, row.Table, row.EntityID, row.RoomID, row.WorldID, row.CreatedAt, []byte(row.Text), row.Content, row.Metadata, sqlstore.PlainWords(string(row.Text)))
			}
			queue(batch, also)
		})
	})
}

func (s agentStore) DeleteMemories(ctx context.Context, ids ...elizago.ID) error {
	return s.conn.exec(ctx, `DELETE FROM memories WHERE agent = $1 AND id = ANY ($2)`, s.Agent, ids)
}
