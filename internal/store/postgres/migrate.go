package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

//go:embed migrations/*.sql
var migrations embed.FS

func migrationNames() []string {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	return names
}

// migrate applies the migrations that the database lacks. The format's version is the number applied.
func migrate(ctx context.Context, conn *pgx.Conn) error {
	names := migrationNames()
	version, err := readVersion(ctx, conn)
	if err != nil {
		return err
	}
	if err := checkFormat(ctx, conn, version); err != nil {
		return err
	}
	for ; version < len(names); version++ {
		script, err := migrations.ReadFile(names[version])
		if err != nil {
			return err
		}
		// Statements that are sent together are one transaction.
		if _, err := conn.Exec(ctx, fmt.Sprintf("%s; UPDATE format SET version = %d", script, version+1)); err != nil {
			return fmt.Errorf("applying %s: %w", names[version], err)
		}
	}
	return nil
}

// checkFormat refuses a format that is too new, and an earlier one whose nodes still
// run, as a migration would change the tables under them.
func checkFormat(ctx context.Context, conn *pgx.Conn, version int) error {
	switch newest := len(migrationNames()); {
	case version > newest:
		return fmt.Errorf("it has format %d, and this release reads up to %d; upgrade Elizago", version, newest)
	case version == 0 || version == newest:
		return nil
	}
	var running bool
	err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM nodes WHERE expires_at > now() AND NOT fenced)`).Scan(&running)
	if err == nil && running {
		err = fmt.Errorf("it has format %d, and nodes of an earlier release still use it; stop them all, and then start this one; "+
			"one that was killed counts until its lease has lapsed", version)
	}
	return err
}

// readVersion creates only what is missing, so that a role which owns the schema needs no other right.
func readVersion(ctx context.Context, conn *pgx.Conn) (version int, err error) {
	var hasSchema, hasFormat bool
	err = conn.QueryRow(ctx, `SELECT to_regnamespace($1) IS NOT NULL, to_regclass('format') IS NOT NULL`, schema).Scan(&hasSchema, &hasFormat)
	if err == nil && !hasSchema {
		_, err = conn.Exec(ctx, `CREATE SCHEMA `+schema)
		if err != nil {
			err = fmt.Errorf("%w; have an administrator run CREATE SCHEMA %s AUTHORIZATION %s", err, schema, pgx.Identifier{conn.Config().User}.Sanitize())
		}
	}
	if err == nil && !hasFormat {
		_, err = conn.Exec(ctx, `CREATE TABLE format (version integer NOT NULL); INSERT INTO format VALUES (0)`)
	}
	if err == nil {
		err = conn.QueryRow(ctx, `SELECT version FROM format`).Scan(&version)
	}
	return version, err
}

func migrateRiver(ctx context.Context, config *pgxpool.Config) error {
	pool, err := pgxpool.NewWithConfig(ctx, config.Copy())
	if err != nil {
		return err
	}
	defer pool.Close()
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Schema: schema, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("setting up the job queue: %w", err)
	}
	return nil
}

// Examine finds out whether [Open] would work. It only reads, and joins no cluster.
func Examine(ctx context.Context, config Config) (found store.Examination, err error) {
	conn, err := config.connect(ctx)
	if err != nil {
		return found, err
	}
	defer conn.Close(ctx)
	found.Summary = fmt.Sprintf("Postgres %s, database %s", conn.PgConn().ParameterStatus("server_version"), conn.Config().Database)
	if err := examineSchema(ctx, conn); err != nil {
		return found, err
	}
	if found.Agents, found.Keys, err = examineAgents(ctx, conn, config.Salt); err != nil {
		return found, err
	}
	if err := examinePgvector(ctx, conn); err != nil {
		found.Drawback = fmt.Errorf("memories will be recalled by keyword alone: %w", err)
	} else {
		found.Summary += ", with pgvector"
	}
	return found, nil
}

func examineSchema(ctx context.Context, conn *pgx.Conn) error {
	var readOnly, mayCreate, hasFormat bool
	err := conn.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::bool,
		coalesce(has_schema_privilege(to_regnamespace($1)::oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE')),
		to_regclass('format') IS NOT NULL`, schema).Scan(&readOnly, &mayCreate, &hasFormat)
	var version int
	if err == nil && hasFormat {
		err = conn.QueryRow(ctx, `SELECT version FROM format`).Scan(&version)
	}
	if err == nil {
		err = checkFormat(ctx, conn, version)
	}
	switch {
	case err != nil:
		return err
	case readOnly:
		return errors.New("the database is read-only; name the primary server")
	case version < len(migrationNames()) && !mayCreate:
		return fmt.Errorf("the role may not create tables; have an administrator run CREATE SCHEMA %s AUTHORIZATION %s", schema, pgx.Identifier{conn.Config().User}.Sanitize())
	}
	return nil
}

func examineAgents(ctx context.Context, conn *pgx.Conn, salt string) ([]store.Agent, *secret.Keyring, error) {
	if installed, err := checkSalt(ctx, conn, salt); err != nil || !installed {
		return nil, nil, err
	}
	earlier, badKey := readEarlierKey(ctx, conn, salt)
	keys, badSalt := secret.NewKeyring([]byte(salt), earlier)
	agents, err := sqlstore.ReadAgents(ctx, direct{conn})
	return agents, keys, errors.Join(badKey, badSalt, err)
}

// examinePgvector foresees what findPgvector will find.
func examinePgvector(ctx context.Context, conn *pgx.Conn) error {
	var recent, usable bool
	err := conn.QueryRow(ctx, `SELECT string_to_array(version, '.')::int[] >= '{0,8}',
			installed OR current_setting('is_superuser')::bool OR trusted AND has_database_privilege(current_database(), 'CREATE')
		FROM pg_available_extensions JOIN pg_available_extension_versions USING (name)
		WHERE name = 'vector' AND version = coalesce(installed_version, default_version)
		UNION ALL SELECT string_to_array(extversion, '.')::int[] >= '{0,8}', true FROM pg_extension WHERE extname = 'vector'`).Scan(&recent, &usable)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return errors.New("the server has no pgvector; install it, and have an administrator run CREATE EXTENSION vector")
	case err != nil:
		return err
	case !recent:
		return errOldPgvector
	case !usable:
		return errors.New("the role may not set up pgvector; have an administrator run CREATE EXTENSION vector")
	}
	return nil
}
