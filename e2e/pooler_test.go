package e2e

import (
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

// newPoolerTest returns a server that is still to be given a pooler, and the URL of its database.
func newPoolerTest(t *testing.T) (*server, string) {
	if onPostgres {
		t.Skip("it is on Postgres in the first run too")
	}
	return newServer(t), pgtest.Database(t)
}

func wantNoTablesInPublic(t *testing.T, database string) {
	t.Helper()
	if count := pgtest.Value[int](t, database, `SELECT count(*) FROM pg_tables WHERE schemaname = 'public'`); count > 0 {
		t.Errorf("the schema public has %d tables", count)
	}
}

func TestAPoolerInSessionModeWorks(t *testing.T) {
	s, database := newPoolerTest(t)
	s.usePostgres(pgtest.Pooler(t, database)).start()
	var clients sync.WaitGroup
	for range 30 { // That is more than the pooler has sessions.
		session := s.session("Eliza")
		clients.Go(func() {
			if got := s.say(session, "http", "[say:Here.]"); got.str("agentResponse.text") != "Here." {
				t.Errorf("got %d %s", got.status, got.text)
			}
		})
	}
	clients.Wait()
	session := s.session("Eliza")
	s.want(s.say(session, "http", "[say:Pooled.]"), 201)
	s.succeeds("Wrote", "backup", "backup.zip")
	wantNoTablesInPublic(t, database)
	s.usePostgres(database).startAgain().wantHistory(session, "[say:Pooled.]", "Pooled.")
}

func TestNodesBehindAPoolerKeepEachOthersEdits(t *testing.T) {
	a, b := twoNodes(t, func(t testing.TB) string { return pgtest.Pooler(t, pgtest.Database(t), "default_pool_size = 40") })
	a.withEditedAda()
	b.withCharacter("ada.json", `{"name": "Ada", "bio": ["Rows.", "Reads."]}`).start()
	a.want(a.call("PATCH", agentAt("Ada"), `{"system": "From the first node."}`), 200)
	b.wantAdasEdits("Rows.")
	b.wantPrompt(a.session("Ada"), "From the first node.")
}

func TestAPoolerThatSharesSessionsIsRefused(t *testing.T) {
	s, database := newPoolerTest(t)
	for _, settings := range [][]string{{"pool_mode = transaction"}, {"pool_mode = transaction", "server_round_robin = 1", "min_pool_size = 5"}, {"pool_mode = statement"}} {
		s.usePostgres(pgtest.Pooler(t, database, settings...)).fails("set pool_mode = session", "start", "--port", "0")
	}
	if wantNoTablesInPublic(t, database); pgtest.Value[bool](t, database, `SELECT to_regnamespace('elizago') IS NOT NULL`) {
		t.Error("a refusal has made the schema")
	}
}

func TestTablesThatAPoolerLeftInPublicAreFound(t *testing.T) {
	s, database := newPoolerTest(t)
	dump, err := os.ReadFile("testdata/format1/postgres.sql")
	s.check(err)
	// Only the job queue named its schema.
	strayed := regexp.MustCompile(`elizago\.\w+`).ReplaceAllStringFunc(string(dump), func(name string) string {
		if strings.Contains(name, "river") {
			return name
		}
		return strings.Replace(name, "elizago", "public", 1)
	})
	s.check(pgtest.Exec(database, strayed))
	s.usePostgres(pgtest.Pooler(t, database, "ignore_startup_parameters = search_path")).start().wantFurniture()
	wantNoTablesInPublic(t, database)
}
