package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/elizago/elizago/internal/store/postgres/node"
)

// useSchema sets the search path with a statement. A pooler refuses it as a parameter of the connection, or drops it.
func useSchema(timeout time.Duration) pgconn.AfterConnectFunc {
	return func(ctx context.Context, conn *pgconn.PgConn) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return orPoolFull(conn.Exec(ctx, `SET search_path = `+schema).Close())
	}
}

// orPoolFull explains the timeout of a connection's first statement, which a pooler holds until it has a session to give.
func orPoolFull(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w; if there is a pooler, give it 20 connections for each node (default_pool_size in PgBouncer)", err)
	}
	return err
}

// connect returns a connection that belongs to no node.
func (c Config) connect(ctx context.Context) (*pgx.Conn, error) {
	pool, err := c.parse()
	if err != nil {
		return nil, err
	}
	// Nothing is set before the session is known to be ours alone.
	config := pool.ConnConfig
	config.AfterConnect = nil
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("%w; check that the server runs, and the URL's names and password", err)
	}
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return nil, errors.Join(fmt.Errorf("its encoding is %s; create it with ENCODING 'UTF8'", encoding), conn.Close(ctx))
	}
	err = checkSession(ctx, conn)
	if err == nil {
		err = useSchema(config.ConnectTimeout)(ctx, conn.PgConn())
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// connectAlone returns a connection that keeps all other nodes from starting until it is closed.
func (c Config) connectAlone(ctx context.Context) (*pgx.Conn, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1, 0)`, node.MigrationLock); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// backend returns the server process that answers a connection. A pooler greets its clients with another number.
func backend(ctx context.Context, conn *pgx.Conn) (pid uint32, err error) {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	err = conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&pid)
	return pid, orPoolFull(err)
}

var errSharedSession = errors.New("it is behind a pooler in transaction or statement mode, and a node needs sessions of its own to hold locks and to listen; " +
	"set pool_mode = session for this database, or connect to Postgres directly")

// sessionProbes is how often checkSession looks. One look is enough for a pool that nobody else is using.
const sessionProbes = 8

// checkSession refuses a pooler that lends out a session between its client's transactions. Whichever
// session such a pooler picks next, either another client gets ours, or we get another.
func checkSession(ctx context.Context, conn *pgx.Conn) error {
	ours, err := backend(ctx, conn)
	if err != nil || ours == conn.PgConn().PID() {
		return err
	}
	other, err := pgx.ConnectConfig(ctx, conn.Config())
	if err != nil {
		return err
	}
	defer other.Close(ctx)
	for range sessionProbes {
		for _, client := range []*pgx.Conn{other, conn} {
			if pid, err := backend(ctx, client); err != nil {
				return err
			} else if (pid == ours) != (client == conn) {
				return errSharedSession
			}
		}
	}
	return nil
}

// dataConnections is the default size of a node's pool. Behind a pooler it leaves room for the
// node's other connections within PgBouncer's default of 20, beyond which they would wait for good.
func dataConnections(ctx context.Context, conn *pgx.Conn) (int32, error) {
	if pid, err := backend(ctx, conn); err != nil || pid == conn.PgConn().PID() {
		return 16, err
	}
	return 8, nil
}

// format1Tables are those that a node of format 1 made in the default schema, if a pooler dropped its search path.
var format1Tables = []string{
	"format", "agents", "entities", "components", "relationships", "worlds", "rooms", "participants", "memories", "embedding_models", "vector_sets",
	"vectors", "tasks", "cache", "runs", "traces", "approvals", "sessions", "uploads", "upload_chunks", "keyring", "nodes", "seats",
}

// reclaimTables moves such an installation into our schema, unless that has one.
func reclaimTables(ctx context.Context, conn *pgx.Conn, salt string) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		var stray string
		err := tx.QueryRow(ctx, `SELECT relnamespace::regnamespace::text FROM pg_class
			WHERE to_regclass('format') IS NULL AND relname = ANY ($1) AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
			GROUP BY relnamespace HAVING count(*) = cardinality($1::name[])`, format1Tables).Scan(&stray)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		script := `ALTER TEXT SEARCH DICTIONARY ` + stray + `.stems SET SCHEMA ` + schema + `; ALTER TEXT SEARCH CONFIGURATION ` + stray + `.words SET SCHEMA ` + schema
		for _, table := range format1Tables {
			script += `; ALTER TABLE ` + stray + `.` + table + ` SET SCHEMA ` + schema
		}
		if _, err := tx.Exec(ctx, script); err != nil {
			return fmt.Errorf("moving the installation from the schema %s to %s: %w", stray, schema, err)
		}
		// A refusal takes the move back.
		if _, err := checkSalt(ctx, conn, salt); err != nil {
			return err
		}
		return checkFormat(ctx, conn, 1)
	})
}
