package sqlite

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/vector"
)

var _ store.Inspector = agentStore{}

// Tables hops from name to name, where DISTINCT would read every row.
func (s agentStore) Tables(context.Context) ([]elizago.Table, error) {
	return all(s.reader, scanValue[elizago.Table], `
		WITH RECURSIVE tables (name) AS (
			SELECT ''
			UNION ALL
			SELECT (SELECT min(tbl) FROM memories WHERE agent = ? AND tbl > name) FROM tables WHERE name IS NOT NULL
		)
		SELECT name FROM tables WHERE name <> ''`, s.agent)
}

func (s agentStore) Embedding(_ context.Context, memory elizago.ID) ([]float32, error) {
	codes, err := one(s.reader, scanValue[[]byte], `
		SELECT codes FROM memories CROSS JOIN vector_sets USING (agent, tbl) CROSS JOIN vectors ON set_id = vector_sets.id AND memory = seq
		WHERE agent = ? AND memories.id = ? AND model IS NOT NULL ORDER BY set_id DESC LIMIT 1`, s.agent, memory)
	if errors.Is(err, elizago.ErrNotFound) {
		return nil, nil
	}
	return vector.Decode(codes).Values(), err
}
