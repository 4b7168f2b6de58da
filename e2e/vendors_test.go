package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

func TestEveryVendorHasASetup(t *testing.T) {
	for _, vendor := range vendortest.Vendors {
		if !slices.ContainsFunc(setups, func(on setup) bool { return on.vendor.Name == vendor.Name }) {
			t.Errorf("no conversation is held on %s", vendor.Name)
		}
	}
}

func TestAConversationOnEveryVendor(t *testing.T) {
	t.Parallel()
	for _, on := range setups {
		t.Run(on.name, func(t *testing.T) {
			a := newVendorAgent(t, on, obey, plainTools)
			for _, transport := range []string{"http", "sse"} {
				session := a.session("Eliza")
				a.wantReply(session, transport, "[say:Good morning.]", "Good morning.")
				a.wantReply(session, transport, `[do:SEA_TIDE:{"port":"Oslo"}]`, "I read:", "tide ran with", "Oslo")
				a.wantReply(session, transport, `[do:SEA_TIDE,SEA_WIND:{"port":"Cork"}]`, "tide ran with", "wind ran with", "Cork")
				a.wantReply(session, transport, "[say:Good night.]", "Good night.")
				if plan := a.lastPlan(); plan.Stream != (transport == "sse") || !strings.Contains(plan.Prompt(), "Good morning.") {
					t.Errorf("by %s, the last plan has stream=%v and the prompt\n%s", transport, plan.Stream, plan.Prompt())
				}
				a.wantNoReasoning(a.want(a.call("GET", session+"/messages", nil), 200, "Good night."))
			}
			a.wantNoReasoning(a.want(a.call("GET", fmt.Sprintf("/api/memory/%s/memories", elizago.DeriveID("Eliza")), nil), 200, "Good night."))
			a.wantNoReasoning(a.want(a.call("POST", "/v1/chat/completions",
				object{"model": "Eliza", "messages": []object{{"role": "user", "content": "[say:Ahoy.]"}}}), 200, "Ahoy."))
		})
	}
}

var samplingSettings = []string{
	"DEFAULT_TEMPERATURE=0.7", "DEFAULT_TOP_P=0.9", "DEFAULT_MAX_TOKENS=500", "DEFAULT_SEED=7", "DEFAULT_TOP_K=40", "DEFAULT_FREQUENCY_PENALTY=0.1",
}

// Sampling is set once for all vendors, and no vendor may be sent what it refuses.
func TestSamplingSettingsSuitEveryVendor(t *testing.T) {
	t.Parallel()
	for _, on := range setups {
		t.Run(on.name, func(t *testing.T) {
			a := newVendorAgent(t, on, obey, plainTools, samplingSettings...)
			a.wantReply(a.session("Eliza"), "http", "[say:Good morning.]", "Good morning.")
		})
	}
}

// With no model named, OpenAI at another address looks like any compatible server, until it refuses.
func TestOpenAIBehindAProxyRefusesEachFieldOnce(t *testing.T) {
	a := newVendorAgent(t, setup{vendor: vendortest.OpenAI, settings: "OPENAI_BASE_URL=$URL/v1" + openAIKey}, obey, plainTools, samplingSettings...)
	a.vendor.Tolerate("unknown field", "max_tokens")
	session := a.session("Eliza")
	a.wantReply(session, "http", "[say:Good morning.]", "Good morning.")
	learnt := len(a.vendor.Refusals())
	a.wantReply(session, "http", `[do:SEA_TIDE:{"port":"Oslo"}]`, "tide ran with")
	if refusals := a.vendor.Refusals(); len(refusals) > learnt {
		t.Errorf("it was refused again: %v", refusals[learnt:])
	}
}

func TestDeepSeekAfterARestart(t *testing.T) {
	a := newVendorAgent(t, onDeepSeek, obey, plainTools)
	session := a.session("Eliza")
	a.wantReply(session, "http", `[do:SEA_TIDE:{"port":"Oslo"}]`, "tide ran with")
	a.stop()
	a.start()
	a.wantReply(session, "sse", `[do:SEA_WIND:{"port":"Cork"}]`, "wind ran with")
	if prompt := a.lastPlan().Prompt(); !strings.Contains(prompt, "tide ran with") {
		t.Errorf("the turn before the restart is not in\n%s", prompt)
	}
}

// A vendor that takes over in mid-turn gets calls and reasoning that are not its own.
func TestAFallbackInMidTurn(t *testing.T) {
	t.Parallel()
	for _, on := range setups {
		if strings.Contains(on.settings, "OPENAI_BASE_URL") {
			continue // That plugin is the first choice here.
		}
		t.Run(on.name, func(t *testing.T) {
			first, _ := url.Parse(vendortest.NewServer(t, vendortest.DeepSeek, obey).URL)
			failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("tide ran with")) {
					http.Error(w, "out of credit", http.StatusPaymentRequired)
					return
				}
				httputil.NewSingleHostReverseProxy(first).ServeHTTP(w, r)
			}))
			t.Cleanup(failing.Close)
			a := newVendorAgent(t, on, obey, plainTools, "OPENAI_BASE_URL="+failing.URL, "OPENAI_API_KEY="+modelKey, "OPENAI_EMBEDDING_MODEL=none")
			a.wantReply(a.session("Eliza"), "http", `[do:SEA_TIDE:{"port":"Oslo"}]`, "I read:", "tide ran with")
			if first := a.vendor.Requests()[0]; first.API != vendortest.Embeddings && !strings.Contains(first.Prompt(), "tide ran with") {
				t.Errorf("the turn began on the second vendor:\n%s", first.Prompt())
			}
		})
	}
}

// Mistral's template wants the user and the assistant to take turns, which people do not.
func TestRolesAlternateAfterASilence(t *testing.T) {
	a := newVendorAgent(t, onMistral, func(r *vendortest.Request) []vendortest.Part {
		if !strings.Contains(r.Prompt(), "[say:") {
			return nil
		}
		return obey(r)
	}, plainTools)
	session := a.session("Eliza")
	a.say(session, "http", "Never mind.")
	a.wantReply(session, "http", "[say:Good morning.]", "Good morning.")
}

// Ollama's default model takes no tools, so the agent plans in XML.
func TestOllamaWithItsDefaults(t *testing.T) {
	a := newVendorAgent(t, setup{vendor: vendortest.Ollama, settings: "OLLAMA_API_ENDPOINT=$URL"}, func(r *vendortest.Request) []vendortest.Part {
		orders := order.FindAllStringSubmatch(r.Prompt(), -1)
		if len(r.Tools) > 0 || orders == nil {
			return obey(r)
		}
		return []vendortest.Part{{Text: "<response><actions>REPLY</actions><text>" + orders[len(orders)-1][2] + "</text></response>"}}
	}, plainTools)
	a.vendor.Tolerate("model without tools")
	a.talkAtLength()
	if refusals := a.vendor.Refusals(); len(refusals) > 1 {
		t.Errorf("it was refused %d times", len(refusals))
	}
}

func TestALongConversationFitsALocalContext(t *testing.T) {
	t.Parallel()
	for _, on := range []setup{onOllama, onLMStudio, onLlamaCPP} {
		t.Run(on.name, func(t *testing.T) {
			on.vendor.Context = 4096
			newVendorAgent(t, on, obey, plainTools).talkAtLength()
		})
	}
}

// talkAtLength takes 25 turns, which are twice what 4,096 tokens hold.
func (a vendorAgent) talkAtLength() {
	a.Helper()
	session, filler := a.session("Eliza"), strings.Repeat("The tide was slow to turn that day. ", 18)
	for turn := range 25 {
		answer := fmt.Sprintf("%sEnd of turn %d.", filler, turn)
		a.wantReply(session, "http", "[say:"+answer+"]", answer)
	}
	prompt := a.lastPlan().Prompt()
	if !strings.Contains(prompt, "End of turn 23.") || !strings.Contains(prompt, "End of turn 24.") || strings.Contains(prompt, "End of turn 0.") {
		a.Errorf("want only the newer turns in\n%s", prompt)
	}
}

// A local server passes reasoning on as text when it does not know the model's tags.
func TestReasoningInTheTextReachesNoClient(t *testing.T) {
	spellings := []string{"<think>A musing.</think>", "A musing.\n</think>\n\n", "[THINK]A musing.[/THINK]"}
	a := newVendorAgent(t, onLlamaCPP, func(r *vendortest.Request) []vendortest.Part {
		return []vendortest.Part{{Text: spellings[strings.Count(r.Prompt(), "Hello?")%len(spellings)] + "Ahoy."}}
	}, plainTools)
	for _, transport := range []string{"http", "sse"} {
		session := a.session("Eliza")
		for range spellings {
			if got := a.ask(session, transport, "Hello?"); got != "Ahoy." {
				t.Errorf("by %s, got %q", transport, got)
			}
		}
	}
}
