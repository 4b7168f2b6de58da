package lantern

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi/modeltest"
)

func TestVendor(t *testing.T) {
	modeltest.Run(t, Plugin(), modeltest.Fake{
		Serve: serve,
		Settings: func(url string) map[string]string {
			return map[string]string{"LANTERN_BASE_URL": url, "LANTERN_API_KEY": "fake-secret"}
		},
	})
}

// serve is Lantern's API.
func serve(model modeltest.Model) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var g generation
		if r.Header.Get("Authorization") != "Bearer fake-secret" || json.NewDecoder(r.Body).Decode(&g) != nil {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		request := elizago.ModelRequest{System: g.System, Tools: g.Tools}
		for _, t := range g.Turns {
			message := elizago.ChatMessage{Role: t.Role, Text: t.Text, ToolCallID: t.Answers}
			for _, c := range t.Calls {
				message.ToolCalls = append(message.ToolCalls, elizago.ToolCall{ID: c.ID, Name: c.Tool, Arguments: string(c.Input)})
			}
			request.Messages = append(request.Messages, message)
		}
		response := model(request)

		w.Header().Set("Content-Type", "text/event-stream")
		send := func(e event) {
			data, _ := json.Marshal(e)
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
		for word := range strings.SplitAfterSeq(response.Text, " ") {
			send(event{Text: word})
		}
		for _, c := range response.ToolCalls {
			send(event{Call: &call{c.ID, c.Name, json.RawMessage(c.Arguments)}})
		}
		send(event{Stop: "done", Usage: response.Usage})
	})
}
