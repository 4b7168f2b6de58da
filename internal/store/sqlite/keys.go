package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// OpenWithKeys is [Open] for data that is encrypted with the folder's key, or with a salt.
// If the database and the keys do not belong together it refuses, and changes nothing.
func OpenWithKeys(ctx context.Context, dir, salt string, keepTraces int) (*DB, *secret.Keyring, error) {
	if err := CheckFolder(ctx, dir, salt); err != nil {
		return nil, nil, err
	}
	db, err := Open(ctx, dir, keepTraces)
	if err != nil {
		return nil, nil, err
	}
	// The key is made after the tables, so a first start that is cut off leaves no key beside an empty database.
	keys, err := secret.OpenKeyring(dir, salt)
	if err == nil {
		err = db.recordKeys(ctx, keys)
	}
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return db, keys, nil
}

const insertKey = `INSERT OR IGNORE INTO needed_keys VALUES (?)`

// recordKeys keeps the list of the keys that the data needs. The one that seals joins it in the
// first commit after it has sealed, so a salt that was set by mistake, and not used, binds nobody.
func (db *DB) recordKeys(ctx context.Context, keys *secret.Keyring) error {
	needed, err := all(db.reader, sqlstore.ScanValue[secret.KeyID], `SELECT id FROM needed_keys`)
	var agents []store.Agent
	if err == nil && len(needed) == 0 { // The data may come from format 1, or from Postgres.
		agents, err = db.Agents(ctx)
	}
	if err != nil {
		return err
	}
	recorded := false
	return db.writer.do(ctx, func(tx *transaction) error {
		db.writer.beforeCommit = func(tx *transaction) error {
			id, used := keys.Used()
			if recorded || !used {
				return nil
			}
			tx.afterCommit(func() { recorded = true })
			return tx.exec(insertKey, string(id))
		}
		for _, agent := range agents {
			if id, ok := keys.KeyOf(agent.SealedCharacter, string(agent.ID)); ok {
				if err := tx.exec(insertKey, string(id)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// CheckFolder refuses a data folder whose database or key has been lost or replaced, or that
// needs another salt. One that is new passes. It only reads, and a server may be using the folder.
func CheckFolder(ctx context.Context, dir, salt string) error {
	key, err := secret.ReadKey(dir)
	if err != nil {
		return fmt.Errorf("encryption key: %w", err)
	}
	path := filepath.Join(dir, FileName)
	err = readOnly(path, func(db *sql.DB) error { return checkKeys(ctx, db, salt, key) })
	switch {
	case errors.Is(err, errNoData) && key == nil:
		return nil
	case errors.Is(err, errNoData):
		return fmt.Errorf("%s is missing or empty, although %s shows that there was an installation; "+
			"put the database back, restore a backup, or delete that key to begin anew", path, secret.KeyFile)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// errNoData is for a database that is missing, or has no tables.
var errNoData = errors.New("it holds no installation")

// readOnly opens a database for read, and leaves its files as they are.
func readOnly(path string, read func(*sql.DB) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// SQLite deletes the log of an empty file, which may be all that is left of the data.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return errNoData
	}
	query := url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(10000)"}}
	// Without a log nobody has it open, and a reader would leave one behind.
	if _, err := os.Stat(path + "-wal"); err != nil {
		query.Set("immutable", "1")
	}
	db, err := sql.Open("sqlite", fileURI(path, query))
	if err != nil {
		return err
	}
	return errors.Join(read(db), db.Close())
}

// CheckKeys refuses a salt and a key with which the data cannot be decrypted.
func (f File) CheckKeys(ctx context.Context, salt string, key []byte) error {
	return checkKeys(ctx, f.DB, salt, key)
}

func checkKeys(ctx context.Context, db *sql.DB, salt string, key []byte) error {
	version, err := readFormat(ctx, db)
	if err != nil {
		return err
	} else if version == 0 {
		return errNoData
	}
	keys, err := secret.NewKeyring([]byte(salt), key)
	if err != nil {
		return err
	}
	if fit, err := keysFit(poolOf(db, 1), keys, !secret.IsBlank(key)); fit || err != nil {
		return err
	}
	ofKey, ofSalt := "is there", "is set"
	if secret.IsBlank(key) {
		ofKey = "is missing or empty"
	}
	if secret.IsBlank([]byte(salt)) {
		ofSalt = "is not set"
	}
	return fmt.Errorf("%w (%s %s, and SECRET_SALT %s). Nothing was changed", secret.ErrWrongKey, secret.KeyFile, ofKey, ofSalt)
}

// keysFit goes by the list of needed keys. Without one it tries the agent that was saved last, since
// format 1 may hold older ones under a key that is gone for good. Without a key file all must open.
func keysFit(p *pool, keys *secret.Keyring, hasKeyFile bool) (bool, error) {
	hasList, err := one(p, sqlstore.ScanValue[bool], `SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'needed_keys')`)
	var needed []secret.KeyID
	if hasList {
		needed, err = all(p, sqlstore.ScanValue[secret.KeyID], `SELECT id FROM needed_keys`)
	}
	if err != nil || len(needed) > 0 {
		return err == nil && !slices.ContainsFunc(needed, func(id secret.KeyID) bool { return !keys.Has(id) }), err
	}
	opens, err := all(p, func(row sqlstore.Row) (ok bool, err error) {
		var agent store.Agent
		err = row.Scan(&agent.ID, &agent.SealedCharacter)
		_, ok = keys.KeyOf(agent.SealedCharacter, string(agent.ID))
		return ok, err
	}, `SELECT id, character FROM agents ORDER BY updated_at DESC, seq DESC`)
	if hasKeyFile && len(opens) > 0 {
		opens = opens[:1]
	}
	return err == nil && !slices.Contains(opens, false), err
}
