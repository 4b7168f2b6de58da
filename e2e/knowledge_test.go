package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

var adasKnowledge = agentAt("Ada") + "/plugins/knowledge"

// librarian is a program that has the knowledge plugin.
const librarian = "elizago-libraries"

func (s *server) withFiles(files map[string]string) *server {
	for name, text := range files {
		s.check(os.MkdirAll(filepath.Join(s.dir, path.Dir(name)), 0o700))
		s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	}
	return s
}

// knowledge runs the command, checks its exit status and what it says on stderr, and returns its stdout.
func (s *server) knowledge(status int, args string, onStderr ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("elizago", append([]string{"knowledge", "--remote-url", s.url}, strings.Fields(args)...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, s.env, &stderr
	stdout, _ := cmd.Output()
	lacks := func(fragment string) bool { return !strings.Contains(stderr.String(), fragment) }
	if cmd.ProcessState.ExitCode() != status || slices.ContainsFunc(onStderr, lacks) || strings.Contains(string(stdout)+stderr.String(), "\x1b") {
		s.Fatalf("%s gave %v, want %d with %q:\n%s\n%s", args, cmd.ProcessState, status, onStderr, stdout, &stderr)
	}
	return string(stdout)
}

func TestKnowledgeCommand(t *testing.T) {
	s := newServer(t).withCharacter("ada.json", `{"name": "Ada", "knowledge": [{"directory": "own"}, "gone.md"]}`).withCharacter("bob.json", `{"name": "Bob"}`)
	s.program = librarian
	s.withFiles(map[string]string{
		"own/lamp.md": "It turns.", "own/\x1b[2J.png": "", "docs/a/README.md": "# Ferry\nAt noon.", "docs/b/README.md": "# Bus\nAt one.",
		"docs/passwords.txt": "hunter2", "docs/blank.txt": " ",
	}).start()
	wantOut := func(got, want string) {
		t.Helper()
		s.want(reply{text: got}, 0, want)
	}
	s.knowledge(1, "list", "2 agents are running", "--name")
	s.knowledge(1, "list -n Bob", `add "knowledge" to the plugins`)
	s.tellAgent("Bob", "stop")
	s.knowledge(1, "list -n Bob", "elizago agent start")

	wantOut(s.knowledge(1, "add docs missing.md", "Passed over docs/passwords.txt: it seems to hold credentials", "docs/blank.txt: ", "missing.md: there is no such file", "2 of 4 documents failed"),
		"added      docs/a/README.md (1 passage)\nadded      docs/b/README.md (1 passage)\n")
	s.withFiles(map[string]string{"docs/a/README.md": "# Ferry\nAt six."})
	wantOut(s.knowledge(1, "add docs/a docs/b --json", "use --replace"), `"outcome": "unchanged"`)
	wantOut(s.knowledge(0, "add docs/a --replace"), "replaced   docs/a/README.md")
	s.knowledge(1, "add --replace "+filepath.Join(s.dir, "docs/a/README.md")+" "+filepath.Join(s.dir, "docs/b/README.md"), "has the same name")
	s.knowledge(0, "remove README.md")
	wantOut(s.knowledge(0, "search When is the ferry?"), "docs/a/README.md: Ferry\n  At six.\n")

	s.loadedKnowledge()
	wantOut(s.knowledge(0, "list", "Not read: gone.md", "Passed over own/[2J.png"), "own/lamp.md")
	s.knowledge(1, "remove own/lamp.md", "remove it from its folder")
	s.knowledge(1, "remove docs/ nothing.md", `no document has the name or id "nothing.md"`)
	wantOut(s.knowledge(0, "remove docs/"), "Removed docs/a/README.md\nRemoved docs/b/README.md\nRemoved docs/blank.txt\n")
	s.stop()
	s.knowledge(1, "list", "run elizago start")
}

// loadedKnowledge returns once the character's sources are loaded.
func (s *server) loadedKnowledge() {
	for loading := true; loading; {
		loading = s.want(s.call("GET", adasKnowledge+"/status", nil), 200).get("data.loading") == true
	}
}

func TestKnowledgeOfAPersonAndOfARoom(t *testing.T) {
	s := newServer(t).withCharacter("ada.json", `{"name": "Ada", "plugins": ["knowledge"]}`)
	s.program = librarian
	s.withFiles(map[string]string{"mine.md": "The locker holds a zebrafish.", "ours.md": "The locker holds a quokka."}).start()
	direct, group := s.channel("DM", "Ada"), s.channel("GROUP", "Ada")
	s.knowledge(1, "add mine.md --entity=", "--entity: ")
	s.knowledge(0, "add mine.md --entity "+string(user))
	s.knowledge(0, "add ours.md --room "+path.Base(group))
	for channel, animals := range map[string][2]string{direct: {"zebrafish", "quokka"}, group: {"quokka", "zebrafish"}} {
		s.want(s.post(channel, "http", "[say:Yes.] @Ada what is in the locker?"), 201)
		s.wantNone(s.want(reply{200, s.model.lastPrompt()}, 200, animals[0]), animals[1])
	}
	s.want(s.call("DELETE", group, nil), 204)
	s.wantNone(s.want(s.call("GET", adasKnowledge+"/search?q=locker", nil), 200, "zebrafish"), "quokka")
}

func TestEveryNodeAnswersFromEveryUpload(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	for _, node := range []*server{a, b} {
		node.program = librarian
		node.withCharacter("ada.json", `{"name": "Ada", "knowledge": [{"directory": "docs"}]}`).withFiles(map[string]string{"docs/a.png": ""}).start()
	}
	a.loadedKnowledge()
	a.want(a.uploadFile(adasKnowledge+"/documents", "tank.txt", "text/plain", "The aquarium holds a zebrafish."), 200)
	b.want(b.say(b.session("Ada"), "http", "[say:Yes.] What is in the aquarium?"), 201)
	b.want(reply{text: b.model.lastPrompt()}, 0, "zebrafish")
	b.want(b.call("GET", adasKnowledge+"/status", nil), 200, "docs/a.png")
}

func TestDocumentedKnowledgeRuns(t *testing.T) {
	s := newServer(t, "FETCH_ALLOWED_NETWORKS=127.0.0.1")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sitemap.xml" {
			fmt.Fprintf(w, "<urlset><url><loc>http://%s/lamp</loc></url></urlset>", r.Host)
		} else {
			fmt.Fprintf(w, "<html><h1>%s</h1>A mooring by the lamp costs nine crowns.", r.URL.Path)
		}
	}))
	defer site.Close()
	local := strings.NewReplacer("https://example.com", site.URL, "elizago ", librarian+" ")
	page, err := os.ReadFile("../docs/knowledge.md")
	s.check(err)
	_, character, _ := strings.Cut(local.Replace(string(page)), "```json\n")
	character, _, _ = strings.Cut(character, "```")
	s.program = librarian
	s.withCharacter("maren.json", character).withFiles(map[string]string{
		"charts/skarv.md": "A reef.", "docs/a.md": "A gull.", "handbook.md": "A rule.", "manuals/a.md": "A step.", "lease.md": "A term.",
	})
	run := func(blocks ...string) reply {
		script := exec.Command("sh", "-ec", local.Replace(strings.Join(blocks, "")))
		script.Dir, script.Env = s.dir, append(slices.Clone(s.env), "AGENT_RUNTIME_URL="+s.url)
		output, _ := script.CombinedOutput()
		return reply{script.ProcessState.ExitCode(), string(output)}
	}
	blocks := shellBlocks(t, "../docs/knowledge.md")
	s.want(run(blocks[0]), 0)
	s.want(reply{text: s.model.received()}, 0, "twelve seconds", site.URL+"/lamp: /lamp")
	s.start()
	// The last block is the measurement.
	s.want(run(blocks[1:len(blocks)-1]...), 0, site.URL+"/prices: /prices\n  A mooring", "Removed manuals/a.md", "added      lease.md")
}
