//go:build long

package faults

import (
	"bytes"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/e2e/smalldisk"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

var (
	seed     = flag.Uint64("seed", 1, "chooses the faults and their moments")
	kills    = flag.Int("kills", 12, "how often the server on SQLite is killed, besides its other faults")
	faults   = flag.Int("faults", 8, "how many faults strike the three nodes on Postgres")
	logBytes = flag.Int("log", 4000, "how much of each node's log a failure shows")
)

const lease = 2 * time.Second

// trial is a run of faults against some nodes.
type trial struct {
	*testing.T
	random  *rand.Rand
	witness *witness
	nodes   []*node
	// stalled is how long the clients may go without an outcome.
	stalled time.Duration
	// floods has a child flood its server once, ahead of the other faults. That takes several seconds.
	floods bool
}

// newTrial starts a node in each folder.
func newTrial(t *testing.T, program string, dirs []string, env ...string) *trial {
	r := &trial{T: t, random: rand.New(rand.NewPCG(*seed, 0)), witness: newWitness(t), stalled: 2 * time.Minute}
	env = append(env, "OPENAI_BASE_URL="+r.witness.URL, "OPENAI_API_KEY=key", "OPENAI_EMBEDDING_MODEL=none", "REFLECTION_INTERVAL=0", "MODEL_RETRY_DELAY_MS=20")
	for _, dir := range dirs {
		r.nodes = append(r.nodes, newNode(t, program, dir, env))
	}
	return r
}

func (r *trial) anyNode() *node { return r.nodes[r.random.IntN(len(r.nodes))] }

// linger is how long a fault lasts.
func (r *trial) linger(most time.Duration) { time.Sleep(time.Duration(r.random.Int64N(int64(most)))) }

func (r *trial) restart(signal syscall.Signal) {
	n := r.anyNode()
	n.end(signal)
	n.start()
}

func (r *trial) kill() { r.restart(syscall.SIGKILL) }

// killChild waits for a child to run an action, and makes sure that the process is still that child.
func (r *trial) killChild() {
	for deadline := time.Now().Add(r.stalled); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		child, _ := os.FindProcess(int(r.witness.child.Swap(0))) // On Unix it always succeeds.
		if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", child.Pid)); program == r.nodes[0].program+"-child" && child.Kill() == nil {
			return
		}
	}
	r.Log("there was no child to kill")
}

func (r *trial) failModel() {
	r.witness.failing.Store(true)
	r.linger(time.Second / 2)
	r.witness.failing.Store(false)
}

// flood has a child ask for 8 GB and stop reading, and waits until its server has ended it.
func (r *trial) flood(ctx context.Context) {
	select {
	case child := <-r.witness.flooders:
		for syscall.Kill(child, 0) == nil && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	case <-ctx.Done():
	}
	for _, n := range r.nodes {
		peak := n.peakMemory()
		if r.Logf("%d MB at most during the flood", peak); peak > 1000 {
			r.Error("the server took on what its child asked for")
		}
	}
}

// wrongKeyFile starts the server with another installation's key, which must change no byte of the database.
func (r *trial) wrongKeyFile() {
	n := r.nodes[0]
	n.end(syscall.SIGKILL)
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(n.dir, ".elizago", name))
		check(r.T, err)
		return content
	}
	database := func() []byte { return append(read("elizago.db"), read("elizago.db-wal")...) }
	path, key, before := filepath.Join(n.dir, ".elizago", "secret.key"), read("secret.key"), database()
	wrong := slices.Clone(key)
	slices.Reverse(wrong)
	check(r.T, os.WriteFile(path, wrong, 0o600))
	n.startWithWrongKey()
	if !bytes.Equal(database(), before) {
		r.Error("a start with the wrong key changed the database")
	}
	check(r.T, os.WriteFile(path, key, 0o600))
	n.start()
}

// newDisk returns a folder, and a way to fill its disk for a while. Only root can have a real one.
func newDisk(t *testing.T, megabytes int) (dir string, fill func(writer int, meanwhile func())) {
	if os.Geteuid() != 0 && os.Getenv("CI") == "" {
		t.Log("run this test as root to have it fill a real disk; until then, writes fail in its place")
		return t.TempDir(), withFailingWrites
	}
	disk := smalldisk.Mount(t, megabytes)
	return disk.Dir, func(_ int, meanwhile func()) {
		defer disk.Fill()()
		meanwhile()
	}
}

// run strikes count times, with each fault in every round, and lets the clients get on in between.
func (r *trial) run(count int, kinds map[string]func()) *evidence {
	ctx, giveUp := context.WithCancel(r.Context())
	defer giveUp()
	c, stop := &clients{nodes: r.nodes, outcomes: make(chan struct{})}, make(chan struct{})
	var talking sync.WaitGroup
	for room := range rooms {
		talking.Go(func() { c.talk(ctx, room, stop) })
	}
	watchdog := time.AfterFunc(r.stalled, giveUp)
	defer watchdog.Stop()
	if r.floods {
		r.flood(ctx)
	}
	names, struck := slices.Sorted(maps.Keys(kinds)), map[string]int{}
	for i := 0; i < count && ctx.Err() == nil; i++ {
		if i%len(names) == 0 {
			r.random.Shuffle(len(names), func(a, b int) { names[a], names[b] = names[b], names[a] })
		}
		for range rooms {
			select {
			case <-c.outcomes:
			case <-ctx.Done():
			}
		}
		r.linger(50 * time.Millisecond)
		name := names[i%len(names)]
		kinds[name]()
		struck[strings.TrimRight(name, "0123456789")]++
		watchdog.Reset(r.stalled)
	}
	close(stop)
	talking.Wait()
	for _, n := range r.nodes {
		n.end(syscall.SIGKILL)
	}
	r.Logf("seed %d: %v", *seed, struck)
	r.witness.Close()
	return &evidence{receipts: c.receipts, effects: r.witness.effects, stalled: ctx.Err() != nil}
}

func (r *trial) judge(e *evidence) {
	tally := e.tally()
	r.Logf("%d messages, %d effects: %v", len(e.receipts), len(e.effects), tally)
	for _, violation := range e.violations() {
		r.Error(violation)
	}
	if tally[elizago.StatusCompleted] < len(e.receipts)/2 {
		r.Error("too few turns were completed to prove anything")
	}
}

// onSQLite kills the server so many times, and has one other fault for each kill.
func (r *trial) onSQLite(kills int, fill func(writer int, meanwhile func())) *evidence {
	briefly := func() { r.linger(time.Second / 2) }
	e := r.run(2*kills, map[string]func(){
		"kill1": r.kill, "kill2": r.kill, "kill3": r.kill, "kill4": r.kill, "wrong key": r.wrongKeyFile, "kill child": r.killChild, "fail model": r.failModel,
		"fill disk":   func() { fill(r.nodes[0].process.Process.Pid, briefly) },
		"fail writes": func() { withFailingWrites(r.nodes[0].process.Process.Pid, briefly) },
		"stop":        func() { r.restart(syscall.SIGTERM) },
	})
	db, err := sql.Open("sqlite", filepath.Join(r.nodes[0].dir, ".elizago", "elizago.db"))
	check(r.T, err)
	defer db.Close()
	var verdict string
	if check(r.T, db.QueryRow(`PRAGMA integrity_check`).Scan(&verdict)); verdict != "ok" {
		r.Errorf("the database is damaged: %s", verdict)
	}
	e.read(r.T, db)
	return e
}

func TestOneServerOnSQLite(t *testing.T) {
	dir, fill := newDisk(t, 64+*kills)
	r := newTrial(t, buildLedger(t), []string{dir})
	r.floods = true
	r.judge(r.onSQLite(*kills, fill))
}

func TestThreeNodesOnPostgres(t *testing.T) {
	program, dirs := buildLedger(t), []string{t.TempDir(), t.TempDir(), t.TempDir()}
	dir, fill := newDisk(t, 192+8**faults)
	t.Setenv("TMPDIR", dir) // Postgres is made there.
	postgres := pgtest.NewServer(t)
	url := postgres.Database(t)
	r := newTrial(t, program, dirs, "POSTGRES_URL="+url, "SECRET_SALT=salt", "CLUSTER_LEASE_MS=2000", "SHUTDOWN_NOTICE_MS=1")
	r.floods = true
	e := r.run(*faults, map[string]func(){
		"wrong key": func() {
			const agents = `SELECT md5(string_agg(agents::text, '')) FROM elizago.agents`
			n := r.anyNode()
			n.end(syscall.SIGKILL)
			before := pgtest.Value[string](t, url, agents)
			if n.startWithWrongKey("SECRET_SALT=pepper"); pgtest.Value[string](t, url, agents) != before {
				t.Error("a start with the wrong key changed an agent's record")
			}
			n.start()
		},
		"kill": r.kill, "kill child": r.killChild, "fail model": r.failModel,
		"stop": func() { r.restart(syscall.SIGTERM) },
		"freeze": func() {
			n := r.anyNode()
			n.signal(syscall.SIGSTOP)
			time.Sleep(lease / 2)
			r.linger(2 * lease)
			n.signal(syscall.SIGCONT)
		},
		"crash Postgres": func() {
			postgres.Crash()
			r.linger(lease)
			check(t, postgres.Start())
		},
		"fill disk": func() {
			fill(postgres.PID(), func() { r.linger(time.Second) })
			if postgres.Start() != nil { // It ends if it cannot recover from a failed write.
				check(t, postgres.Start())
			}
		},
	})
	if output, err := exec.Command("pg_amcheck", "--install-missing", "--heapallindexed", "--schema=elizago", url).CombinedOutput(); err != nil {
		t.Errorf("the database is damaged: %v: %s", err, output)
	}
	db, err := sql.Open("pgx", url+"&search_path=elizago")
	check(t, err)
	defer db.Close()
	e.read(t, db)
	r.judge(e)
}
