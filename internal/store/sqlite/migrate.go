package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the migrations that the database lacks, each in a transaction.
// The format's version is the number of migrations applied.
func migrate(ctx context.Context, db *sql.DB) error {
	version, names, err := readFormat(ctx, db)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(names); version++ {
		script, err := migrations.ReadFile(names[version])
		if err != nil {
			return err
		}
		// On failure Open closes the connection, which rolls the transaction back.
		if _, err := db.ExecContext(ctx, fmt.Sprintf("BEGIN; %s; PRAGMA user_version = %d; COMMIT", script, version+1)); err != nil {
			return fmt.Errorf("applying %s: %w", names[version], err)
		}
	}
	return nil
}

// readFormat returns the database's version and the names of all migrations, unless it is newer than they are.
func readFormat(ctx context.Context, db *sql.DB) (version int, names []string, err error) {
	names, _ = fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
	if err == nil && version > len(names) {
		err = fmt.Errorf("it has format %d, and this release reads up to %d; upgrade Elizago", version, len(names))
	}
	return version, names, err
}
