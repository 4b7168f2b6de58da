package e2e

import (
	"archive/zip"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func (s *server) succeeds(want string, args ...string) {
	s.Helper()
	if output, err := s.command(args...).CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
		s.Fatalf("%s gave %v: %s", args, err, output)
	}
}

func (s *server) fails(want string, args ...string) {
	s.Helper()
	if output, err := s.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
		s.Fatalf("%s gave %v: %s", args, err, output)
	}
}

var harbour = messagingAPI + "/channels/" + string(elizago.DeriveID("harbour"))

// furnish stores one of most things. The fixtures of format 1 hold the same.
func (s *server) furnish() {
	s.want(s.createAgent(`{"name": "Bob", "bio": "Mends nets.", "secrets": {"NET_KEY": "a-secret-of-bobs"}}`), 201)
	s.tellAgent("Bob", "start")
	s.session("Bob")
	file := s.want(s.uploadFile(harbour+"/upload-media", "tides.txt", "text/plain", "High at noon."), 200).str("data.url")
	s.want(s.call("POST", harbour+"/messages", object{
		"author_id": user, "content": "[say:Noted.] The café moors the Petrel.", "transport": "http", "message_server_id": defaultServer,
		"metadata": object{"isDm": true, "targetUserId": elizago.DeriveID("Bob"), "file": file},
	}), 201, "Noted.")
	for !strings.Contains(s.call("GET", bobsMessages+"&includeEmbedding=true", nil).text, `"embedding":[0.9`) { //nolint:revive // It is made in the background.
	}
}

var bobsMessages = "/api/memory/" + string(elizago.DeriveID("Bob")) + "/memories?tableName=messages"

func (s *server) wantFurniture() {
	s.Helper()
	s.wantAgents("Bob active, Eliza active")
	s.want(s.call("GET", agentAt("Bob"), nil), 200, "Mends nets.", "NET_KEY")
	s.wantLog(harbour, "[say:Noted.] The café moors the Petrel.", "Noted.")
	file := s.call("GET", harbour+"/messages", nil).str("data.messages.1.metadata.file")
	s.want(s.call("GET", file, nil), 200, "High at noon.")
	s.want(s.call("GET", bobsMessages+"&includeEmbedding=true", nil), 200, `"embedding":[0.9`)
	s.want(s.call("POST", messagingAPI+"/messages/search", object{"query": "mooring"}), 200, "Petrel")
	run := s.want(s.call("GET", agentAt("Bob")+"/runs", nil), 200, `"completed"`).str("data.runs.0.runId")
	s.want(s.call("GET", agentAt("Bob")+"/runs/"+run, nil), 200, "Mends nets.")
	s.wantPrompt(s.session("Bob"), "Mends nets.")
	s.want(s.call("GET", bobsMessages+"&search=cafes", nil), 200, "Petrel")
}

func TestABackupMovesAnInstallationBothWays(t *testing.T) {
	first := newServer(t, "OPENAI_EMBEDDING_MODEL=ruler").onlyOnSQLite()
	first.env = append(first.env, "SECRET_SALT=")
	first.start().furnish()
	session := first.session("Eliza")
	first.want(first.say(session, "", "[hold:Moved.]"), 201)
	<-first.model.held
	old, next := filepath.Join(t.TempDir(), "old.zip"), filepath.Join(t.TempDir(), "next.zip")
	first.succeeds("keep it private", "backup", old)
	first.fails("exists", "backup", old)
	first.fails("holds an installation already", "restore", old)
	first.kill()
	first.model.release()

	second := serverFor(t, first.model).usePostgres(pgtest.Database(t))
	second.fails("holds no installation", "backup", next)
	second.succeeds("POSTGRES_URL", "restore", old)
	second.start().wantFurniture()
	second.want(second.say(session, "http", "[say:Next.]"), 201)
	second.fails("holds an installation already", "restore", old)
	second.succeeds("the same SECRET_SALT", "backup", next)

	third := serverFor(t, first.model).onlyOnSQLite()
	third.env = append(third.env, "SECRET_SALT=wrong")
	third.fails("set the one with which it was made", "restore", next)
	third.usePostgres("").succeeds(".elizago", "restore", next)
	third.start().wantHistory(session, "[hold:Moved.]", "Moved.", "[say:Next.]", "Next.")
	third.wantFurniture()
}

// eachFormat1 runs a test on an installation of format 1, in each way that one can arrive.
func eachFormat1(t *testing.T, dir string, test func(*server)) {
	t.Parallel()
	fixture, _ := filepath.Abs(filepath.Join(dir, "backup.zip"))
	for name, lay := range map[string]func(*server){
		"backup into SQLite":   func(s *server) { s.onlyOnSQLite().succeeds("Restored", "restore", fixture) },
		"backup into Postgres": func(s *server) { s.usePostgres(pgtest.Database(s.T)).succeeds("Restored", "restore", fixture) },
		"SQLite": func(s *server) {
			archive, err := zip.OpenReader(fixture)
			s.check(err)
			defer archive.Close()
			s.onlyOnSQLite().check(os.CopyFS(filepath.Join(s.dir, ".elizago"), archive))
		},
		"Postgres": func(s *server) {
			dump, err := os.ReadFile(filepath.Join(dir, "postgres.sql"))
			s.check(err)
			url := pgtest.Database(s.T)
			s.usePostgres(url).check(pgtest.Exec(url, string(dump)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			lay(s)
			test(s)
		})
	}
}

func TestFormat1KeepsOpening(t *testing.T) {
	eachFormat1(t, "testdata/format1", func(s *server) {
		s.start()
		s.want(s.call("GET", "/api/usage?groupBy=model,purpose", nil), 200, `[{"purpose":"turn","calls":`, `"cost":null`)
		s.wantFurniture()
	})
}

// The fixture has a server with a group that Bob has left, a session of Bob's, who is stopped,
// and one of Eliza's. The process was killed with one message of that under way and one waiting.
func TestTheChannelsOfFormat1Move(t *testing.T) {
	eachFormat1(t, "testdata/format1/conversations", func(s *server) {
		s.env = append(s.env, "RECOVERY_MAX_AGE_MS=1") // Or the outcome would depend on the fixture's age.
		s.start()
		list := func(server string) reply {
			return s.want(s.call("GET", messagingAPI+"/message-servers/"+server+"/channels", nil), 200)
		}
		quay := s.want(s.call("GET", messagingAPI+"/message-servers", nil), 200, "Quay").str("data.servers.1.id")
		s.want(s.call("GET", messagingAPI+"/message-servers/"+quay+"/agents", nil), 200, string(elizago.DeriveID("Bob")))
		const at = messagingAPI + "/channels/"
		crew := at + s.want(list(quay), 200, `"name":"Crew"`, `"deck":2`).str("data.channels.0.id")
		elizas, bobs := at+list(defaultServer).str("data.channels.0.id"), at+list(defaultServer).str("data.channels.1.id")

		s.wantLog(crew, "@Bob [say:Aye.] Haul the anchors.", "Aye.")
		s.wantLog(bobs, "[say:Mended.] A torn net\x00.", "Mended.")
		s.want(s.call("GET", bobs+"/messages", nil), 200, `"sourceType":"agent_response"`, `"sourceType":"user"`, `"mood":"calm\u0000"`)
		s.want(s.call("POST", messagingAPI+"/messages/search", object{"query": "anchor nets"}), 200, "Haul", "torn")
		s.want(s.post(elizas, "http", "[say:Four.]"), 201)
		s.stop()
		s.start().wantLog(elizas, "[say:One.]", "One.", "[hold:Two.]", "[say:Three.]", "[say:Four.]", "Four.")

		s.want(s.call("DELETE", crew, nil), 204)
		s.tellAgent("Bob", "start")
		if remembered := s.want(s.call("GET", bobsMessages, nil), 200, "torn").text; strings.Contains(remembered, "anchors") {
			s.Errorf("Bob remembers a channel that was deleted: %s", remembered)
		}
	})
}

func TestDataOfANewerReleaseIsLeftAlone(t *testing.T) {
	s := newServer(t).onlyOnSQLite()
	s.start().stop()
	path := filepath.Join(s.dir, ".elizago", "elizago.db")
	db, err := sql.Open("sqlite", path)
	s.check(err)
	_, err = db.Exec("PRAGMA user_version = 999")
	s.check(err)
	s.check(db.Close())
	before, _ := os.ReadFile(path)
	s.fails("upgrade Elizago", "start", "--port", "0")
	s.succeeds("Wrote", "backup", "newer.zip")
	s.fails("upgrade Elizago", "restore", "newer.zip", "--data", "other")
	s.fails("is not a backup", "restore", path, "--data", "other")
	if after, _ := os.ReadFile(path); string(after) != string(before) {
		t.Error("the database was changed")
	}
}
