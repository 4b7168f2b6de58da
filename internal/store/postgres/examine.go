package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago/internal/store"
)

// Examine finds out whether [Open] would work. It only reads, and joins no cluster.
func Examine(ctx context.Context, config Config) (found store.Examination, err error) {
	conn, err := config.connect(ctx)
	if err != nil {
		return found, err
	}
	defer conn.Close(ctx)
	found.Summary = fmt.Sprintf("Postgres %s, database %s", conn.PgConn().ParameterStatus("server_version"), conn.Config().Database)
	if err := examineSchema(ctx, conn, config.Salt); err != nil {
		return found, err
	}
	if err := examinePgvector(ctx, conn); err != nil {
		found.Drawback = fmt.Errorf("memories will be recalled by keyword alone: %w", err)
	} else {
		found.Summary += ", with pgvector"
	}
	return found, nil
}

func examineSchema(ctx context.Context, conn *pgx.Conn, salt string) error {
	var readOnly, mayCreate, hasFormat, hasKeyring bool
	err := conn.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::bool,
		coalesce(has_schema_privilege(to_regnamespace($1)::oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE')),
		to_regclass('format') IS NOT NULL, to_regclass('keyring') IS NOT NULL`, schema).Scan(&readOnly, &mayCreate, &hasFormat, &hasKeyring)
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
	case !hasKeyring:
		return nil
	}
	if _, err := readEarlierKey(ctx, conn, salt); !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	return nil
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
