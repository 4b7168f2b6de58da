//go:build long

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func TestAFrozenNodesWorkMovesAndIsNotDoneTwice(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	for name, s := range map[string]*server{"a": a, "b": b} {
		s.program, s.env = "elizago-beacon", append(slices.Clone(s.env), "NODE="+name)
	}
	a.start()
	session := b.start().session("Eliza")
	b.want(b.say(session, "http", "[do:FLASH:{}]"), 201)
	a.wantReports("lit on a", "flashed on a")

	a.want(a.say(session, "", "[hold:Once.]"), 201)
	<-a.model.held
	a.check(a.process.Process.Signal(syscall.SIGSTOP))
	a.model.release()
	b.want(b.say(session, "http", "[say:Next.]"), 201)
	b.wantReports("lit on b")

	a.check(a.process.Process.Signal(syscall.SIGCONT))
	a.awaitStatus("/health", 200)
	a.want(a.say(session, "http", "[do:FLASH:{}]"), 201)
	a.wantReports("flashed on b")
	a.wantHistory(session, "[do:FLASH:{}]", "Afterwards.", "[hold:Once.]", "Once.", "[say:Next.]", "Next.", "[do:FLASH:{}]", "Afterwards.")
}

func TestNodesOutlastTheirDatabase(t *testing.T) {
	var database *pgtest.Server
	a, b := twoNodes(t, func(t testing.TB) string {
		database = pgtest.NewServer(t)
		return database.Database(t)
	})
	a.start()
	session := b.start().session("Eliza")
	a.want(a.say(session, "", "[hold:Kept.]"), 201)
	<-a.model.held
	database.Crash()
	a.model.release()
	a.want(a.awaitStatus("/health", 503), 503, `"database":"unavailable"`)
	a.want(a.say(session, "http", "[say:Refused.]"), 503, "DATABASE_UNAVAILABLE")
	a.want(a.call("GET", "/healthz", nil), 200)
	for !strings.Contains(b.call("GET", "/health", nil).text, "restarting") { // Until the lease has lapsed.
		time.Sleep(20 * time.Millisecond)
	}

	a.check(database.Start())
	a.awaitStatus("/health", 200)
	b.awaitStatus("/health", 200)
	b.want(b.say(session, "http", "[say:Back.]"), 201)
	a.wantHistory(session, "[hold:Kept.]", "Kept.", "[say:Back.]", "Back.")
}

func TestARollingRestartFailsNoRequest(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database, "SHUTDOWN_NOTICE_MS=3000")
	a.start()
	session, sent := b.start().session("Eliza"), 0
	// As a load balancer would, it sends to each node whose health is good.
	round := func(nodes ...*server) {
		for _, s := range nodes {
			if s.call("GET", "/health", nil).status == 200 {
				sent++
				s.want(s.say(session, "", fmt.Sprintf("[say:%d]", sent)), 201)
				sent++
				s.want(s.say(session, "http", fmt.Sprintf("[say:%d]", sent)), 201, fmt.Sprintf(`"text":"%d"`, sent))
			}
		}
	}
	for _, s := range []*server{a, b} {
		s.check(s.process.Process.Signal(syscall.SIGTERM))
		s.want(s.awaitStatus("/health", 503), 503, "STOPPING")
		s.want(s.say(s.session("Eliza"), "http", "[say:Still served.]"), 201)
		ended := make(chan error, 1)
		go func() { ended <- s.process.Wait() }()
		for len(ended) == 0 {
			round(a, b)
		}
		s.check(<-ended)
		s.start()
		round(a, b)
	}
}
