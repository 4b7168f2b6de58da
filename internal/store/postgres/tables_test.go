package postgres

import (
	"slices"
	"testing"

	"github.com/elizago/elizago/internal/store/sqlstore"
)

func TestABackupForgetsNoTable(t *testing.T) {
	db := openNew(t)
	// These belong to the running nodes, or a backup holds them in another form.
	known := []string{"format", "nodes", "leases", "keyring", "uploads", "upload_chunks", "usage_writers"}
	for _, table := range tables {
		known = append(known, table.name)
	}
	existing := must(sqlstore.All(t.Context(), db.conn, sqlstore.ScanValue[string],
		`SELECT tablename FROM pg_tables WHERE schemaname = $1 AND tablename NOT LIKE 'river%' ORDER BY 1`, schema))
	slices.Sort(known)
	if !slices.Equal(existing, known) {
		t.Errorf("the database has %v, and tables.go knows of %v", existing, known)
	}
}
