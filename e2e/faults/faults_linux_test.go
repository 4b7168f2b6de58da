//go:build long

package faults

import (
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
}

func newTrial(t *testing.T, program string, nodes int, env ...string) *trial {
	r := &trial{T: t, random: rand.New(rand.NewPCG(*seed, 0)), witness: newWitness(t), stalled: 2 * time.Minute}
	env = append(env, "OPENAI_BASE_URL="+r.witness.URL, "OPENAI_API_KEY=key", "OPENAI_EMBEDDING_MODEL=none", "REFLECTION_INTERVAL=0", "MODEL_RETRY_DELAY_MS=20")
	for range nodes {
		r.nodes = append(r.nodes, newNode(t, program, env))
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
func (r *trial) onSQLite(kills int) *evidence {
	e := r.run(2*kills, map[string]func(){
		"kill1": r.kill, "kill2": r.kill, "kill3": r.kill, "kill4": r.kill, "kill child": r.killChild, "fail model": r.failModel,
		"fill disk": func() { withFullDisk(r.nodes[0].process.Process.Pid, func() { r.linger(time.Second / 2) }) },
		"stop":      func() { r.restart(syscall.SIGTERM) },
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
	r := newTrial(t, buildLedger(t), 1)
	r.judge(r.onSQLite(*kills))
}

func TestThreeNodesOnPostgres(t *testing.T) {
	postgres := pgtest.NewServer(t)
	url := postgres.Database(t)
	r := newTrial(t, buildLedger(t), 3, "POSTGRES_URL="+url, "SECRET_SALT=salt", "CLUSTER_LEASE_MS=2000", "SHUTDOWN_NOTICE_MS=1")
	e := r.run(*faults, map[string]func(){
		"kill1": r.kill, "kill2": r.kill, "kill child": r.killChild, "fail model": r.failModel,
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
			withFullDisk(postgres.PID(), func() { r.linger(time.Second) })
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
