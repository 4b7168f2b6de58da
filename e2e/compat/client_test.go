//go:build long

package compat

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// post returns the body of a successful response.
func (a *agent) post(path, contentType string, body io.Reader) string {
	a.Helper()
	request, err := http.NewRequestWithContext(a.ctx, http.MethodPost, a.url+path, body)
	a.check(err)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	a.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	a.check(err)
	if response.StatusCode >= http.StatusMultipleChoices {
		a.Fatalf("POST %s: %s: %s", path, response.Status, text)
	}
	return string(text)
}

func (a *agent) postJSON(path string, body object) string {
	a.Helper()
	data, err := json.Marshal(body)
	a.check(err)
	return a.post(path, "application/json", bytes.NewReader(data))
}

func decode[T any](a *agent, text string) (value T) {
	a.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		a.Fatalf("%v in %s", err, text)
	}
	return value
}

func (a *agent) openSession() {
	a.Helper()
	const sessions = "/api/messaging/sessions"
	session := decode[struct{ SessionID, ChannelID string }](a, a.postJSON(sessions, object{"agentId": agentID, "userId": userID}))
	a.session, a.roomID = sessions+"/"+session.SessionID, session.ChannelID
}

// say runs a turn, and returns all that the agent said in it.
func (a *agent) say(text string) string {
	a.Helper()
	body := a.postJSON(a.session+"/messages", object{"content": text, "transport": "http"})
	return decode[struct{ AgentResponse struct{ Text string } }](a, body).AgentResponse.Text
}

// sayStreaming runs a turn, and returns the chunks that came ahead of its end.
func (a *agent) sayStreaming(text string) (chunks []string) {
	a.Helper()
	for event := range strings.SplitSeq(a.postJSON(a.session+"/messages", object{"content": text, "transport": "sse"}), "\n\n") {
		if data, ok := strings.CutPrefix(event, "event: chunk\ndata: "); ok {
			chunks = append(chunks, decode[struct{ Chunk string }](a, data).Chunk)
		}
	}
	return chunks
}

// crash kills the plugins' process, and returns when another has taken its place.
func (a *agent) crash() {
	a.Helper()
	a.postJSON("/driver/crash", object{})
	a.awaitLog("the plugin process has restarted")
}

// service calls a method of a plugin's service, and returns the result as JSON.
func (a *agent) service(serviceType, method string, args ...any) string {
	a.Helper()
	return a.postJSON("/driver/service", object{"type": serviceType, "method": method, "args": args})
}

// runtime calls a method of the runtime that plugins see, and returns the result as JSON.
func (a *agent) runtime(method string, args ...any) string {
	a.Helper()
	return a.postJSON("/driver/runtime", object{"method": method, "args": args})
}

// provider returns what a provider says when Go composes the state for a message of Ann's.
func (a *agent) provider(name, text string) string {
	a.Helper()
	return decode[string](a, a.postJSON("/driver/provider", object{"name": name, "text": text, "roomId": a.roomID, "entityId": userID}))
}

func (a *agent) wantIn(got string, fragments ...string) {
	a.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(got, fragment) {
			a.Fatalf("want %q in:\n%s", fragment, got)
		}
	}
}

func (a *agent) want(got, want string) {
	a.Helper()
	if got != want {
		a.Fatalf("got  %s\nwant %s", got, want)
	}
}
