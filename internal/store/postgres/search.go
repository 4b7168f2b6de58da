package postgres

import (
	"context"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/words"
)

// maxIndexedBytes is how much of a memory can be found by keyword. A tsvector holds 1 MiB.
const maxIndexedBytes = 128 << 10

// indexed returns bare words, as Postgres would take an address or a path for one word.
func indexed(text string) string {
	return strings.Join(words.Split(withoutAccents(text[:min(len(text), maxIndexedBytes)])), " ")
}

// withoutAccents changes only Latin letters, as SQLite does. In other scripts a mark may be a vowel.
func withoutAccents(text string) string {
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.Is(unicode.Mn, r) {
			base = r
		} else if unicode.Is(unicode.Latin, base) {
			return -1
		}
		return r
	}, norm.NFD.String(text)))
}

func (s agentStore) SearchMemories(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error) {
	match := words.MatchAny(withoutAccents(text))
	if match == "" {
		return nil, nil
	}
	where := s.MemoryFilter(query)
	wanted := `(SELECT websearch_to_tsquery('words', ` + where.Bind(match) + `))`
	statement := `SELECT ` + sqlstore.MemoryColumns + ` FROM memories WHERE ` + where.String() + ` AND words @@ ` + wanted +
		` ORDER BY ts_rank(words, ` + wanted + `, 1) DESC, seq DESC` + where.Page(query.Limit, query.Offset)
	return sqlstore.All(ctx, s.conn, sqlstore.ScanMemory, statement, where.Args...)
}
