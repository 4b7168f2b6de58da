package sessions

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
)

// The rest of the API is tested through the binary, in package e2e. This needs a fake clock.
func TestSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logger := slog.New(slog.DiscardHandler)
		agents, err := fleet.Open(t.Context(), fleet.Config{
			Blueprints: []fleet.Blueprint{{Character: elizago.Character{Name: "Ada"}}}, DataDir: t.TempDir(), Logger: logger,
			Catalog: catalog.Catalog{First: elizago.Plugin{Name: "first"}},
		})
		if err != nil {
			t.Fatal(err)
		}
		defer agents.Close()
		host := &api.Host{Fleet: agents, Data: agents.Installation(), Logger: logger}
		channels, _ := hub.New(host, nil)
		if err := agents.Launch(t.Context(), fleet.FrontEnd{Plugin: channels.Plugin()}); err != nil {
			t.Fatal(err)
		}
		defer agents.Stop() //nolint:errcheck // It has no services.
		agent, mux, group := agents.Running()[0], http.NewServeMux(), Routes(host, channels)
		for _, route := range group.Routes {
			mux.Handle(route.Pattern, host.Handler(group, route))
		}

		request := func(method, path, body string, want int) (session struct{ SessionID string }) {
			t.Helper()
			answer := httptest.NewRecorder()
			mux.ServeHTTP(answer, httptest.NewRequest(method, "http://localhost/api/messaging/sessions"+path, strings.NewReader(body)))
			if err := json.Unmarshal(answer.Body.Bytes(), &session); err != nil || answer.Code != want {
				t.Fatalf("%s %s at %s: %d %s", method, path, time.Now(), answer.Code, answer.Body)
			}
			return session
		}
		create := fmt.Sprintf(`{"agentId": %q, "userId": %q, "timeoutConfig": {"maxDurationMinutes": 60}}`, agent.AgentID(), elizago.NewID())
		idle, busy := "/"+request("POST", "", create, http.StatusCreated).SessionID, "/"+request("POST", "", create, http.StatusCreated).SessionID

		for range 2 {
			time.Sleep(25 * time.Minute)
			request("POST", busy+"/heartbeat", "", http.StatusOK)
		}
		request("GET", idle, "", http.StatusGone)
		time.Sleep(11 * time.Minute)
		request("GET", busy, "", http.StatusGone)

		time.Sleep(keepExpired)
		request("POST", "", create, http.StatusCreated)
		request("GET", idle, "", http.StatusNotFound)
	})
}
