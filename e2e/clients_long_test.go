//go:build long

package e2e

import (
	"os"
	"testing"
)

func TestSocketIOClient(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"websocket", "polling"} {
		for suite, setting := range map[string]string{
			"handshake": "ELIZA_SERVER_AUTH_TOKEN=" + clientToken,
			"approvals": "APPROVAL_REQUIRED=PAY",
			"origins":   "CORS_ORIGIN=https://app.example",
			"stall":     "LOG_LEVEL=warn",
			"restart":   "LOG_LEVEL=info",
			"shutdown":  "LOG_LEVEL=info",
		} {
			t.Run(transport+"/"+suite, func(t *testing.T) {
				newServer(t, setting).runClients("socket/"+suite+".test.mjs", "TRANSPORT="+transport)
			})
		}
	}
}

func TestMessagesOverPolling(t *testing.T) {
	newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken).runClients("socket/messages.test.mjs", "TRANSPORT=polling")
}

func TestElizaOSClient(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken, "SERVER_ALLOW_ENV_WRITE=true")
	s.env = append(s.env, mediaModels...)
	s.withPlugin("clients/elizaos/panel.mjs").runClients("elizaos/every-method.test.mjs")
}

func TestConsoleInABrowser(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken, "APPROVAL_REQUIRED=BOOK_TELESCOPE")
	s.withCharacter("eliza.json", `{"name": "Eliza", "plugins": ["knowledge"]}`).withPlugin(observatory)
	s.program = "elizago-keyed"
	s.runInChromium("console.test.mjs")
}

func TestConsoleWithALongConversation(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken, "OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	s.runInChromium("long.test.mjs", "SCROLL_STEP="+os.Getenv("SCROLL_STEP"))
}

func (s *server) runInChromium(file string, env ...string) {
	s.runClients("console/"+file, append(env, "CHROMIUM="+installed(s.T, "chromium"), "HOME="+s.TempDir(), "PATH="+os.Getenv("PATH"))...)
}
