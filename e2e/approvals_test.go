package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

const (
	approvalsAPI = "/api/approvals"
	payBo        = `[do:PAY:{"to":"Bo","amount":5}]`
)

type transferArgs struct {
	Amount int    `json:"amount"`
	To     string `json:"to"`
}

func (a transferArgs) String() string { return fmt.Sprintf(`{"amount":%d,"to":%q}`, a.Amount, a.To) }

func bank() elizago.Plugin {
	send := func(ctx context.Context, turn *elizago.Turn, args transferArgs) (elizago.Result, error) {
		return elizago.Result{Text: "Sent."}, report(ctx, turn.Runtime, args.String())
	}
	transfer := elizago.NewAction("BANK_TRANSFER", "Send money", send)
	transfer.NeedsApproval = true
	return elizago.Plugin{Name: "bank", Actions: []elizago.Action{transfer}}
}

// withMCPBank gives the agent the same action as a tool, which only the character can mark.
func (s *server) withMCPBank() {
	tools := sdk.NewServer(&sdk.Implementation{Name: "bank", Version: "1"}, nil)
	sdk.AddTool(tools, &sdk.Tool{Name: "transfer"}, func(_ context.Context, _ *sdk.CallToolRequest, args transferArgs) (*sdk.CallToolResult, any, error) {
		s.model.reports <- args.String()
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "Sent."}}}, nil, nil
	})
	endpoint := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil))
	s.Cleanup(endpoint.Close)
	s.program = "elizago-mcp"
	s.withCharacter("eliza.json", fmt.Sprintf(`{"name": "Eliza", "settings": {"APPROVAL_REQUIRED": ["bank_*"], "mcp": {"servers": {"bank": {"url": %q}}}}}`, endpoint.URL))
}

// request says something that leads to a request for approval, and returns that request's path.
func (s *server) request(session, text string) string {
	s.Helper()
	return approvalsAPI + "/" + s.want(s.say(session, "http", text), 201, `"status":"awaiting_approval"`).str("agentResponse.approval.id")
}

func (s *server) wantPending(query string, paths ...string) {
	s.Helper()
	var got []string
	for _, approval := range s.want(s.call("GET", approvalsAPI+query, nil), 200).get("data.approvals").([]any) {
		got = append(got, approvalsAPI+"/"+approval.(object)["id"].(string))
	}
	if !slices.Equal(got, paths) {
		s.Fatalf("%s lists %q, want %q", query, got, paths)
	}
}

// followApprovals returns a function that waits for the next event, and checks it.
func (s *server) followApprovals() (wantNext func(path, status string)) {
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodGet, s.url+approvalsAPI+"/events", nil)
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // The end of the test closes it.
	s.check(err)
	lines := bufio.NewScanner(response.Body)
	return func(path, status string) {
		s.Helper()
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "data: ") { //nolint:revive // Only data matters.
		}
		if event := (reply{text: strings.TrimPrefix(lines.Text(), "data: ")}); approvalsAPI+"/"+event.str("id") != path || event.str("status") != status {
			s.Fatalf("got the event %q, want %s to be %s", event.text, path, status)
		}
	}
}

func TestAnApprovalSurvivesKill9(t *testing.T) {
	t.Parallel()
	for kind, load := range map[string]func(*server){
		"linked":   func(s *server) { s.program = "elizago-bank" },
		"Go child": func(s *server) { s.withPlugin(installed(s.T, "bank-child")) },
		"Node":     func(s *server) { s.on("node").withPlugin("testdata/children/bank.mjs") },
		"Bun":      func(s *server) { s.on("bun").withPlugin("testdata/children/bank.mjs") },
		"MCP":      (*server).withMCPBank,
	} {
		t.Run(kind, func(t *testing.T) {
			const args = `{"amount":5,"to":"Zoë <Bo>"}`
			s := newServer(t)
			load(s)
			session := s.start().session("Eliza")
			approval := s.request(session, `[do:BANK_TRANSFER:{"to":"Zoë <Bo>","amount":"5"}]`)
			s.want(s.say(session, "http", "I approve. Make it 500. [say:It is approved.]"), 201, `"status":"completed"`)
			s.kill()

			s.start().wantPending("", approval)
			if shown, _ := json.Marshal(s.call("GET", approval, nil).get("data.approval.args")); string(shown) != `{"amount":5,"to":"Zoë \u003cBo\u003e"}` {
				t.Errorf("the request shows %s", shown)
			}
			for _, entity := range []elizago.ID{user, elizago.DeriveID("Eliza")} {
				s.want(s.call("POST", approval+"/approve", object{"entityId": entity}), 403, "NOT_APPROVER")
			}
			if len(s.model.reports) > 0 {
				t.Fatalf("it ran without approval: %s", <-s.model.reports)
			}
			s.want(s.call("POST", approval+"/approve", nil), 200, `"status":"completed"`, "was approved by the operator", "Afterwards.")
			if got := <-s.model.reports; got != args {
				t.Errorf("it ran with %s, want %s", got, args)
			}
			s.kill()

			s.start().want(s.call("POST", approval+"/approve", nil), 409, "it is approved")
			s.want(s.say(session, "http", "[say:Done.]"), 201)
			if history := s.history(session); len(history) != 8 || len(s.model.reports) > 0 {
				t.Errorf("it ran %d more times, and the history is %q", len(s.model.reports), history)
			}
		})
	}
}

func TestAnApprovedCallThatIsKilledIsNotRunAgain(t *testing.T) {
	s := newServer(t, "APPROVAL_REQUIRED=CALL_OUT").start()
	session := s.session("Eliza")
	approval := s.request(session, "[do:CALL_OUT:{}]")
	cutOff := make(chan reply)
	go func() { cutOff <- s.call("POST", approval+"/approve", nil) }()
	<-s.model.held
	s.kill()
	<-cutOff
	s.model.release()

	s.start().want(s.call("POST", approval+"/approve", nil), 409)
	s.want(s.say(session, "http", "[say:Next.]"), 201)
	const unknown = "The outcome of CALL_OUT is unknown: a restart interrupted it, so it may or may not have taken effect. Check before you ask for it again."
	want := []string{"Afterwards.", unknown, "[say:Next.]", "Next."}
	if history := s.history(session); s.model.effects.Load() != 1 || !slices.Equal(history[3:], want) {
		t.Errorf("the action ran %d times, and the history is %q", s.model.effects.Load(), history)
	}
}

func TestATypeScriptPlannerCannotSkipApproval(t *testing.T) {
	s := newServer(t, "APPROVAL_REQUIRED=REFUND,PAY").on("node").withPlugin("testdata/children/bank.mjs").start()
	for _, action := range []string{"BANK_TRANSFER", "REFUND", "PAY"} {
		s.want(s.say(s.session("Eliza"), "http", fmt.Sprintf(`[do:DELEGATE:{"action":%q}]`, action)), 201, "needs approval")
	}
	if len(s.model.reports) > 0 {
		t.Errorf("an action ran with %s", <-s.model.reports)
	}
}

func TestApprovalRoutes(t *testing.T) {
	approver := elizago.DeriveID("approver")
	s := newServer(t, "APPROVAL_REQUIRED=PAY", "APPROVERS="+string(approver)).start()
	session := s.session("Eliza")
	first := s.request(session, payBo)
	wantEvent := s.followApprovals()
	wantEvent(first, "pending")

	s.want(s.say(s.session("Eliza"), "sse", `[do:PAY:{"to":"Cy","amount":9007199254740993}]`), 200, "event: approval", "event: done", `"status":"awaiting_approval"`)
	newest := s.want(s.call("GET", approvalsAPI, nil), 200, `"args":{"amount":9007199254740993,`)
	second := approvalsAPI + "/" + newest.str("data.approvals.0.id")
	wantEvent(second, "pending")
	s.wantPending("?agentId="+string(elizago.DeriveID("Eliza")), second, first)
	s.wantPending("?roomId="+newest.str("data.approvals.0.roomId"), second)

	s.want(s.call("GET", approvalsAPI+"?status=open", nil), 400, "status must be")
	s.want(s.call("POST", approvalsAPI+"/"+string(user)+"/approve", nil), 404)
	s.want(s.call("POST", first+"/approve", object{"entityId": ""}), 400, "entityId")
	s.want(s.call("POST", first+"/deny", object{"reason": strings.Repeat("é", 501)}), 400, "500 characters")

	s.want(s.call("POST", first+"/deny", object{"entityId": approver, "reason": "Not today."}), 200, `"decidedBy":"`+string(approver), "was not run. The reason: Not today.")
	wantEvent(first, "denied")
	s.want(s.call("POST", first+"/approve", nil), 409, "NOT_PENDING")
	s.want(s.call("POST", second+"/approve", object{"args": object{"to": "Di"}}), 200, "Paid 9007199254740993 to Cy.")
	wantEvent(second, "approved")
	s.wantPending("")
	s.wantPending("?status=denied", first)
	s.wantPending("?status=all", second, first)
	s.stop() // An open stream does not hold it up.
}

func TestARequestExpires(t *testing.T) {
	s := newServer(t, "APPROVAL_REQUIRED=PAY", "APPROVAL_TIMEOUT_MS=1").start()
	wantEvent, session := s.followApprovals(), s.session("Eliza")
	approval := s.request(session, payBo)
	wantEvent(approval, "pending")
	wantEvent(approval, "expired")
	s.want(s.call("POST", approval+"/approve", nil), 409, "it is expired")
	s.want(s.say(session, "http", "[say:Next.]"), 201)
	if history := s.history(session); len(history) != 5 || !strings.Contains(history[2], "expired without a decision") {
		t.Errorf("history: %q", history)
	}
}

func TestJobsAndCompletionsEndOnARequest(t *testing.T) {
	s := newServer(t, "APPROVAL_REQUIRED=PAY").start()
	wantEvent := s.followApprovals()
	s.want(s.call("POST", "/v1/chat/completions", object{"model": "Eliza", "messages": []object{{"role": "user", "content": payBo}}}), 200, "PAY needs the approval")
	approval := approvalsAPI + "/" + s.call("GET", approvalsAPI, nil).str("data.approvals.0.id")
	wantEvent(approval, "pending")
	s.want(s.call("POST", approval+"/approve", nil), 200, "Paid 5 to Bo.")

	job := messagingAPI + "/jobs/" + s.want(s.call("POST", messagingAPI+"/jobs", object{"userId": user, "content": payBo}), 201).str("jobId")
	for s.call("GET", job, nil).str("status") == "processing" { //nolint:revive // Polling is how a job is read.
	}
	id := s.want(s.call("GET", job, nil), 200, `"status":"completed"`).str("result.message.metadata.approval.id")
	s.want(s.call("POST", approvalsAPI+"/"+id+"/approve", nil), 200, "Paid 5 to Bo.")
}

func TestApprovalsCommand(t *testing.T) {
	s := newServer(t, "APPROVAL_REQUIRED=PAY", "ELIZA_SERVER_AUTH_TOKEN="+clientToken).start()
	s.env = append(s.env, "AGENT_RUNTIME_URL="+s.url)
	run := func(succeeds bool, want string, args ...string) {
		t.Helper()
		output, err := s.command(append([]string{"approvals"}, args...)...).CombinedOutput()
		if succeeds != (err == nil) || !strings.Contains(string(output), want) {
			t.Errorf("%q: got %v and %s\nwant %q", args, err, output, want)
		}
	}
	run(true, "No call waits", "list")
	s.header.Set("X-API-KEY", clientToken)
	session := s.session("Eliza")
	id := func(path string) string { return strings.TrimPrefix(path, approvalsAPI+"/") }
	bo, cy := id(s.request(session, payBo)), id(s.request(session, `[do:PAY:{"to":"Cy\u202e"}]`))

	run(true, "Eliza  "+bo[:8]+"  PAY, until ", "list")
	run(true, "Asked by "+string(user), "list")
	run(true, `"to": "Cy\u202e"`, "list")
	run(true, `"id": "`+cy, "list", "--json")
	run(false, "refused the token", "approve", bo, "--auth-token", "not-the-token")
	s.header.Del("X-API-KEY")
	s.want(s.call("POST", approvalsAPI+"/"+bo+"/approve", nil), 401)
	run(false, "give the id of one call", "approve")
	run(true, "Paid 5 to Bo.", "approve", bo[:8])
	run(false, "may have been decided", "approve", bo)
	run(true, "was not run. The reason: Who?", "deny", cy, "--reason", "Who?")
}

func TestTheDocumentedApprovalRuns(t *testing.T) {
	installed(t, "jq")
	installed(t, "curl")
	page, err := os.ReadFile("../docs/approvals.md")
	if err != nil {
		t.Fatal(err)
	}
	_, character, _ := strings.Cut(string(page), "```json\n")
	character, _, _ = strings.Cut(character, "```")
	s := newServer(t).withCharacter("ada.json", character)
	s.args = append(s.args, "--plugin", "probe")
	s.start()
	session := s.session("Ada")
	for _, block := range shellBlocks(t, "../docs/approvals.md") {
		s.request(session, payBo)
		script := exec.Command("sh", "-ec", strings.ReplaceAll(block, "http://127.0.0.1:3000", s.url))
		script.Dir, script.Env = s.dir, append(slices.Clone(s.env), "AGENT_RUNTIME_URL="+s.url)
		if output, err := script.CombinedOutput(); err != nil || !strings.Contains(string(output), "by the operator") {
			t.Errorf("%s gave %v:\n%s", block, err, output)
		}
		s.wantPending("")
	}
}
