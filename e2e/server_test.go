package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

const (
	sessions = "/api/messaging/sessions"
	modelKey = "sk-model-key-0123"
)

// onPostgres runs the same tests with the other database.
var onPostgres = os.Getenv("ELIZAGO_TEST_DATABASE") == "postgres"

var user = elizago.DeriveID("user")

// server is "elizago start" in a folder of its own.
type server struct {
	*testing.T
	model   *model
	program string
	dir     string
	args    []string
	env     []string

	process *exec.Cmd
	log     bytes.Buffer // read it only once the process has ended
	url     string
	header  http.Header
}

func newServer(t *testing.T, env ...string) *server {
	t.Parallel()
	return serverFor(t, newModel(t), env...)
}

func serverFor(t *testing.T, model *model, env ...string) *server {
	s := &server{T: t, model: model, dir: t.TempDir(), header: http.Header{}}
	s.env = append([]string{
		"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "MODEL_RETRY_DELAY_MS=1",
		"REFLECTION_INTERVAL=0", "OPENAI_EMBEDDING_MODEL=none",
		"OPENAI_BASE_URL=" + s.model.URL + "/v1", "OPENAI_API_KEY=" + modelKey,
	}, env...)
	if onPostgres {
		s.usePostgres(pgtest.Database(t))
	}
	return s
}

// usePostgres has a short lease, which is how long the successor of a killed server waits for its turns.
func (s *server) usePostgres(url string) *server {
	s.env = append(s.env, "POSTGRES_URL="+url, "SECRET_SALT=the-salt-of-the-tests", "CLUSTER_LEASE_MS=4000", "SHUTDOWN_NOTICE_MS=1")
	return s
}

func (s *server) onlyOnSQLite() *server {
	if onPostgres {
		s.Skip("it would repeat the first run")
	}
	s.env = append(s.env, "POSTGRES_URL=")
	return s
}

func (s *server) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *server) withCharacter(name, text string) *server {
	s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	s.args = append(s.args, "--character", name)
	return s
}

func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(s.program, "elizago"), append(args, s.args...)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s *server) start() *server {
	s.Helper()
	process := s.command("start", "--port", "0")
	process.Stderr = &s.log
	stdout, err := process.StdoutPipe()
	s.check(err)
	s.check(process.Start())
	s.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		if s.Failed() || strings.Contains(s.log.String(), "DATA RACE") {
			s.Errorf("the server's log:\n%s", &s.log)
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	s.check(err)
	s.process, s.url = process, strings.TrimSpace(line)
	return s
}

func (s *server) kill() {
	s.check(s.process.Process.Kill())
	_ = s.process.Wait()
}

func (s *server) stop() {
	s.Helper()
	s.check(s.process.Process.Signal(syscall.SIGTERM))
	s.check(s.process.Wait())
}

type reply struct {
	status int
	text   string
}

// get walks the JSON body along a dotted path.
func (r reply) get(path string) any {
	var value any
	_ = json.Unmarshal([]byte(r.text), &value)
	for key := range strings.SplitSeq(path, ".") {
		items, isList := value.([]any)
		if i, _ := strconv.Atoi(key); isList && i < len(items) {
			value = items[i]
		} else {
			fields, _ := value.(object)
			value = fields[key]
		}
	}
	return value
}

func (r reply) str(path string) string {
	text, _ := r.get(path).(string)
	return text
}

// call sends a string as it is, and any other body as JSON.
func (s *server) call(method, path string, body any) reply {
	data, _ := json.Marshal(body)
	if text, ok := body.(string); ok || body == nil {
		data = []byte(text)
	}
	request, _ := http.NewRequestWithContext(s.Context(), method, s.url+path, bytes.NewReader(data))
	request.Header, request.Host = s.header.Clone(), s.header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{text: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil {
		if err := checkContract(response, text); err != nil {
			s.Errorf("%s %s departs from the OpenAPI document: %v", method, path, err)
		}
	}
	return reply{response.StatusCode, string(text)}
}

func (s *server) want(got reply, status int, fragments ...string) reply {
	s.Helper()
	for _, fragment := range append(fragments, "") {
		if got.status != status || !strings.Contains(got.text, fragment) {
			s.Fatalf("got %d %.600s\nwant %d with %q", got.status, got.text, status, fragment)
		}
	}
	return got
}

// session opens one with the named agent, and returns its path.
func (s *server) session(agent string) string {
	s.Helper()
	return sessions + "/" + s.want(s.call("POST", sessions, object{"agentId": elizago.DeriveID(agent), "userId": user}), 201).str("sessionId")
}

func (s *server) say(session, transport, text string) reply {
	return s.call("POST", session+"/messages", object{"content": text, "transport": transport})
}

func (s *server) sayInBackground(session, text string) <-chan reply {
	done := make(chan reply, 1)
	go func() { done <- s.say(session, "http", text) }()
	return done
}

// history returns the texts of a session, oldest first.
func (s *server) history(session string) []string {
	s.Helper()
	var texts []string
	for _, message := range s.want(s.call("GET", session+"/messages", nil), 200).get("messages").([]any) {
		texts = append([]string{message.(object)["content"].(string)}, texts...)
	}
	return texts
}
