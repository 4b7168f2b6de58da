package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

// till is a vendor that keeps its own books. Every seventh answer is cut off by its provider, and paid for all the same.
type till struct {
	mu                   sync.Mutex
	chats, input, output int
	// unembedded counts down, and embedded is closed at 0.
	unembedded int
	embedded   chan struct{}
}

func (v *till) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Stream bool
		Input  []string
	}
	if json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	input := len(body) / 4
	if v.input += input; request.Input != nil {
		var data []object
		for _, text := range request.Input {
			data = append(data, object{"embedding": []int{len(text), 1}})
			if v.unembedded--; v.unembedded == 0 {
				close(v.embedded)
			}
		}
		_ = json.NewEncoder(w).Encode(object{"data": data, "usage": object{"prompt_tokens": input}})
		return
	}
	v.chats, v.output = v.chats+1, v.output+50
	finish, part := "stop", "message"
	if v.chats%7 == 0 {
		finish = "error"
	}
	if request.Stream {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: ")
		part = "delta"
	}
	_ = json.NewEncoder(w).Encode(object{
		"choices": []object{{part: object{"content": map[string]string{"stop": "Noted."}[finish]}, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": input, "completion_tokens": 3, "total_tokens": input + 50},
	})
}

func TestUsageEqualsWhatTheVendorServed(t *testing.T) {
	bob, books := elizago.NewID(), &till{unembedded: 50, embedded: make(chan struct{})}
	vendor := httptest.NewServer(vendortest.OpenAI.Without("key").Guard(t, books))
	t.Cleanup(vendor.Close)
	s := newServer(t, "OPENAI_BASE_URL="+vendor.URL+"/v1", "TRACE_RETENTION=1", "REFLECTION_INTERVAL=2",
		"OPENAI_SMALL_MODEL=small", "OPENAI_LARGE_MODEL=large", "CONVERSATION_LENGTH=4").start()
	for _, person := range []elizago.ID{user, bob} {
		session := sessions + "/" + s.want(s.call("POST", sessions, object{"agentId": elizago.DeriveID("Eliza"), "userId": person}), 201).str("sessionId")
		for i := range 6 {
			s.want(s.say(session, "http", fmt.Sprint("I keep bees, in hive number ", i)), 201)
			s.want(s.say(session, "sse", fmt.Sprint("I also keep hens, in coop number ", i)), 200, "event: done")
		}
	}
	s.stop()
	s.env = append(s.env, `MODEL_PRICES={"large": {"input": 2, "output": 8}}`, "OPENAI_EMBEDDING_MODEL=embed", "REFLECTION_INTERVAL=0")
	s.start()
	s.want(s.call("POST", "/v1/chat/completions", object{"model": "Eliza", "user": user, "messages": []object{{"role": "user", "content": "Hi"}}}), 200)
	metrics := s.want(s.call("GET", "/metrics", nil), 200).text
	daily := s.want(s.call("GET", agentAt("Eliza")+"/usage", nil), 200)
	<-books.embedded

	figure := func(r reply, path string) int {
		number, _ := r.get(path).(float64)
		return int(number)
	}
	books.mu.Lock()
	defer books.mu.Unlock()
	var report reply
	for deadline := time.Now().Add(time.Minute); figure(report, "data.total.inputTokens") < books.input && time.Now().Before(deadline); {
		report = s.call("GET", "/api/usage?groupBy=purpose", nil) // The last answer may still be on its way.
	}
	s.want(report, 200, `"turn"`, `"reflection"`, `"summary"`, `"embedding"`)
	output := figure(report, "data.total.outputTokens")
	if figure(report, "data.total.inputTokens") != books.input || output != books.output || figure(report, "data.total.estimatedTokens") != 0 {
		t.Errorf("the vendor served %d and %d tokens, and the ledger has %s", books.input, books.output, report.text)
	}
	if got := figure(daily, "data.buckets.0.usage.output") + figure(daily, "data.buckets.1.usage.output"); got != output {
		t.Errorf("the agent's own route has %d tokens of output, want %d", got, output)
	}
	if !regexp.MustCompile(`tokens_total\{.*model="large",kind="output"\} (50|100)\n`).MatchString(metrics) {
		t.Errorf("the metrics lack the call since the restart:\n%s", metrics)
	}

	byModel := s.want(s.call("GET", "/api/usage?groupBy=person,model&userId="+string(user), nil), 200, `"userId":"`+string(user), `"model":"small"`, `"cost":null`)
	micros := 2*figure(byModel, "data.rows.0.inputTokens") + 8*figure(byModel, "data.rows.0.outputTokens")
	if cost, _ := byModel.get("data.total.cost").(float64); byModel.str("data.rows.0.model") != "large" || cost != float64(micros)/1e6 || strings.Contains(byModel.text, string(bob)) {
		t.Errorf("the user's usage should cost %d millionths: %s", micros, byModel.text)
	}
	s.want(s.call("GET", "/api/usage?to=2020-01-01", nil), 200, `"rows":[]`)
	s.want(s.call("GET", "/api/usage?limit=1", nil), 200, `"hasMore":true`)
	s.want(s.call("GET", "/api/usage?userId=nobody", nil), 404)
	for _, query := range []string{"groupBy=room", "from=2030-01-02&to=2030-01-01", "from=soon", "agentId=Eliza", "limit=100001", "from=999999999999999"} {
		s.want(s.call("GET", "/api/usage?"+query, nil), 400)
	}

	s.tellAgent("Eliza", "stop")
	table, err := s.command("usage", "--remote-url", s.url, "--agent", "Eliza").CombinedOutput()
	s.check(err)
	for _, want := range []string{`Eliza +` + string(bob) + `.* openai/large .* \$0\.\d+\n`, `Eliza +- +openai/embed .* \?\n`, fmt.Sprintf(`Total .* %d +~?\d+ +\$0\.\d+ \+ \?\n`, output), "MODEL_PRICES"} {
		if !regexp.MustCompile(want).Match(table) {
			t.Errorf("the table lacks %s:\n%s", want, table)
		}
	}
}

func TestATypeScriptModelReportsItsUsage(t *testing.T) {
	s := newServer(t, "OPENAI_API_KEY=", "OPENAI_BASE_URL=").onlyOnSQLite().on("node").withPlugin("testdata/children/thrifty.ts").start()
	s.want(s.say(s.session("Eliza"), "http", "Hi"), 201, "Hello.")
	s.want(s.call("GET", "/api/usage?groupBy=model,purpose&userId="+string(user), nil), 200,
		`"model":"IMAGE_DESCRIPTION","purpose":"reading","calls":1,"inputTokens":3000`,
		`"model":"TEXT_LARGE","purpose":"turn","calls":1,"inputTokens":100`,
		`"model":"TEXT_SMALL","purpose":"plugin","calls":1,"inputTokens":7`, `"totalTokens":3529`)
}

func TestTheDailyLimitIsA429Everywhere(t *testing.T) {
	s := newServer(t, append([]string{"DAILY_TOKEN_LIMIT=10"}, mediaModels...)...).start()
	agent, session := elizago.DeriveID("Eliza"), s.session("Eliza")
	wantRefusal := func(path string, body object) string {
		t.Helper()
		doc, _ := json.Marshal(body)
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+path, bytes.NewReader(doc))
		request.Header = s.header.Clone()
		response, err := http.DefaultClient.Do(request)
		s.check(err)
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		wait, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		if then := time.Now().UTC().Add(time.Duration(wait) * time.Second); response.StatusCode != http.StatusTooManyRequests || then.Hour() != 0 || then.Minute() > 5 {
			t.Errorf("%s %s: got %d, a wait of %d s, and %s", path, doc, response.StatusCode, wait, text)
		}
		return string(text)
	}
	// This turn spends the day's tokens in its first round, and meets the limit in its second.
	wantRefusal(session+"/messages", object{"content": "[do:NO_SUCH_ACTION:{}]", "transport": "http"})

	channel := "/api/messaging/channels/" + string(elizago.NewID()) + "/messages"
	for _, transport := range []string{"http", "sse", "websocket"} {
		wantRefusal(session+"/messages", object{"content": "hi", "transport": transport})
		wantRefusal(channel, object{
			"content": "hi", "transport": transport, "author_id": user, "message_server_id": "00000000-0000-0000-0000-000000000000", "metadata": object{"targetAgentId": agent},
		})
	}
	for _, stream := range []bool{false, true} {
		wantRefusal("/v1/chat/completions", object{"model": "Eliza", "stream": stream, "messages": []object{{"role": "user", "content": "hi"}}})
	}
	wantRefusal("/api/audio/"+string(agent)+"/speech/generate", object{"text": "hi"})
	wantRefusal("/api/audio/"+string(agent)+"/speech/conversation", object{"text": "hi"})
	if text := wantRefusal("/api/messaging/jobs", object{"userId": user, "content": "hi"}); !strings.Contains(text, "(11 of 10)") {
		t.Errorf("the operator is told %s", text)
	}

	s.header.Set("Authorization", "Bearer "+s.want(s.call("POST", "/api/tokens", object{"agentId": agent, "userId": user}), 201).str("data.token"))
	if text := wantRefusal(session+"/messages", object{"content": "hi"}); strings.Contains(text, "of 10") || strings.Contains(text, "DAILY") {
		t.Errorf("a person is told %s", text)
	}
}
