package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

const selectAgents = `SELECT id, character, notes, created_at, updated_at FROM agents`

// PutAgent implements [store.Agents]. What it returns works for as long as this membership lasts.
func (db *DB) PutAgent(ctx context.Context, id elizago.ID, sealedCharacter []byte) (elizago.Store, store.Journal, error) {
	data := agentStore{DB: db, bound: db.session()}
	err := together(ctx, data.bound, func(batch *pgx.Batch) {
		batch.Queue(`INSERT INTO agents (id, character, created_at, updated_at) VALUES ($1, $2, $3, $3)
			ON CONFLICT (id) DO UPDATE SET character = $2, updated_at = $3 WHERE agents.notes IS NULL`, id, sealedCharacter, time.Now().UnixMilli())
		batch.Queue(`SELECT seq FROM agents WHERE id = $1`, id).QueryRow(func(row pgx.Row) error { return row.Scan(&data.agent) })
	})
	if err != nil {
		return nil, nil, err
	}
	return data.public(), journal{data}, nil
}

// OpenAgent implements [store.Agents].
func (db *DB) OpenAgent(ctx context.Context, id elizago.ID) (elizago.Store, store.Journal, error) {
	agent, err := one(ctx, db.session(), pgx.RowTo[int64], `SELECT seq FROM agents WHERE id = $1`, id)
	if err != nil {
		return nil, nil, err
	}
	data := agentStore{DB: db, bound: db.session(), agent: agent}
	return data.public(), journal{data}, nil
}

// SaveAgent implements [store.Agents].
func (db *DB) SaveAgent(ctx context.Context, agent store.Agent) error {
	return apply(ctx, db.session(), []any{agent.ID, agent.SealedCharacter, agent.SealedNotes, time.Now().UnixMilli()}, `
		INSERT INTO agents (id, character, notes, created_at, updated_at) VALUES ($1, $2, $3, $4, $4)
		ON CONFLICT (id) DO UPDATE SET character = $2, notes = $3, updated_at = $4`)
}

// Agent implements [store.Agents].
func (db *DB) Agent(ctx context.Context, id elizago.ID) (store.Agent, error) {
	return one(ctx, db.session(), scanAgent, selectAgents+` WHERE id = $1`, id)
}

// Agents implements [store.Agents].
func (db *DB) Agents(ctx context.Context) ([]store.Agent, error) {
	return all(ctx, db.session(), scanAgent, selectAgents+` ORDER BY seq`)
}

func scanAgent(row pgx.CollectableRow) (agent store.Agent, err error) {
	var created, updated int64
	err = row.Scan(&agent.ID, &agent.SealedCharacter, &agent.SealedNotes, &created, &updated)
	agent.CreatedAt, agent.UpdatedAt = time.UnixMilli(created), time.UnixMilli(updated)
	return agent, err
}

// DeleteAgent implements [store.Agents]. It asks the catalogue for the tables, so that none that is added later is forgotten.
func (db *DB) DeleteAgent(ctx context.Context, id elizago.ID) error {
	s := db.session()
	agent, err := one(ctx, s, pgx.RowTo[int64], `SELECT seq FROM agents WHERE id = $1`, id)
	if err != nil {
		return err
	}
	tables, err := all(ctx, s, pgx.RowTo[string],
		`SELECT quote_ident(table_name) FROM information_schema.columns WHERE table_schema = $1 AND column_name = 'agent'`, schema)
	if err != nil {
		return err
	}
	return together(ctx, s, func(batch *pgx.Batch) {
		for _, table := range tables {
			batch.Queue(`DELETE FROM `+table+` WHERE agent = $1`, agent)
		}
		batch.Queue(`DELETE FROM sessions WHERE agent_id = $1`, id)
		batch.Queue(`DELETE FROM agents WHERE seq = $1`, agent)
	})
}
