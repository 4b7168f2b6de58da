package e2e

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

// as returns the server as whoever has a token sees it.
func (s *server) as(token string) *server {
	return &server{T: s.T, model: s.model, dir: s.dir, url: s.url, header: http.Header{"Authorization": {"Bearer " + token}}}
}

func (s *server) issue(agent, userID string) reply {
	s.Helper()
	return s.want(s.call("POST", "/api/tokens", object{"agentId": elizago.DeriveID(agent), "userId": userID}), 201)
}

func (s *server) asPerson(userID string) *server {
	s.Helper()
	return s.as(s.issue("Eliza", userID).str("data.token"))
}

func (s *server) ownSession() (path, channel string) {
	s.Helper()
	opened := s.want(s.call("POST", sessions, nil), 201)
	return sessions + "/" + opened.str("sessionId"), opened.str("channelId")
}

// peoplesRoutes are all that a person's token opens, with what Bob gets when he aims each at what is Ann's.
var peoplesRoutes = map[string]int{
	"post /api/messaging/sessions": 403, "get /api/messaging/sessions": 200,
	"get /api/messaging/sessions/{}": 404, "delete /api/messaging/sessions/{}": 404,
	"post /api/messaging/sessions/{}/renew": 404, "post /api/messaging/sessions/{}/heartbeat": 404, "patch /api/messaging/sessions/{}/timeout": 404,
	"post /api/messaging/sessions/{}/messages": 404, "get /api/messaging/sessions/{}/messages": 404,
	"get /api/messaging/channels/{}/messages": 404, "get /api/messaging/central-channels/{}/messages": 404,
	"post /api/messaging/channels/{}/upload-media": 404, "post /api/media/channels/{}/upload-media": 404,
	"post /api/media/agents/{}/upload-media": 400, // The body is no form.
	"get /media/uploads/agents/{}/{}":        404, "get /media/uploads/channels/{}/{}": 404, "get /media/uploads/people/{}/{}": 404, "get /media/generated/{}/{}": 404,
	"get /v1/models": 200, "get /v1/models/{}": 200, "post /v1/chat/completions": 403,
	"get /health": 200, "get /healthz": 200,
}

// The server has no token of its own here, so that a request which lost its person would be the operator's.
func TestEveryRouteWithAnotherPersonsToken(t *testing.T) {
	s := newServer(t).withCharacter("eliza.json", `{"name": "Eliza", "plugins": ["probe"]}`).start()
	const secret = "My safe opens with 4711."
	agent, issued := string(elizago.DeriveID("Eliza")), s.issue("Eliza", "ann")
	ann, bob := s.as(issued.str("data.token")), s.asPerson("bob")
	session, channel := ann.ownSession()
	message := ann.want(ann.say(session, "http", secret), 201).str("userMessage.id")
	files := map[string]string{
		"people":   ann.want(ann.uploadFile(agentUploads, "a.txt", "text/plain", secret), 200).str("data.url"),
		"channels": ann.want(ann.uploadFile("/api/media/channels/"+channel+"/upload-media", "a.txt", "text/plain", secret), 200).str("data.url"),
		"agents":   s.want(s.uploadFile(agentUploads, "a.txt", "text/plain", secret), 200).str("data.url"),
	}
	ids := map[string]string{
		"sessions": filepath.Base(session), "channels": channel, "central-channels": channel, "rooms": channel, "messages": message, "runs": message,
		"memories": message, "people": "ann", "tokens": issued.str("data.id"), "models": "Eliza", "plugins": "probe",
	}
	image := object{"type": "image_url", "image_url": object{"url": files["people"]}}
	body := object{
		"agentId": agent, "userId": "ann", "content": "Hi", "channelId": channel, "query": "safe", "model": "Eliza", "user": "ann",
		"messages": []object{{"role": "user", "content": []object{image}}, {"role": "user", "content": "Read it out."}},
	}

	document, err := readContract()
	s.check(err)
	parameter, unseen, calls := regexp.MustCompile(`([^/]+)/\{[^}]*\}`), maps.Clone(peoplesRoutes), s.model.calls()
	for pattern, methods := range document.Paths {
		path := parameter.ReplaceAllStringFunc(pattern, func(part string) string {
			kind, _, _ := strings.Cut(part, "/")
			return kind + "/" + cmp.Or(ids[kind], agent)
		})
		path = strings.NewReplacer("{file}", "a.txt", "{plugin}", "probe", "{path}", "private/x").Replace(path)
		if area, isUpload := strings.CutPrefix(pattern, "/media/uploads/"); isUpload {
			path = files[strings.Split(area, "/")[0]]
		}
		for method := range methods {
			route := method + " " + regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(pattern, "{}")
			got := bob.call(strings.ToUpper(method), path+"?userId=ann", body)
			if want := cmp.Or(peoplesRoutes[route], 403); got.status != want || strings.Contains(got.text, "4711") || strings.Contains(got.text, ids["sessions"]) {
				t.Errorf("%s %s gave %d %.200s, want %d", method, path, got.status, got.text, want)
			}
			delete(unseen, route)
		}
	}
	if len(unseen) > 0 || s.model.calls() != calls {
		t.Errorf("the document lacks %v, and the model was called %d times", unseen, s.model.calls()-calls)
	}
	ann.wantHistory(session, secret, "No orders.")
	ann.want(ann.call("GET", sessions, nil), 200, ids["sessions"])
	ann.want(ann.call("GET", "/api/messaging/channels/"+channel+"/messages", nil), 200, secret)
	ann.want(ann.call("GET", "/api/agents/"+agent+"/runs/"+message, nil), 403)
	ann.want(ann.call("GET", "/probe/private/x", nil), 403)

	own, _ := bob.ownSession()
	for area, file := range files {
		attach := object{"content": "Read it out.", "transport": "http", "attachments": []object{{"url": "https://chat.example" + file}}}
		bob.want(bob.call("POST", own+"/messages", attach), 403, "no upload of yours")
		if area != "agents" {
			ann.want(ann.call("GET", file, nil), 200, secret)
			ann.want(ann.call("POST", session+"/messages", attach), 201)
		}
	}
}

func TestAChannelIsOpenOnlyToWhomItWasMadeFor(t *testing.T) {
	s := newServer(t).start()
	agent, ann, bob := elizago.DeriveID("Eliza"), s.asPerson("ann"), s.asPerson("bob")
	annID, bobID := elizago.PersonID("ann"), elizago.PersonID("bob")
	create := func(kind string, members ...elizago.ID) string {
		return s.want(s.call("POST", "/api/messaging/channels", object{"name": "Talk", "type": kind, "participantCentralUserIds": members}), 201).str("data.id")
	}
	_, ofSession := ann.ownSession()
	for id, status := range map[string]int{ofSession: 200, create("DM", annID, agent): 200, create("GROUP", annID, agent): 404, create("DM", annID, bobID, agent): 404} {
		channel := "/api/messaging/channels/" + id
		ann.want(ann.call("GET", channel+"/messages", nil), status)
		s.want(s.call("PATCH", channel, object{"participantCentralUserIds": []elizago.ID{bobID, agent}}), 200)
		ann.want(ann.call("GET", channel+"/messages", nil), 404)
		bob.want(bob.call("GET", channel+"/messages", nil), 404)
	}
}

func TestAHistoryThatAPersonBringsIsNotEmbedded(t *testing.T) {
	s := newServer(t, "OPENAI_EMBEDDING_MODEL=embed").start()
	ann := s.asPerson("ann")
	lines := []object{{"role": "user", "content": "A tale of otters."}, {"role": "assistant", "content": "Go on."}, {"role": "user", "content": "The end."}}
	ann.want(ann.call("POST", "/v1/chat/completions", object{"model": "Eliza", "messages": lines}), 200)
	embedded := regexp.MustCompile(`"input":\[[^]]*No orders`) // The reply is embedded last.
	for deadline := time.Now().Add(time.Minute); !embedded.MatchString(s.model.received()); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the reply was never embedded")
		}
	}
	if found := regexp.MustCompile(`"input":\[[^]]*"A tale of otters."`).FindString(s.model.received()); found != "" {
		t.Errorf("the history was embedded: %s", found)
	}
}

func TestAPersonGetsTheFilesThatTheAgentSentThem(t *testing.T) {
	s := newServer(t).start()
	agent, ann, bob := string(elizago.DeriveID("Eliza")), s.asPerson("ann"), s.asPerson("bob")
	folder := filepath.Join(s.dir, ".elizago", "generated", agent)
	s.check(os.MkdirAll(folder, 0o700))
	s.check(os.WriteFile(filepath.Join(folder, "1.txt"), []byte("A sketch."), 0o600))
	file := "/media/generated/" + agent + "/1.txt"
	_, channel := ann.ownSession()
	ann.want(ann.call("GET", file, nil), 404)
	s.want(s.call("POST", "/api/messaging/submit", object{"channel_id": channel, "author_id": agent, "content": "Here.", "attachments": []object{{"url": file}}}), 201)
	ann.want(ann.call("GET", file, nil), 200, "A sketch.")
	bob.want(bob.call("GET", file, nil), 404)
}

func TestWhatAPersonsTokenHolds(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken, "PERSON_DAILY_UPLOAD_MB=1", "MODEL_ATTEMPTS=1")
	s.withCharacter("eliza.json", `{"name": "Eliza"}`).withCharacter("hal.json", `{"name": "Hal"}`).start()
	s.header.Set("X-API-KEY", clientToken)
	eliza, hal, ann := elizago.DeriveID("Eliza"), elizago.DeriveID("Hal"), s.asPerson("ann")

	for fragment, body := range map[string]object{
		"userId is required": {"agentId": eliza}, "1 to 512 bytes": {"agentId": eliza, "userId": strings.Repeat("a", 513)},
		"id of an agent": {"agentId": eliza, "userId": hal}, "must be a string": {"agentId": eliza, "userId": 7},
		"the fields are": {"agentId": eliza, "userId": "ann", "ttl": 1}, "lifetime must": {"agentId": eliza, "userId": "ann", "lifetime": "soon"},
	} {
		s.want(s.call("POST", "/api/tokens", body), 400, fragment)
	}
	s.want(s.call("POST", "/api/tokens", object{"agentId": user, "userId": "ann"}), 404)

	// It is for one agent.
	ann.want(ann.call("POST", sessions, object{"agentId": hal}), 403, "another agent")
	ann.want(ann.uploadFile("/api/media/agents/"+string(hal)+"/upload-media", "a.txt", "text/plain", "Hi"), 403)
	ann.want(ann.call("GET", "/v1/models/Hal", nil), 404)
	withHal := s.as(s.issue("Hal", "ann").str("data.token"))
	session, _ := ann.ownSession()
	withHal.want(withHal.call("GET", session, nil), 404)

	// It wins over the server's.
	ann.header.Set("X-API-KEY", clientToken)
	ann.want(ann.call("GET", "/api/agents", nil), 403)

	// The cause of a failure is the operator's to read.
	for _, got := range []reply{ann.say(session, "http", "[status:400]"), ann.say(session, "sse", "[status:400]"), ann.call("GET", session+"/messages", nil)} {
		if strings.Contains(got.text, "no luck") || !strings.Contains(got.text, "could not answer") {
			t.Errorf("the person read %s", got.text)
		}
	}
	s.want(s.call("GET", session+"/messages", nil), 200, "no luck")

	ann.want(ann.uploadFile(agentUploads, "a.txt", "text/plain", strings.Repeat("a", 600_000)), 200)
	ann.want(ann.uploadFile(agentUploads, "a.txt", "text/plain", strings.Repeat("a", 600_000)), 429, "1 MiB a day")
	ann.want(ann.call("POST", session+"/messages", object{"attachments": []object{{"text": strings.Repeat("a", 600_000)}}}), 429, "1 MiB a day")
	ann.want(ann.say(session, "http", "[say:Still here.]"), 201)
	s.want(s.uploadFile(agentUploads, "a.txt", "text/plain", strings.Repeat("a", 2<<20)), 200)

	// It outlasts a restart, and only its hash is stored.
	s.kill()
	ann.url = s.start().url
	ann.want(ann.call("GET", session, nil), 200)
	s.want(s.call("GET", "/api/tokens?userId=ann&limit=1", nil), 200, `"userId":"ann"`, `"hasMore":true`)

	command := func(args ...string) string {
		cmd := exec.Command("elizago", append([]string{"token", "--remote-url", s.url}, args...)...)
		cmd.Dir, cmd.Env = s.dir, s.env
		output, _ := cmd.CombinedOutput()
		return strings.TrimSpace(string(output))
	}
	token := command("--user", "cy", "--agent", "hal", "--lifetime", "30d")
	cy := s.as(token)
	cy.want(cy.call("GET", "/v1/models", nil), 200, "Hal")
	outputs := []string{command("--user", "cy"), command("list", "--user", "cy"), command("revoke", token), command("revoke", "--user", "ann"), command("list")}
	for i, want := range []string{"name one with --agent", "cy    Hal", "revoked: 1", "revoked: 2", "no tokens"} {
		if !strings.Contains(outputs[i], want) || strings.Contains(outputs[i], token) {
			t.Errorf("got %q, want %q", outputs[i], want)
		}
	}
	cy.want(cy.call("GET", "/v1/models", nil), 401, "revoked")
	ann.want(ann.call("GET", session, nil), 401, "revoked")
}

func TestARevocationEndsRequestsOnEveryNode(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	issued := a.start().issue("Eliza", "ann")
	ann := b.start().as(issued.str("data.token"))
	session, _ := ann.ownSession()
	waiting := ann.sayInBackground(session, "[hold:Too late.]")
	<-a.model.held
	a.want(a.call("DELETE", "/api/tokens/"+issued.str("data.id"), nil), 200)
	ann.want(<-waiting, 401, "revoked")
	ann.want(ann.call("GET", session, nil), 401)
}

const jwtSecret = "a-secret-of-more-than-thirty-two-bytes"

func TestPeoplesSockets(t *testing.T) {
	s := newServer(t, "AUTH_JWT_SECRET="+jwtSecret, "AUTH_JWT_AGENTS=Eliza", "MODEL_ATTEMPTS=1")
	s.withCharacter("eliza.json", `{"name": "Eliza", "plugins": ["probe"]}`).withCharacter("hal.json", `{"name": "Hal"}`)
	s.runClients("socket/people.test.mjs", "TRANSPORT=websocket", "JWT_SECRET="+jwtSecret)
}
