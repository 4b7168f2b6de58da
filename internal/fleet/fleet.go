// Package fleet runs the agents of one process, and remembers which should run in the next.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/sqlite"
)

// Config is what [Open] needs. [Fleet.Reload] can replace Blueprints, Plugins and Env.
type Config struct {
	// Blueprints are the agents that the command line asks for. There is at least one.
	Blueprints []Blueprint
	// CharacterFiles has the files of the blueprints, which no child may read.
	CharacterFiles []string
	// Plugins are loaded by every agent, besides its character's.
	Plugins []string
	Catalog catalog.Catalog
	Env     settings.Environment
	DataDir string
	Logger  *slog.Logger
	// Grace is how long stopping waits for turns.
	Grace time.Duration
	// FromSource compiles the author's own TypeScript packages, even if they are built.
	FromSource bool
}

// FrontEnd is how people reach the agents: the server, or the terminal.
type FrontEnd struct {
	Plugin elizago.Plugin
	Hooks  engine.Hooks
	// OpenPort is where it takes any caller for the operator, or 0.
	OpenPort int
}

// Fleet starts, changes, stops and deletes the agents of this process. Once launched it is
// safe for concurrent use. Operations on one agent run one at a time, and hold up no other agent.
type Fleet struct {
	records
	config   Config
	roster   roster
	starter  starter
	follower follower
	// named are the agents of the latest launch or reload.
	named []Blueprint

	// retention is set by a launch.
	retention atomic.Pointer[engine.Sweeper]

	// life ends when the fleet begins to stop.
	life context.Context
	end  context.CancelCauseFunc
}

// Open opens the data, and starts nothing.
func Open(ctx context.Context, config Config) (*Fleet, error) {
	if _, err := engine.RetentionDays(config.Env.Get); err != nil {
		return nil, err
	}
	installation, err := config.openData(ctx)
	if err != nil {
		return nil, err
	}
	f := &Fleet{records: records{installation, config.Logger}, config: config, roster: roster{members: map[elizago.ID]*member{}}}
	f.starter = starter{config: config, installation: installation, roster: &f.roster}
	f.starter.configure(config.Env, config.Plugins)
	f.follower = follower{f, make(chan struct{}, 1)}
	f.life, f.end = context.WithCancelCause(context.Background())
	return f, nil
}

// Installation returns the data that the agents share.
func (f *Fleet) Installation() *engine.Installation { return f.installation }

// Env returns the environment in which agents start.
func (f *Fleet) Env() settings.Environment { return f.starter.setup.Load().env }

// Running lists the agents that run: those of the command line, and then the others,
// oldest first. The list is shared, so do not change it.
func (f *Fleet) Running() []*engine.Agent { return f.roster.runningAgents() }

// Agent finds an agent that runs. One that is restarting counts, and passes messages on.
func (f *Fleet) Agent(id elizago.ID) (*engine.Agent, bool) {
	condition, _ := f.Condition(id) // Without a member there is no agent either.
	return condition.Agent, condition.Agent != nil
}

// Condition is the state of an agent at one moment.
type Condition struct {
	// Agent and Children are nil unless it runs.
	Agent    *engine.Agent
	Children *loader.Children
	// Failure is why it does not run, if its latest start failed.
	Failure error
}

// Condition does not wait for a start or a stop that is under way.
func (f *Fleet) Condition(id elizago.ID) (Condition, error) { return f.roster.condition(id) }

// Stop drains all agents at once, and refuses to manage them from then on. Their data
// stays open for those who still read it. A second call waits for the first.
func (f *Fleet) Stop() error {
	f.end(elizago.ErrStopped)
	if sweeper := f.retention.Load(); sweeper != nil {
		sweeper.Stop()
	}
	ctx, cancel := context.WithTimeout(context.Background(), f.config.Grace)
	defer cancel()
	return f.eachInstance(func(running *instance) error { return running.agent.Stop(ctx) })
}

// Close ends the child processes, and releases the data. Call Stop first.
func (f *Fleet) Close() error {
	return errors.Join(f.eachInstance(func(running *instance) error {
		running.children.Close()
		return nil
	}), f.installation.Close())
}

// eachInstance visits the running agents in parallel, each once what is being done to it has ended.
func (f *Fleet) eachInstance(visit func(*instance) error) error {
	members := f.roster.list()
	errs := make([]error, len(members))
	var group sync.WaitGroup
	for i, m := range members {
		group.Go(func() {
			m.Lock()
			defer m.Unlock()
			if running := m.running.Load(); running != nil {
				errs[i] = visit(running)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// shortestLease leaves a heartbeat, of which ten fit in a lease, the time to reach the database.
const shortestLease = time.Second

func (c Config) isShared() bool { return c.Env["POSTGRES_URL"] != "" }

// pluginDir holds what an agent's children are built into, and what they store.
func (c Config) pluginDir(id elizago.ID) string {
	return filepath.Join(c.DataDir, "plugins", string(id))
}

// removePluginDir also removes the folders that a child has made read-only, as Go does with its downloads.
func (c Config) removePluginDir(id elizago.ID) error {
	if err := os.RemoveAll(c.pluginDir(id)); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	root, err := os.OpenRoot(c.pluginDir(id))
	if err != nil {
		return err
	}
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return root.Chmod(name, 0o700)
	})
	return errors.Join(err, root.Close(), os.RemoveAll(c.pluginDir(id)))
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
	millis, badLease := settings.Between(c.Env.Get("CLUSTER_LEASE_MS"), 10_000, int(shortestLease.Milliseconds()), math.MaxInt32)
	lease := time.Duration(millis) * time.Millisecond
	return postgres.Config{
		URL: c.Env["POSTGRES_URL"], Salt: c.Env["SECRET_SALT"], DataDir: c.DataDir, KeepTraces: keepTraces, Lease: lease, Logger: c.Logger,
	}, errors.Join(badRetention, badLease)
}
