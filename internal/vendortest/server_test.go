package vendortest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// witness is a test that only notes its failures.
type witness struct {
	testing.TB
	failures []string
}

func (w *witness) Errorf(format string, args ...any) {
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func TestAGuardFailsTheTestAndAnswersAsTheVendor(t *testing.T) {
	for _, c := range []struct {
		vendor      Vendor
		api         API
		edit, where string
	}{
		{OpenAI, Chat, `SCHEMA.properties=`, "error.message"},
		{Anthropic, Messages, `SCHEMA.oneOf=[{}]`, "error.message"},
		{Gemini, Chat, `seed=1`, "0.error.message"},
		{LMStudio, Chat, `SCHEMA.properties=`, "error"},
	} {
		test, passed := &witness{TB: t}, ""
		guard := c.vendor.Guard(test, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			passed += string(body)
		}))
		response := httptest.NewRecorder()
		guard.ServeHTTP(response, edited(t, c.vendor, c.api, c.edit))
		message := gjson.Get(response.Body.String(), c.where).Str
		if response.Code != http.StatusBadRequest || message == "" || passed != "" || len(test.failures) != 1 || !strings.Contains(test.failures[0], message) {
			t.Errorf("%s: got %d %s, and the failures %q", c.vendor.Name, response.Code, response.Body, test.failures)
		}
		guard.ServeHTTP(httptest.NewRecorder(), edited(t, c.vendor, c.api, ""))
		if !gjson.Valid(passed) || len(test.failures) != 1 {
			t.Errorf("%s: a good request arrived as %q, with the failures %q", c.vendor.Name, passed, test.failures)
		}
	}
}

func TestWithoutLeavesOutOneRuleOfACopy(t *testing.T) {
	if got := OpenAI.Without("key").Check(edited(t, OpenAI, Chat, ":Authorization=")); got != nil {
		t.Error(got)
	}
	if OpenAI.Check(edited(t, OpenAI, Chat, ":Authorization=")) == nil {
		t.Error("OpenAI itself lost the rule")
	}
}

func post(t *testing.T, url, body string) gjson.Result {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	request.Header = http.Header{"X-Api-Key": {"secret"}, "Anthropic-Version": {"2023-06-01"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return gjson.ParseBytes(data)
}

func TestOllamaCutsInSilenceAndTheTestFails(t *testing.T) {
	test := &witness{TB: t}
	s := NewServer(test, Ollama, func(r *Request) []Part { return []Part{{Text: r.Prompt()}} })
	if loaded := post(t, s.URL+"/api/ps", "").Get("models.#").Int(); loaded != 0 {
		t.Errorf("%d models are loaded before any request", loaded)
	}
	got := post(t, s.URL+"/v1/chat/completions", `{"model":"qwen3","messages":[{"role":"system","content":"Be kind."},
		{"role":"user","content":`+long(17_000)+`},{"role":"user","content":"Hi."}]}`)
	if seen := got.Get("choices.0.message.content").Str; seen != "system: Be kind.\nuser: Hi.\n" || len(test.failures) != 1 {
		t.Errorf("the model saw %.100q, and the failures are %q", seen, test.failures)
	}
	if got := post(t, s.URL+"/api/ps", "").Get(`models.#(name=="qwen3:latest").context_length`).Int(); got != 4096 {
		t.Errorf("the loaded context is %d", got)
	}
}

func TestAServerTakesBackOnlyWhatItSigned(t *testing.T) {
	s := NewServer(t, Anthropic, func(*Request) []Part {
		return []Part{{Thought: "First."}, {Tool: "F"}, {Thought: "Second.", Redacted: true}, {Tool: "F"}}
	})
	s.Tolerate("signed reasoning", "whole reasoning")
	ask := func(more string) gjson.Result {
		return post(t, s.URL+"/v1/messages", `{"model":"claude-sonnet-5-5","max_tokens":9,"messages":[{"role":"user","content":"Hi."}`+more+`]}`)
	}
	content := ask("").Get("content")
	for sent, want := range map[string]string{
		content.Raw:                                   "",
		content.Get("[0,2,1,3]").Raw:                  "cannot be modified",
		content.Get("[0,1,3]").Raw:                    "cannot be modified",
		strings.Replace(content.Raw, "First.", "", 1): "Invalid `signature`",
	} {
		got := ask(fmt.Sprintf(`,{"role":"assistant","content":%s},{"role":"user","content":[{"type":"tool_result","tool_use_id":%s},{"type":"tool_result","tool_use_id":%s}]}`,
			sent, content.Get("1.id").Raw, content.Get("3.id").Raw)).Get("error.message").Str
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", sent, got, want)
		}
	}
	if len(s.Refusals()) != 3 || len(s.Requests()) != 2 {
		t.Errorf("got %d refusals and %d answers", len(s.Refusals()), len(s.Requests()))
	}
}

// A fake that panics would hide what was wrong with the request.
func FuzzRules(f *testing.F) {
	for _, body := range bodies {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		issued := []answer{{Message: Message{Parts: []Part{{Thought: "Hm.", signature: "s1"}}}}}
		for _, v := range Vendors {
			for _, api := range v.apis {
				request := parse(httptest.NewRequest(http.MethodPost, v.Path+string(api), strings.NewReader(body)), v, issued)
				for _, rule := range v.rules {
					if rule.on != nil && !slices.Contains(rule.on, api) {
						continue
					}
					if refusal := rule.check(request); refusal != nil && refusal.Message == "" {
						t.Errorf("%s refuses without a word under %q", v.Name, rule.name)
					}
				}
			}
		}
	})
}
