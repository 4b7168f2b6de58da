package sqlstore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store/keyword"
)

// SearchMemories implements [elizago.MemoryStore]. Stop words count only if the text has no others.
func (s *Store) SearchMemories(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error) {
	keywords := words.KeywordsOrAll(text)
	if len(keywords) == 0 {
		return nil, nil
	}
	index, rooms := s.Index(cmp.Or(query.Table, elizago.TableMessages)), []elizago.ID{query.RoomID}
	for pruned := false; ; pruned = true {
		_, seqs, err := index.Search(ctx, query, keywords)
		if err != nil {
			return nil, err
		}
		stored, err := s.MemoriesBySeq(ctx, seqs)
		if err == nil && len(stored) < len(seqs) && !pruned {
			if err = index.Prune(ctx, rooms); err == nil {
				continue
			}
		}
		var found []elizago.Memory
		for _, seq := range seqs {
			if memory, ok := stored[seq]; ok {
				found = append(found, memory)
			}
		}
		return found[min(max(query.Offset, 0), len(found)):], err
	}
}

// MemoriesBySeq implements [store.Searcher].
func (s *Store) MemoriesBySeq(ctx context.Context, seqs []int64) (map[int64]elizago.Memory, error) {
	found := make(map[int64]elizago.Memory, len(seqs))
	if len(seqs) == 0 {
		return found, nil
	}
	// The plus keeps both databases from reading all of the agent's rows through an index.
	return found, s.DB.Query(ctx, func(rows Rows) (err error) {
		for err == nil && rows.Next() {
			var (
				row MemoryRow
				seq int64
			)
			if err = row.Scan(rows, &seq); err == nil {
				found[seq], err = row.Memory()
			}
		}
		return err
	}, `SELECT `+MemoryColumns+`, seq FROM memories WHERE seq = ANY ($1) AND agent + 0 = $2`, seqs, s.Agent)
}

// Index implements [store.Searcher].
func (s *Store) Index(table elizago.Table) keyword.Index {
	return keyword.Index{Cache: s.DB.Keywords(), Table: keyword.Table{Agent: s.Agent, Name: table}, Source: source{s, table}}
}

// source implements [keyword.Source].
type source struct {
	store *Store
	table elizago.Table
}

func (s source) Committed(ctx context.Context) (int64, error) {
	return s.store.DB.LastCommitted(ctx, s.store.Agent)
}

func (s source) ReadNew(ctx context.Context, above int64, known []int64, limit int, visit keyword.Visitor) error {
	where := s.filter(nil)
	where.Add(true, "seq > ?", above)
	where.Add(len(known) > 0, "NOT seq = ANY (?)", known)
	return s.read(ctx, where, ` ORDER BY seq`+where.Page(limit, 0), visit)
}

func (s source) ReadRooms(ctx context.Context, rooms []elizago.ID, visit keyword.Visitor) error {
	if slices.Contains(rooms, keyword.WholeTable) {
		return s.read(ctx, s.filter(nil), ` ORDER BY seq DESC`, visit)
	}
	return s.read(ctx, s.filter(rooms), ` ORDER BY room_id DESC, created_at DESC`, visit)
}

func (s source) Seqs(ctx context.Context, rooms []elizago.ID) ([]int64, error) {
	if slices.Contains(rooms, keyword.WholeTable) {
		rooms = nil
	}
	where := s.filter(rooms)
	return All(ctx, s.store.DB, ScanValue[int64], `SELECT seq FROM memories WHERE `+where.String(), where.Args...)
}

func (s source) filter(rooms []elizago.ID) *Filter {
	return s.store.Select(Selection{elizago.MemoryQuery{Table: s.table}, rooms})
}

func (s source) read(ctx context.Context, where *Filter, order string, visit keyword.Visitor) error {
	return s.store.DB.Query(ctx, func(rows Rows) error {
		var (
			seq, createdAt int64
			m              elizago.Memory
		)
		columns := []any{&seq, &createdAt, (*string)(&m.EntityID), (*string)(&m.RoomID), (*string)(&m.WorldID), (*Bytes)(&m.Content.Text)}
		for more := true; more && rows.Next(); more = visit(seq, &m) {
			if err := rows.Scan(columns...); err != nil {
				return err
			}
			m.CreatedAt = time.UnixMilli(createdAt)
		}
		return nil
	}, `SELECT seq, created_at, entity_id, room_id, world_id, text FROM memories WHERE `+where.String()+order, where.Args...)
}
