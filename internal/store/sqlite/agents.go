package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// purgeBatch is how many memories or runs one write deletes, so that other agents' turns wait little behind it.
const purgeBatch = 256

const selectAgents = `SELECT id, character, notes, created_at, updated_at FROM agents`

// PutAgent implements [store.Agents].
func (db *DB) PutAgent(ctx context.Context, id elizago.ID, sealedCharacter []byte) (elizago.Store, store.Journal, error) {
	var agent int64
	err := db.writer.do(ctx, func(tx *transaction) (err error) {
		err = tx.exec(`INSERT INTO agents (id, character, created_at, updated_at) VALUES (?1, ?2, ?3, ?3)
			ON CONFLICT (id) DO UPDATE SET character = ?2, updated_at = ?3 WHERE notes IS NULL`, id, sealedCharacter, time.Now().UnixMilli())
		if err == nil {
			agent, err = seqOf(tx.pool, id)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	data := db.storeOf(agent)
	return data, journal(data), nil
}

// OpenAgent implements [store.Agents].
func (db *DB) OpenAgent(_ context.Context, id elizago.ID) (elizago.Store, store.Journal, error) {
	agent, err := seqOf(db.reader, id)
	if err != nil {
		return nil, nil, err
	}
	data := db.storeOf(agent)
	return data, journal(data), nil
}

func seqOf(p *pool, id elizago.ID) (int64, error) {
	return one(p, scanValue[int64], `SELECT seq FROM agents WHERE id = ?`, id)
}

// SaveAgent implements [store.Agents].
func (db *DB) SaveAgent(ctx context.Context, agent store.Agent) error {
	return db.writer.exec(ctx, []any{agent.ID, agent.SealedCharacter, agent.SealedNotes, time.Now().UnixMilli()}, `
		INSERT INTO agents (id, character, notes, created_at, updated_at) VALUES (?1, ?2, ?3, ?4, ?4)
		ON CONFLICT (id) DO UPDATE SET character = ?2, notes = ?3, updated_at = ?4`)
}

// Agent implements [store.Agents].
func (db *DB) Agent(_ context.Context, id elizago.ID) (store.Agent, error) {
	return one(db.reader, scanAgent, selectAgents+` WHERE id = ?`, id)
}

// Agents implements [store.Agents].
func (db *DB) Agents(context.Context) ([]store.Agent, error) {
	return all(db.reader, scanAgent, selectAgents+` ORDER BY seq`)
}

func scanAgent(rows *sql.Rows) (agent store.Agent, err error) {
	var created, updated int64
	err = rows.Scan(&agent.ID, &agent.SealedCharacter, &agent.SealedNotes, &created, &updated)
	agent.CreatedAt, agent.UpdatedAt = time.UnixMilli(created), time.UnixMilli(updated)
	return agent, err
}

// DeleteAgent implements [store.Agents]. No later agent gets the same seq, so
// nothing that a cache still has of this one is ever read.
func (db *DB) DeleteAgent(ctx context.Context, id elizago.ID) error {
	agent, err := seqOf(db.reader, id)
	if err != nil {
		return err
	}
	sets, err := all(db.reader, scanValue[int64], `SELECT id FROM vector_sets WHERE agent = ?`, agent)
	for i := 0; i < len(sets) && err == nil; i++ {
		err = db.dropSet(ctx, sets[i])
	}
	s := db.storeOf(agent)
	for _, purge := range []func(*transaction) (bool, error){s.purgeMemories, s.purgeRuns} {
		for more := true; more && err == nil; {
			err = db.writer.do(ctx, func(tx *transaction) (err error) {
				more, err = purge(tx)
				return err
			})
		}
	}
	if err != nil {
		return err
	}
	defer db.agents.Delete(agent)
	defer db.sessions.Purge()
	return db.writer.do(ctx, func(tx *transaction) error { return s.purgeRest(tx, id) })
}

func (s agentStore) purgeMemories(tx *transaction) (more bool, err error) {
	ids, err := all(tx.pool, scanValue[elizago.ID], `SELECT id FROM memories WHERE agent = ? LIMIT +?`, s.agent, purgeBatch)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = s.deleteMemories(tx, "id", ids[i])
	}
	return len(ids) == purgeBatch, err
}

func (s agentStore) purgeRuns(tx *transaction) (more bool, err error) {
	runs, err := all(tx.pool, scanValue[int64], `DELETE FROM runs WHERE seq IN (SELECT seq FROM runs WHERE agent = ? LIMIT +?) RETURNING seq`, s.agent, purgeBatch)
	for i := 0; i < len(runs) && err == nil; i++ {
		err = tx.exec(`DELETE FROM traces WHERE run = ?`, runs[i])
	}
	return len(runs) == purgeBatch, err
}

// purgeRest asks the schema for the tables, so that none that is added later is forgotten.
func (s agentStore) purgeRest(tx *transaction, id elizago.ID) error {
	tables, err := all(tx.pool, scanValue[string], `
		SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'agent'`)
	for i := 0; i < len(tables) && err == nil; i++ {
		err = tx.exec(`DELETE FROM `+tables[i]+` WHERE agent = ?`, s.agent)
	}
	if err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM sessions WHERE doc ->> 'agentId' = ?`, id); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM agents WHERE seq = ?`, s.agent)
}
