// Package sqlite keeps an installation in one SQLite file.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/maphash"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	lru "github.com/hashicorp/golang-lru/v2"
	_ "modernc.org/sqlite" // The driver.

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/uploads"
)

// ErrLocked means that another process has the data folder open.
var ErrLocked = errors.New("in use by another Elizago process")

// DB is an open data folder.
type DB struct {
	lock       *flock.Flock
	reader     *pool
	writer     *writer
	keepTraces int64
	alone      cluster.Alone
	uploads    *uploads.Folder

	recents    *recents
	indexes    *indexCache
	answers    *lru.Cache[any, answer]
	taskTopics topicVersions
	sessions   *lru.Cache[elizago.ID, store.Session]
	// agents maps an agent's seq to its agentStore.
	agents sync.Map

	// longScan lets one search at a time read a large set of vectors from disk, which leaves readers for turns.
	longScan chan struct{}
	// unindexed counts the messages stored since the word index last caught up.
	unindexed atomic.Int64
}

var _ store.Database = (*DB)(nil)

// Open creates or opens the database in dir, and holds the folder until Close.
// It keeps the traces of the newest keepTraces runs.
func Open(ctx context.Context, dir string, keepTraces int) (_ *DB, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// The operating system drops this lock with the process, so it is never stale.
	db := &DB{
		lock: flock.New(filepath.Join(dir, "lock")), keepTraces: int64(keepTraces), uploads: uploads.In(dir),
		recents: newRecents(), indexes: newIndexCache(maxIndexBytes), longScan: make(chan struct{}, 1),
	}
	db.taskTopics.seed = maphash.MakeSeed()
	db.answers, _ = lru.New[any, answer](keptAnswers) // The sizes are positive.
	db.sessions, _ = lru.New[elizago.ID, store.Session](activeSessions)
	if locked, err := db.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("data folder %s is %w; stop that one, or choose another folder", dir, ErrLocked)
	}
	path := filepath.Join(dir, FileName)
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("opening %s: %w", path, err), db.Close())
		}
	}()

	writes, err := openPool(path, 1, "synchronous(FULL)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)")
	if err != nil {
		return nil, err
	}
	db.writer = startWriter(writes)
	if err := migrate(ctx, writes.db); err != nil {
		return nil, err
	}
	db.reader, err = openPool(path, max(4, runtime.GOMAXPROCS(0)), "query_only(1)")
	return db, err
}

func openPool(path string, size int, pragmas ...string) (*pool, error) {
	query := url.Values{"_pragma": append([]string{"busy_timeout(10000)", "temp_store(MEMORY)"}, pragmas...)}
	db, err := sql.Open("sqlite", fileURI(path, query))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &pool{db: db, turns: make(chan struct{}, size)}, nil
}

func fileURI(path string, query url.Values) string {
	// A file URI's path starts with a slash, even before a Windows drive letter.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	return uri.String()
}

// Uploads implements [store.Database].
func (db *DB) Uploads() uploads.Store { return db.uploads }

// Cluster implements [store.Database].
func (db *DB) Cluster() cluster.Cluster { return &db.alone }

// Saturated implements [store.Database].
func (db *DB) Saturated() bool { return len(db.reader.turns) == cap(db.reader.turns) }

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

// agentStore is the part of the database that belongs to one agent.
type agentStore struct {
	*DB
	agent int64
	// Tasks are written often, which must not cost every turn its other answers.
	// notes are the memories that are not messages.
	directory, tasks, notes *section
}

// Common implements [store.Database]. Agents are numbered from 1.
func (db *DB) Common() elizago.Store { return db.storeOf(0) }

func (db *DB) storeOf(agent int64) agentStore {
	part := func(topics *topicVersions) *section { return &section{DB: db, agent: agent, topics: topics} }
	kept, _ := db.agents.LoadOrStore(agent, agentStore{db, agent, part(nil), part(&db.taskTopics), part(nil)})
	return kept.(agentStore)
}
