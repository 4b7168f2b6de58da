// Package sqlite keeps an installation in one SQLite file.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // The driver.

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/keyword"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/uploads"
)

// ErrLocked means that another process has the data folder open.
var ErrLocked = errors.New("in use by another Elizago process")

// DB is an open data folder. No other process can write to it, which keeps its caches exact.
type DB struct {
	*sqlstore.Installation
	common agentStore

	path       string
	lock       *flock.Flock
	reader     *pool
	writer     *writer
	keepTraces int
	alone      cluster.Alone
	uploads    *uploads.Folder

	recents  *recents
	indexes  *indexCache
	answers  *sqlstore.Answers
	keywords *keyword.Cache

	// longScan lets one search at a time read a large set of vectors from disk, which leaves readers for turns.
	longScan chan struct{}
}

var _ store.Database = (*DB)(nil)

// Open creates or opens the database in dir, and holds the folder until Close.
// It keeps the traces of the newest keepTraces runs.
func Open(ctx context.Context, dir string, keepTraces int) (_ *DB, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// The operating system drops this lock with the process, so it is never stale.
	db := &DB{
		lock: flock.New(filepath.Join(dir, "lock")), keepTraces: keepTraces, uploads: uploads.In(dir),
		recents: newRecents(), answers: sqlstore.NewAnswers(), indexes: newIndexCache(maxIndexBytes), longScan: make(chan struct{}, 1),
		keywords: keyword.NewCache(keyword.MaxBytes, 0),
	}
	db.Installation, db.common = sqlstore.NewInstallation(conn{db}, db.answers), db.storeOf(0)
	if locked, err := db.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("data folder %s is %w; stop that one, or choose another folder", dir, ErrLocked)
	}
	path := filepath.Join(dir, FileName)
	db.path = path
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("opening %s: %w", path, err), db.Close())
		}
	}()

	writes, err := openPool(path, 1, "synchronous(FULL)", "secure_delete(ON)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)")
	if err != nil {
		return nil, err
	}
	db.writer = startWriter(writes)
	if err := migrate(ctx, writes.db); err != nil {
		return nil, err
	}
	db.reader, err = openPool(path, max(4, runtime.GOMAXPROCS(0)), "query_only(1)")
	if err != nil {
		return nil, err
	}
	return db, store.UpgradeChannels(ctx, db)
}

func openPool(path string, size int, pragmas ...string) (*pool, error) {
	query := url.Values{"_pragma": append([]string{"busy_timeout(10000)", "temp_store(MEMORY)"}, pragmas...)}
	db, err := sql.Open("sqlite", fileURI(path, query))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return poolOf(db, size), nil
}

func poolOf(db *sql.DB, size int) *pool { return &pool{db: db, slots: make(chan struct{}, size)} }

func fileURI(path string, query url.Values) string {
	// A file URI's path starts with a slash, even before a Windows drive letter.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	return uri.String()
}

// Common implements [store.Database].
func (db *DB) Common() elizago.Store { return db.common }

// Uploads implements [store.Database].
func (db *DB) Uploads() uploads.Store { return db.uploads }

// Cluster implements [store.Database].
func (db *DB) Cluster() cluster.Cluster { return &db.alone }

// Saturated implements [store.Database].
func (db *DB) Saturated() bool { return len(db.reader.slots) == cap(db.reader.slots) }

// Purge implements [store.Database]. What is deleted has been overwritten in the tables, and is left
// in the word index and in the log. The next search of the channels builds the index again.
func (db *DB) Purge(ctx context.Context) error {
	if err := db.writer.exec(ctx, `INSERT INTO channel_words (channel_words) VALUES ('delete-all')`); err != nil {
		return err
	}
	// The writer's connection is never outside a transaction for us.
	own, err := openPool(db.path, 1)
	if err != nil {
		return err
	}
	// Writes wait for this, so it does not outwait a long read, such as a backup's. The log is then overwritten in the course of time.
	_, err = own.db.ExecContext(ctx, `PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)`)
	return errors.Join(err, own.db.Close())
}

// Close finishes the writes under way, and releases the folder.
func (db *DB) Close() error {
	var errs []error
	if db.reader != nil {
		errs = append(errs, db.reader.db.Close())
	}
	if db.writer != nil {
		errs = append(errs, db.writer.close())
	}
	return errors.Join(append(errs, db.lock.Close())...)
}

// purgeBatch is how many memories or runs one write deletes, so that other agents' turns wait little behind it.
const purgeBatch = 256

// agentStore is the part of the database that belongs to one agent. To the shared
// store it adds the writing and caching of memories, and their vectors.
type agentStore struct {
	*sqlstore.Store
	db *DB
}

var (
	_ elizago.AtomicStore  = agentStore{}
	_ elizago.VectorStore  = agentStore{}
	_ store.Inspector      = agentStore{}
	_ store.Searcher       = agentStore{}
	_ store.VectorSearcher = agentStore{}
)

func (db *DB) storeOf(agent int64) agentStore {
	return agentStore{&sqlstore.Store{DB: conn{db}, Agent: agent, Answers: db.answers}, db}
}

// PutAgent implements [store.Agents].
func (db *DB) PutAgent(ctx context.Context, id elizago.ID, sealedCharacter []byte) (elizago.Store, store.Journal, error) {
	if err := sqlstore.RegisterAgent(ctx, conn{db}, id, sealedCharacter); err != nil {
		return nil, nil, err
	}
	return db.OpenAgent(ctx, id)
}

// OpenAgent implements [store.Agents].
func (db *DB) OpenAgent(ctx context.Context, id elizago.ID) (elizago.Store, store.Journal, error) {
	agent, err := sqlstore.AgentNumber(ctx, conn{db}, id)
	if err != nil {
		return nil, nil, err
	}
	data := db.storeOf(agent)
	return data, sqlstore.NewJournal(data.Store, db.keepTraces), nil
}

// DeleteAgent implements [store.Agents]. What may be large goes first, in batches.
func (db *DB) DeleteAgent(ctx context.Context, id elizago.ID) error {
	agent, err := sqlstore.AgentNumber(ctx, conn{db}, id)
	if err != nil {
		return err
	}
	if err := db.dropSets(ctx, `agent = ?`, agent); err != nil {
		return err
	}
	err = db.writer.repeat(ctx, func(tx *transaction) (more bool, err error) {
		return db.deleteMemories(tx, `seq IN (SELECT seq FROM memories WHERE agent = ? LIMIT +?)`, agent, purgeBatch)
	})
	if err != nil {
		return err
	}
	err = db.writer.repeat(ctx, func(tx *transaction) (more bool, err error) {
		runs, err := all(tx.pool, sqlstore.ScanValue[int64], `DELETE FROM runs WHERE seq IN (SELECT seq FROM runs WHERE agent = ? LIMIT +?) RETURNING seq`, agent, purgeBatch)
		if err != nil {
			return false, err
		}
		return len(runs) > 0, tx.exec(`DELETE FROM traces WHERE run = ANY ($1)`, runs)
	})
	if err != nil {
		return err
	}
	return db.Installation.DeleteAgent(ctx, id)
}
