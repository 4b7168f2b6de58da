package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/elizago/elizago/internal/store"
)

// Health implements [store.Database]. A file of its own shows a full disk before a write has failed.
func (db *DB) Health(ctx context.Context) error {
	return db.writer.health.Check(ctx, db.common, func() error {
		path := filepath.Join(filepath.Dir(db.lock.Path()), "probe")
		defer os.Remove(path)
		return os.WriteFile(path, make([]byte, store.ProbeBytes), 0o600)
	})
}

// diagnose names the outage behind a failed write, if there is one.
func (w *writer) diagnose(err error) error {
	failure, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return err
	}
	const primary = 0xff // The rest of an extended code says more than matters here.
	switch code := failure.Code(); {
	case code&primary == codes.SQLITE_FULL, code == codes.SQLITE_IOERR_SHMSIZE:
		return w.health.Note(store.ErrDiskFull, err)
	case code&primary == codes.SQLITE_IOERR, code&primary == codes.SQLITE_READONLY:
		return w.health.Note(store.ErrUnwritable, err)
	}
	return err
}
