//go:build long

package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func TestImportReadsWhatElizaOSWrote(t *testing.T) {
	s := newServer(t)
	elizaOSVariables(t)
	source := pgtest.Database(t)
	populate := exec.Command(installed(t, "bun"), "--no-install", "migration/populate.mjs")
	populate.Env = append(slices.Clone(s.env), "POSTGRES_URL="+source, "SECRET_SALT=the-salt-of-elizaos", "LOG_LEVEL=error", "HOME="+t.TempDir())
	if output, err := populate.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	const fingerprint = `SELECT md5(string_agg(m::text || a::text, '' ORDER BY m.id)) FROM public.memories m, public.agents a`
	before := pgtest.Value[string](t, source, fingerprint)
	if onPostgres {
		s.usePostgres(source)
	}

	s.fails("set ELIZAOS_SECRET_SALT", "import", source)
	s.fails("does not have the tables of ElizaOS", "import", pgtest.Database(t))
	s.env = append(s.env, "ELIZAOS_SECRET_SALT=the-salt-of-elizaos")
	s.succeeds("Ada: secrets 1, rooms 2, memories 3, vectors 1 of text-embedding-3-small\n", "import", source)
	s.succeeds("Ada: left as it is", "import", source)

	s.start().wantAgents("Ada active, Eliza active")
	channel := messagingAPI + "/channels/" + string(elizago.DeriveID("deck"))
	s.want(s.post(channel, "http", "[say:Yes.]"), 201, "Yes.")
	s.wantLog(channel, "My boat is the Petrel.", "[say:Yes.]", "Yes.")
	for _, want := range []string{"Explains machines.", "My boat is the Petrel.", "A fine name."} {
		if !strings.Contains(s.model.lastPrompt(), want) {
			t.Errorf("the prompt lacks %q:\n%s", want, s.model.lastPrompt())
		}
	}
	if key := s.model.authorization.Load(); key != "Bearer sk-the-key-of-ada" {
		t.Errorf("the model got %q", key)
	}
	ada := string(elizago.DeriveID("Ada"))
	s.want(s.call("GET", "/api/memory/"+ada+"/memories?tableName=facts&includeEmbedding=true", nil), 200, "Sails on Sundays", `"embedding":[1,0,`)
	s.want(s.call("GET", agentAt("Ada")+"/tasks", nil), 200, "SCRUB_DECK")
	if pgtest.Value[string](t, source, fingerprint) != before {
		t.Error("ElizaOS's tables have changed")
	}
}
