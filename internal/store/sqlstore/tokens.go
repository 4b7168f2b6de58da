package sqlstore

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// tokenStore caches nothing, so a revocation holds at once.
type tokenStore struct{ common *Store }

// Tokens implements [store.Database].
func (in *Installation) Tokens() store.Tokens { return tokenStore{in.common} }

var tokens = NewTable(Table[string, store.Token]{
	Name: "tokens", Kind: "token", Key: []string{"id"}, Global: true,
	Columns: []string{"agent_id", "entity_id", "expires_at"},
	Values:  func(t *store.Token) []any { return []any{t.AgentID, t.EntityID, t.ExpiresAt.UnixMilli()} },
})

func (s tokenStore) PutToken(ctx context.Context, token store.Token) error {
	if err := Exec(ctx, s.common.DB, SQL(`DELETE FROM tokens WHERE expires_at < $1`, time.Now().UnixMilli())); err != nil {
		return err
	}
	return tokens.Put(ctx, s.common, token, token.ID)
}

func (s tokenStore) Token(ctx context.Context, id string) (store.Token, error) {
	return tokens.Get(ctx, s.common, id)
}

func (s tokenStore) Tokens(ctx context.Context, query store.TokenQuery) ([]store.Token, error) {
	var where Filter
	where.Add(true, "expires_at > ?", time.Now().UnixMilli())
	where.Add(query.AgentID != "", "agent_id = ?", query.AgentID)
	where.Add(query.EntityID != "", "entity_id = ?", query.EntityID)
	text := `SELECT doc FROM tokens WHERE ` + where.String() + ` ORDER BY expires_at DESC, id` + where.Page(query.Limit, query.Offset)
	return All(ctx, s.common.DB, ScanDoc[store.Token], text, where.Args...)
}

func (s tokenStore) DeleteToken(ctx context.Context, id string) error {
	return tokens.Delete(ctx, s.common, id)
}

func (s tokenStore) RevokeTokens(ctx context.Context, entity elizago.ID) (int, error) {
	now := time.Now().UnixMilli()
	count, err := One(ctx, s.common.DB, ScanValue[int], `SELECT count(*) FROM tokens WHERE entity_id = $1 AND expires_at > $2`, entity, now)
	if err != nil {
		return 0, err
	}
	return count, Exec(ctx, s.common.DB, SQL(`DELETE FROM tokens WHERE entity_id = $1`, entity),
		SQL(`INSERT INTO revocations (subject, revoked_at) VALUES ($1, $2) ON CONFLICT (subject) DO UPDATE SET revoked_at = $2`, subject(entity), now))
}

func (s tokenStore) TokensRevokedAt(ctx context.Context, entity elizago.ID) (time.Time, error) {
	at, err := One(ctx, s.common.DB, ScanValue[int64], `SELECT revoked_at FROM revocations WHERE subject = $1`, subject(entity))
	if errors.Is(err, elizago.ErrNotFound) {
		return time.Time{}, nil
	}
	return time.UnixMilli(at), err
}

// subject is a hash, as a revocation outlasts the erasure of its person.
func subject(entity elizago.ID) string {
	sum := sha256.Sum256([]byte(entity))
	return hex.EncodeToString(sum[:])
}
