package postgres

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

func (s agentStore) SearchMemories(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error) {
	match := sqlstore.MatchAnyWord(sqlstore.PlainWords(text))
	if match == "" {
		return nil, nil
	}
	where := s.MemoryFilter(query)
	wanted := `(SELECT websearch_to_tsquery('words', ` + where.Bind(match) + `))`
	statement := `SELECT ` + sqlstore.MemoryColumns + ` FROM memories WHERE ` + where.String() + ` AND words @@ ` + wanted +
		` ORDER BY ts_rank(words, ` + wanted + `, 1) DESC, seq DESC` + where.Page(query.Limit, query.Offset)
	return sqlstore.All(ctx, s.conn, sqlstore.ScanMemory, statement, where.Args...)
}
