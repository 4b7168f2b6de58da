package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago/internal/store/postgres/node"
)

const (
	// maxWidth is the most dimensions that pgvector compares, and maxIndexedWidth that it indexes.
	maxWidth, maxIndexedWidth = 16000, 4000
	// indexedFrom is the size from which a set has an index. Each index slows all planning a little.
	indexedFrom = 1000
)

var errOldPgvector = errors.New("pgvector is older than 0.8; install a later one, and have an administrator run ALTER EXTENSION vector UPDATE")

// pgvector is the quoted name of the extension's schema, or empty if it cannot be used.
type pgvector string

// findPgvector creates the extension if it may. The error says what an operator can do.
func findPgvector(ctx context.Context, conn *pgx.Conn) (found pgvector, err error) {
	var recent bool
	look := func() error {
		return conn.QueryRow(ctx, `SELECT extnamespace::regnamespace::text, string_to_array(extversion, '.')::int[] >= '{0,8}'
			FROM pg_extension WHERE extname = 'vector'`).Scan(&found, &recent)
	}
	err = look()
	if errors.Is(err, pgx.ErrNoRows) {
		if _, err := conn.Exec(ctx, `CREATE EXTENSION IF NOT EXISTS vector SCHEMA public`); err != nil {
			return "", fmt.Errorf("%w; install pgvector, and have an administrator run CREATE EXTENSION vector", err)
		}
		err = look()
	}
	if err == nil && !recent {
		return "", errOldPgvector
	}
	return found, err
}

func (p pgvector) cast(width int, array string) string {
	return fmt.Sprintf("(%s::%s.halfvec(%d))", array, p, width)
}

// distance is the cosine distance of two arrays.
func (p pgvector) distance(width int, a, b string) string {
	return fmt.Sprintf("%s OPERATOR(%s.<=>) %s", p.cast(width, a), p, p.cast(width, b))
}

// maintainIndexes builds an HNSW index for each set that has grown large. It drops those whose
// set has gone, or whose build was cut off. Neither holds up a write.
func (p pgvector) maintainIndexes(ctx context.Context, s *node.Session) error {
	conn, err := s.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	var alone bool
	if err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1, 0)`, node.IndexLock).Scan(&alone); err == nil && !alone {
		conn.Release()
		return nil
	}
	defer func() { _ = conn.Hijack().Close(ctx) }() // That frees the lock.
	rows, _ := conn.Query(ctx, `SELECT 'DROP INDEX CONCURRENTLY ' || indexrelid::regclass FROM pg_index
		WHERE indrelid = 'vectors'::regclass AND indexrelid::regclass::text LIKE 'nearest\_%'
		AND NOT (indisvalid AND EXISTS (SELECT FROM vector_sets WHERE 'nearest_' || id = indexrelid::regclass::text))`)
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	rows, _ = conn.Query(ctx, `SELECT id, width FROM vector_sets sets WHERE width BETWEEN 1 AND $1 AND to_regclass('nearest_' || id) IS NULL
		AND EXISTS (SELECT FROM vectors WHERE set_id = sets.id OFFSET $2)`, maxIndexedWidth, indexedFrom-1)
	statements, err = pgx.AppendRows(statements, rows, func(row pgx.CollectableRow) (string, error) {
		set, err := scanVectorSet(row)
		return fmt.Sprintf(`CREATE INDEX CONCURRENTLY nearest_%d ON vectors USING hnsw (%s %s.halfvec_cosine_ops) WHERE set_id = %[1]d`,
			set.ID, p.cast(set.Width, "direction"), p), err
	})
	for i := 0; i < len(statements) && err == nil; i++ {
		_, err = conn.Exec(ctx, statements[i])
	}
	return err
}
