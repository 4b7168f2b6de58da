// Package postgres keeps an installation in a Postgres database, which any number of nodes share.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

const (
	// schema holds all our tables, and is all of the search path, so that no statement can reach another program's.
	schema = "elizago"

	defaultConnectTimeout = 10 * time.Second
)

// Config says which database to open, and how.
type Config struct {
	URL string
	// Salt is SECRET_SALT.
	Salt string
	// DataDir is this node's own folder.
	DataDir string
	// KeepTraces is how many of the newest runs keep their traces.
	KeepTraces int
	// Lease is how long a silent node keeps its work.
	Lease  time.Duration
	Logger *slog.Logger
}

// DB is one node's connection to the database. It caches nothing, as other nodes write too.
type DB struct {
	*sqlstore.Installation
	// conn follows the node from session to session, as what belongs to no agent may.
	conn   conn
	common agentStore

	config   Config
	node     *node.Node
	jobs     jobs
	keys     *secret.Keyring
	pgvector pgvector
}

var _ store.Database = (*DB)(nil)

// Open brings the schema up to date, and joins the cluster.
func Open(ctx context.Context, config Config) (*DB, error) {
	pool, err := config.parse()
	if err != nil {
		return nil, err
	}
	db := &DB{config: config, jobs: jobs{make(chan struct{}, 1)}}
	db.conn = db.session
	db.Installation, db.common = sqlstore.NewInstallation(db.conn, nil), newAgentStore(db.conn, 0)
	err = db.prepare(ctx, pool)
	if err == nil {
		db.node, err = node.Start(ctx, node.Config{Pool: pool, Lease: config.Lease, Logger: config.Logger, Begin: db.startJobs})
	}
	if err != nil {
		return nil, fmt.Errorf("opening the database %q of POSTGRES_URL: %w", pool.ConnConfig.Database, err)
	}
	cluster.Resync.Subscribe(db.node, func(struct{}) { db.jobs.place() })
	if err := store.UpgradeChannels(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// prepare is done by one node at a time.
func (db *DB) prepare(ctx context.Context, pool *pgxpool.Config) error {
	conn, err := db.config.connectAlone(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := reclaimTables(ctx, conn, db.config.Salt); err != nil {
		return err
	}
	if _, err := checkSalt(ctx, conn, db.config.Salt); err != nil {
		return err
	}
	if err := migrate(ctx, conn); err != nil {
		return err
	}
	if !strings.Contains(db.config.URL, "pool_max_conns") {
		pool.MaxConns, err = dataConnections(ctx, conn)
		if err != nil {
			return err
		}
	}
	earlier, err := earlierKey(ctx, conn, db.config.Salt)
	if err == nil {
		db.keys, err = secret.NewKeyring([]byte(db.config.Salt), earlier)
	}
	if err != nil {
		return err
	}
	db.pgvector, err = findPgvector(ctx, conn)
	if err != nil {
		db.config.Logger.Warn("the database has no pgvector, so memories are recalled by keyword alone", "error", err)
	}
	return migrateRiver(ctx, pool)
}

func (c Config) parse() (*pgxpool.Config, error) {
	if secret.IsBlank([]byte(c.Salt)) {
		return nil, errNoSalt
	}
	config, err := pgxpool.ParseConfig(c.URL)
	if err != nil { // Its text may quote the password.
		return nil, errors.New("POSTGRES_URL is not a connection string; write it as postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, defaultConnectTimeout)
	conn.AfterConnect = useSchema(conn.ConnectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "elizago")
	return config, nil
}

// Keys returns the keys that all nodes share.
func (db *DB) Keys() *secret.Keyring { return db.keys }

// Common implements [store.Database].
func (db *DB) Common() elizago.Store { return db.withVectors(db.common) }

// Cluster implements [store.Database].
func (db *DB) Cluster() cluster.Cluster { return db.node }

// Saturated implements [store.Database].
func (db *DB) Saturated() bool {
	stat := db.node.Session().Pool.Stat()
	return stat.AcquiredConns() >= stat.MaxConns()
}

// Health implements [store.Database].
func (db *DB) Health(ctx context.Context) error { return db.node.Health(ctx, db.common) }

// Purge implements [store.Database]. Postgres's own vacuum does what can be done.
func (*DB) Purge(context.Context) error { return nil }

// Close leaves the cluster.
func (db *DB) Close() error {
	db.node.Close()
	return nil
}

func (db *DB) session() *node.Session { return db.node.Session() }
