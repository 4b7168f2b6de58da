package sqlstore

import (
	"context"
	"encoding/json"
	"slices"
)

// Postgres indexes a digest of each key, as the key may be too long for an index.
var cache = NewTable(Table[Bytes, json.RawMessage]{
	Name: "cache", Kind: "cache key", Key: []string{"key"},
	Unique: `agent, {digest|key}`, Match: `agent = $1 AND {digest = sha256($2)|key = $2}`,
	Group: "cache", Detach: func(value *json.RawMessage) { *value = slices.Clone(*value) },
})

// PutCache implements [elizago.CacheStore].
func (s *Store) PutCache(ctx context.Context, key string, value json.RawMessage) error {
	return cache.Put(ctx, s, value, Bytes(key))
}

// UpdateCache implements [elizago.AtomicStore].
func (s *Store) UpdateCache(ctx context.Context, key string, change func(*json.RawMessage, bool) error) error {
	return cache.Update(ctx, s, Bytes(key), change)
}

// Cache implements [elizago.CacheStore].
func (s *Store) Cache(ctx context.Context, key string) (json.RawMessage, error) {
	return cache.Get(ctx, s, Bytes(key))
}

// DeleteCache implements [elizago.CacheStore].
func (s *Store) DeleteCache(ctx context.Context, key string) error {
	return cache.Delete(ctx, s, Bytes(key))
}

// EachCached implements [store.Inspector].
func (s *Store) EachCached(ctx context.Context, prefix string, visit func(key string, value json.RawMessage)) error {
	return s.DB.Query(ctx, func(rows Rows) error {
		for rows.Next() {
			var (
				key   Bytes
				value []byte
			)
			if err := rows.Scan(&key, &value); err != nil {
				return err
			}
			visit(string(key), value)
		}
		return nil
	}, `SELECT key, CASE WHEN {position($1::bytea IN key)|instr(key, $1)} = 1 THEN doc END FROM cache WHERE agent = $2`, Bytes(prefix), s.Agent)
}
