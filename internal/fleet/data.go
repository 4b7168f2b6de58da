package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/sqlite"
)

// shortestLease leaves a heartbeat, of which ten fit in a lease, the time to reach the database.
const shortestLease = time.Second

func (c Config) isShared() bool { return c.Env["POSTGRES_URL"] != "" }

// pluginDir holds what an agent's children are built into, and what they store.
func (c Config) pluginDir(id elizago.ID) string {
	return filepath.Join(c.DataDir, "plugins", string(id))
}

// MakeDataDir keeps a new data folder out of git, as it holds the key. Whoever opens it reports a failure.
func MakeDataDir(dir string) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
	}
}

// openData opens the installation: in Postgres if POSTGRES_URL is set, and else in the data folder.
func (c Config) openData(ctx context.Context) (*engine.Installation, error) {
	MakeDataDir(c.DataDir)
	if c.isShared() {
		return c.openPostgres(ctx)
	}
	installation, err := engine.OpenInstallation(ctx, c.DataDir, c.Env)
	if errors.Is(err, sqlite.ErrLocked) {
		err = fmt.Errorf("%w with --data", err)
	}
	return installation, err
}

// ExamineData finds out whether the data could be opened. It changes and creates nothing.
func (c Config) ExamineData(ctx context.Context) (store.Examination, error) {
	if !c.isShared() {
		return sqlite.Examine(ctx, c.DataDir, c.Env["SECRET_SALT"])
	}
	config, err := c.postgresConfig()
	if err != nil {
		return store.Examination{}, err
	}
	return postgres.Examine(ctx, config)
}

func (c Config) openPostgres(ctx context.Context) (*engine.Installation, error) {
	config, err := c.postgresConfig()
	if err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	return engine.NewInstallation(db, db.Keys()), nil
}

func (c Config) postgresConfig() (postgres.Config, error) {
	keepTraces, badRetention := engine.TraceRetention(c.Env)
	millis, badLease := settings.Positive(c.Env.Get("CLUSTER_LEASE_MS"), 10_000)
	lease := time.Duration(millis) * time.Millisecond
	if lease < shortestLease {
		badLease = fmt.Errorf("setting CLUSTER_LEASE_MS must be at least %d", shortestLease.Milliseconds())
	}
	return postgres.Config{
		URL: c.Env["POSTGRES_URL"], Salt: c.Env["SECRET_SALT"], DataDir: c.DataDir, KeepTraces: keepTraces, Lease: lease, Logger: c.Logger,
	}, errors.Join(badRetention, badLease)
}
