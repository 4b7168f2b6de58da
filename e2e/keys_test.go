package e2e

import (
	"archive/zip"
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

const (
	keyFile      = ".elizago/secret.key"
	databaseFile = ".elizago/elizago.db"
)

func (s *server) read(name string) string {
	s.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	s.check(err)
	return string(text)
}

func (s *server) withSalt(salt string) *server {
	s.env = append(slices.Clip(s.env), "SECRET_SALT="+salt)
	return s
}

// wantRefusals runs each command that opens the data folder.
func (s *server) wantRefusals(cause string) {
	s.Helper()
	before, args := s.dataFiles(), s.args
	s.fails(cause, "chat", "--message", "Hello")
	s.fails(cause, "start", "--port", "0")
	s.args = nil
	s.fails(cause, "backup", "refused.zip")
	s.fails(cause, "import", "postgres://127.0.0.1:1/none")
	if s.args = args; !maps.Equal(before, s.dataFiles()) {
		s.Fatal("a refusal has changed the data folder")
	}
}

// withEditedAda runs the agent of a file, and gives her a secret and a setting over the API.
func (s *server) withEditedAda() *server {
	s.withCharacter("ada.json", `{"name": "Ada", "bio": ["Sails.", "Reads."]}`).start()
	s.want(s.call("PATCH", agentAt("Ada"), `{"secrets": {"NET_KEY": "a-secret-of-adas"}, "settings": {"APPROVAL_REQUIRED": "PAY"}}`), 200)
	return s
}

func (s *server) wantAdasEdits(more ...string) reply {
	s.Helper()
	return s.want(s.call("GET", agentAt("Ada"), nil), 200, append(more, "NET_KEY", `"APPROVAL_REQUIRED":"PAY"`)...)
}

func TestAWrongKeyChangesNothing(t *testing.T) {
	s := newServer(t).onlyOnSQLite().withSalt("")
	s.withEditedAda().stop()
	key := s.read(keyFile)
	s.lay(keyFile, "the key of another installation")
	s.wantRefusals("another key")
	s.lay(keyFile, "")
	s.wantRefusals("secret.key is missing or empty")
	s.check(os.Remove(filepath.Join(s.dir, keyFile)))
	s.wantRefusals("secret.key is missing or empty")

	s.lay(keyFile, key+"\r\n")
	s.start().want(s.call("PATCH", agentAt("Ada"), `{"system": "Brief."}`), 200)
	s.lay(keyFile, key)
	s.startAgain().wantAdasEdits("Brief.")
}

func TestAWrongSaltChangesNothing(t *testing.T) {
	s := newServer(t).withSalt("pepper")
	s.withEditedAda().stop()
	for _, salt := range []string{"", "\n", "paprika"} {
		s.withSalt(salt).wantRefusals("SECRET_SALT")
	}
	s.withSalt("pepper\n").start().wantAdasEdits()
}

func TestASaltIsNeededOnceItHasEncrypted(t *testing.T) {
	s := newServer(t).onlyOnSQLite().withSalt("")
	s.withEditedAda().withSalt("set by mistake").startAgain()
	s.withSalt("").startAgain()

	// Only a world's secret gets the salt, and no agent's record.
	s.withSalt("pepper").startAgain()
	s.want(s.call("POST", agentAt("Ada")+"/worlds", `{"name": "Quay", "metadata": {"settings": {"WALLET": {"secret": true, "value": "hush-hush"}}}}`), 201)
	s.stop()
	s.withSalt("").wantRefusals("SECRET_SALT is not set")
	s.withSalt("pepper").start().wantAdasEdits()
}

func TestAWrongKeyLeavesFormat1AsItIs(t *testing.T) {
	s := newServer(t).onlyOnSQLite().withSalt("")
	archive, err := zip.OpenReader("testdata/format1/backup.zip")
	s.check(err)
	defer archive.Close()
	s.check(os.CopyFS(filepath.Join(s.dir, ".elizago"), archive))
	s.lay(keyFile, "the key of another installation")
	s.wantRefusals("another key")

	dump, err := os.ReadFile("testdata/format1/postgres.sql")
	s.check(err)
	url := pgtest.Database(t)
	s.usePostgres(url).check(pgtest.Exec(url, string(dump)))
	s.withSalt("paprika").fails("another SECRET_SALT", "start", "--port", "0")
	fixture, _ := filepath.Abs("testdata/format1/backup.zip")
	s.fails("holds an installation already", "restore", fixture)
	if format := pgtest.Value[int](t, url, `SELECT version FROM elizago.format`); format != 1 {
		t.Errorf("a refusal has left format %d", format)
	}
}

// exec runs a script on the database of a server that has stopped.
func (s *server) exec(script string) {
	s.Helper()
	if url := s.variable("POSTGRES_URL"); url != "" {
		s.check(pgtest.Exec(url, "SET search_path = elizago; "+script))
		return
	}
	db, err := sql.Open("sqlite", filepath.Join(s.dir, databaseFile))
	s.check(err)
	defer db.Close()
	_, err = db.Exec(script)
	s.check(err)
}

func (s *server) variable(name string) (value string) {
	for _, entry := range s.env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

func TestARecordThatDoesNotOpenIsNeverOverwritten(t *testing.T) {
	s := newServer(t)
	s.withEditedAda().want(s.createAgent(`{"name": "Bob"}`), 201)
	s.stop()
	// A record opens only under its own id, and so the swap spoils both.
	swap := strings.NewReplacer("ADA", string(elizago.DeriveID("Ada")), "BOB", string(elizago.DeriveID("Bob"))).Replace(
		`UPDATE agents SET id = '' WHERE id = 'ADA'; UPDATE agents SET id = 'ADA' WHERE id = 'BOB'; UPDATE agents SET id = 'BOB' WHERE id = ''`)
	s.exec(swap)
	s.fails("is left as it is", "chat", "--message", "Hello")
	s.fails("is left as it is", "start", "--port", "0")
	s.args = nil
	s.start().want(s.createAgent(`{"name": "Ada"}`), 409, "another key")
	s.want(s.call("PATCH", agentAt("Ada"), `{"system": "New."}`), 404)
	s.stop()
	s.exec(swap)
	s.start().wantAdasEdits()
}

func TestALostDatabaseIsNoNewInstallation(t *testing.T) {
	s := newServer(t).onlyOnSQLite().withSalt("")
	s.start().succeeds("Wrote", "backup", "backup.zip")
	s.kill()
	s.lay(databaseFile, "") // Its log is all that is left.
	s.wantRefusals("is missing or empty")
	s.fails("holds an installation already", "restore", "backup.zip")
	s.check(os.Remove(filepath.Join(s.dir, databaseFile+"-wal")))
	s.check(os.Remove(filepath.Join(s.dir, databaseFile)))
	s.wantRefusals("is missing or empty")

	key := s.read(keyFile)
	s.lay(keyFile, "the key of another installation")
	s.fails("of another installation", "restore", "backup.zip")
	s.lay(keyFile, key)
	s.succeeds("Restored", "restore", "backup.zip")
	s.start().wantAgents("Eliza active")
}

func TestAFirstStartThatWasCutOffGoesOn(t *testing.T) {
	s := newServer(t).onlyOnSQLite().withSalt("")
	s.lay(databaseFile, "")
	s.start().stop()
	// It has made the tables, and no key yet.
	s.exec(`DELETE FROM agents; DELETE FROM needed_keys`)
	s.lay(keyFile, "")
	s.start().wantAgents("Eliza active")
}
