package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

const clientToken = "token-of-the-clients"

func TestMessagesOverAWebSocket(t *testing.T) {
	newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken).runClients("socket/messages.test.mjs", "TRANSPORT=websocket")
}

func TestOpenAIClient(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken)
	s.withCharacter("ada.json", `{"name": "Ada Lovelace"}`).withCharacter("eliza.json", `{"name": "Eliza", "plugins": ["probe"]}`).runClients("openai.test.mjs")
}

// runClients starts the server and runs a file of clients/ against it. The
// file's tests stop and start the server, and steer the model, through cues.
func (s *server) runClients(file string, env ...string) {
	node := installed(s.T, "node")
	if _, err := os.Stat("clients/node_modules"); err != nil && os.Getenv("CI") == "" {
		s.Skip("run npm ci in e2e/clients to run this test")
	}
	cues := make(chan func())
	ctx, end := context.WithTimeout(s.Context(), 3*time.Minute)
	backstage := httptest.NewServer(s.backstage(ctx, cues))
	defer backstage.Close()
	defer backstage.CloseClientConnections()
	defer end()

	address, err := url.Parse(s.start().url)
	s.check(err)
	s.args = append(s.args, "--port", address.Port()) // Clients reconnect to the address that they know.

	tests := exec.CommandContext(ctx, node, "--test-reporter=spec", filepath.Join("clients", file))
	tests.Env = append([]string{"SERVER=" + s.url, "BACKSTAGE=" + backstage.URL, "TOKEN=" + clientToken, "FOLDER=" + s.dir}, env...)
	var output []byte
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		output, err = tests.CombinedOutput()
	}()
	for {
		select {
		case cue := <-cues: // The harness may fail the test, which only this goroutine can.
			cue()
		case <-ended:
			if s.Logf("%s", output); err != nil {
				s.Error(err)
			}
			return
		}
	}
}

// backstage answers a cue once it has been carried out.
func (s *server) backstage(ctx context.Context, cues chan<- func()) http.Handler {
	mux := http.NewServeMux()
	for name, cue := range map[string]func(){
		"start":     func() { s.start() },
		"kill":      s.kill,
		"terminate": func() { s.check(s.process.Process.Signal(syscall.SIGTERM)) },
		"exited": func() {
			defer context.AfterFunc(ctx, func() { _ = s.process.Process.Kill() })()
			s.check(s.process.Wait())
		},
		"release": s.model.release,
		"held": func() {
			select {
			case <-s.model.held:
			case <-ctx.Done():
			}
		},
	} {
		mux.HandleFunc("POST /cue/"+name, func(http.ResponseWriter, *http.Request) {
			done := make(chan struct{})
			select {
			case cues <- func() { defer close(done); cue() }:
				<-done
			case <-ctx.Done():
			}
		})
	}
	mux.HandleFunc("POST /cue/prompt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.model.lastPrompt()) })
	return mux
}
