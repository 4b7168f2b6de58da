package sqlite

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// purgeBatch is how many memories or runs one write deletes, so that other agents' turns wait little behind it.
const purgeBatch = 256

// agentStore is the part of the database that belongs to one agent. To the shared
// store it adds the writing, caching and searching of memories.
type agentStore struct {
	*sqlstore.Store
	db *DB
}

var (
	_ elizago.AtomicStore = agentStore{}
	_ elizago.VectorStore = agentStore{}
	_ store.Inspector     = agentStore{}
)

func (db *DB) storeOf(agent int64) agentStore {
	return agentStore{&sqlstore.Store{DB: conn{db}, Agent: agent, Answers: db.answers}, db}
}

// PutAgent implements [store.Agents].
func (db *DB) PutAgent(ctx context.Context, id elizago.ID, sealedCharacter []byte) (elizago.Store, store.Journal, error) {
	if err := sqlstore.RegisterAgent(ctx, conn{db}, id, sealedCharacter); err != nil {
		return nil, nil, err
	}
	return db.OpenAgent(ctx, id)
}

// OpenAgent implements [store.Agents].
func (db *DB) OpenAgent(ctx context.Context, id elizago.ID) (elizago.Store, store.Journal, error) {
	agent, err := sqlstore.AgentNumber(ctx, conn{db}, id)
	if err != nil {
		return nil, nil, err
	}
	data := db.storeOf(agent)
	return data, sqlstore.NewJournal(data.Store, db.keepTraces), nil
}

// DeleteAgent implements [store.Agents]. What may be large goes first, in batches.
func (db *DB) DeleteAgent(ctx context.Context, id elizago.ID) error {
	agent, err := sqlstore.AgentNumber(ctx, conn{db}, id)
	if err != nil {
		return err
	}
	if err := db.dropSets(ctx, `agent = ?`, agent); err != nil {
		return err
	}
	err = db.writer.repeat(ctx, func(tx *transaction) (more bool, err error) {
		return db.deleteMemories(tx, `seq IN (SELECT seq FROM memories WHERE agent = ? LIMIT +?)`, agent, purgeBatch)
	})
	if err != nil {
		return err
	}
	err = db.writer.repeat(ctx, func(tx *transaction) (more bool, err error) {
		runs, err := all(tx.pool, sqlstore.ScanValue[int64], `DELETE FROM runs WHERE seq IN (SELECT seq FROM runs WHERE agent = ? LIMIT +?) RETURNING seq`, agent, purgeBatch)
		if err != nil {
			return false, err
		}
		return len(runs) > 0, tx.exec(`DELETE FROM traces WHERE run = ANY ($1)`, runs)
	})
	if err != nil {
		return err
	}
	return db.Installation.DeleteAgent(ctx, id)
}
