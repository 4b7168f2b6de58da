package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/internal/vendortest"
)

// A setup is what a user writes to reach a vendor. $URL is the fake's, and $MODEL is its model.
type setup struct {
	name     string
	vendor   vendortest.Vendor
	settings string
}

const (
	openAIKey   = " OPENAI_API_KEY=" + modelKey
	azureKey    = " AZURE_OPENAI_API_KEY=" + modelKey
	namedModels = " OPENAI_SMALL_MODEL=$MODEL OPENAI_LARGE_MODEL=$MODEL OPENAI_EMBEDDING_MODEL=none"
)

var (
	onDeepSeek = setup{"DeepSeek", vendortest.DeepSeek, "OPENAI_BASE_URL=$URL" + openAIKey + namedModels}
	onOllama   = setup{"Ollama", vendortest.Ollama, "OLLAMA_API_ENDPOINT=$URL OLLAMA_SMALL_MODEL=$MODEL OLLAMA_LARGE_MODEL=$MODEL"}
	onLMStudio = setup{"LM Studio", vendortest.LMStudio, "OPENAI_BASE_URL=$URL/v1" + namedModels}
	onLlamaCPP = setup{"llama.cpp", vendortest.LlamaCPP, "OPENAI_BASE_URL=$URL/v1 OPENAI_EMBEDDING_MODEL=none"}
	onMistral  = setup{"Mistral on LM Studio", vendortest.LMStudio, "OPENAI_BASE_URL=$URL/v1 OPENAI_LARGE_MODEL=mistralai/ministral-3-8b OPENAI_EMBEDDING_MODEL=none"}

	setups = []setup{
		{"OpenAI", vendortest.OpenAI, "OPENAI_BASE_URL=$URL/v1 OPENAI_SMALL_MODEL=gpt-5.4-mini OPENAI_LARGE_MODEL=$MODEL" + openAIKey},
		{"gpt-5.6", vendortest.OpenAI, "OPENAI_BASE_URL=$URL/v1 OPENAI_LARGE_MODEL=gpt-5.6-sol" + openAIKey},
		{"gpt-6.3 with effort", vendortest.OpenAI, "OPENAI_BASE_URL=$URL/v1 OPENAI_LARGE_MODEL=gpt-6.3-astra OPENAI_REASONING_EFFORT=low" + openAIKey},
		{"Azure", vendortest.Azure, "AZURE_OPENAI_ENDPOINT=$URL AZURE_OPENAI_EMBEDDING_MODEL=vectors" + azureKey},
		{"Azure by date", vendortest.Azure, "AZURE_OPENAI_ENDPOINT=$URL AZURE_OPENAI_API_VERSION=2025-04-01-preview AZURE_OPENAI_DEPLOYMENT=mine" + azureKey},
		{"gpt-5.6 at Azure", vendortest.Azure, "AZURE_OPENAI_ENDPOINT=$URL AZURE_OPENAI_API_VERSION=2025-04-01-preview AZURE_OPENAI_DEPLOYMENT=gpt-5.6-sol" + azureKey},
		{"Anthropic", vendortest.Anthropic, "ANTHROPIC_BASE_URL=$URL ANTHROPIC_API_KEY=" + modelKey},
		{"Claude 5.5", vendortest.Anthropic, "ANTHROPIC_BASE_URL=$URL ANTHROPIC_LARGE_MODEL=claude-sonnet-5-5 ANTHROPIC_API_KEY=" + modelKey},
		{"OpenRouter", vendortest.OpenRouter, "OPENROUTER_BASE_URL=$URL/api/v1 OPENROUTER_API_KEY=" + modelKey},
		{"Claude at OpenRouter", vendortest.OpenRouter, "OPENROUTER_BASE_URL=$URL/api/v1 OPENROUTER_LARGE_MODEL=$MODEL OPENROUTER_API_KEY=" + modelKey},
		{"Groq", vendortest.Groq, "GROQ_BASE_URL=$URL/openai/v1 GROQ_API_KEY=" + modelKey},
		{"Gemini", vendortest.Gemini, "GOOGLE_BASE_URL=$URL/v1beta/openai GOOGLE_GENERATIVE_AI_API_KEY=" + modelKey},
		{"vLLM", vendortest.VLLM, "OPENAI_BASE_URL=$URL/v1" + namedModels},
		onMistral, onDeepSeek, onOllama, onLMStudio, onLlamaCPP,
	}
)

// musing is in every thought, and signed in every signature. No client may see either.
const musing, signed = "musing", "signed-"

// obey is a model that thinks before all it does, and follows the last order in the prompt:
//
//	[say:TEXT]      replies TEXT
//	[do:A,B:ARGS]   calls the tools at once, with a thought before each, and then repeats their results
//
// Square brackets in ARGS are written as ‹ and ›.
func obey(r *vendortest.Request) []vendortest.Part {
	parts := []vendortest.Part{{Thought: "A first " + musing + ", on what is wanted."}}
	orders := order.FindAllStringSubmatch(r.Prompt(), -1)
	if len(r.Tools) == 0 || orders == nil {
		return append(parts, vendortest.Part{Text: "{}"})
	}
	last := orders[len(orders)-1]
	if last[1] == "say" {
		return append(parts, vendortest.Part{Text: last[2]})
	}
	results := ""
	for _, message := range r.Messages {
		if message.Role == "tool" {
			results += " " + message.Text()
		} else if strings.Contains(message.Text(), last[0]) {
			results = ""
		}
	}
	if results != "" {
		return append(parts, vendortest.Part{Text: "I read:" + results})
	}
	for i, name := range strings.Split(last[2], ",") {
		if !slices.ContainsFunc(r.Tools, func(tool vendortest.Tool) bool { return tool.Name == name }) {
			return append(parts, vendortest.Part{Text: "I was not offered " + name})
		}
		if i > 0 {
			parts = append(parts, vendortest.Part{Thought: "Another " + musing + "."}, vendortest.Part{Thought: "A hidden " + musing + ".", Redacted: true})
		}
		parts = append(parts, vendortest.Part{Tool: name, Args: strings.NewReplacer("‹", "[", "›", "]").Replace(last[3])})
	}
	return parts
}

// vendorAgent is the binary, with the tools of an MCP server, on a fake vendor.
type vendorAgent struct {
	*server
	vendor *vendortest.Server
}

const motto = "Never sail on a Friday."

func newVendorAgent(t *testing.T, on setup, script vendortest.Script, schemas map[string]string, env ...string) vendorAgent {
	t.Parallel()
	on.vendor.Key = modelKey
	a := vendorAgent{
		server: &server{T: t, program: "elizago-mcp", dir: t.TempDir(), header: http.Header{}},
		vendor: vendortest.NewServer(t, on.vendor, script),
	}
	settings := strings.NewReplacer("$URL", a.vendor.URL, "$MODEL", on.vendor.Model).Replace(on.settings)
	a.env = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "MODEL_RETRY_DELAY_MS=1", "REFLECTION_INTERVAL=0"}, strings.Fields(settings), env)
	if onPostgres {
		a.usePostgres(pgtest.Database(t))
	}

	// These tools check nothing, so only the agent can refuse their arguments.
	tools := sdk.NewServer(&sdk.Implementation{Name: "sea", Version: "1"}, nil)
	for name, schema := range schemas {
		tools.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(schema)}, func(_ context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprintf("%s ran with %s", name, call.Params.Arguments)}}}, nil
		})
	}
	endpoint := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil))
	t.Cleanup(endpoint.Close)
	a.withCharacter("eliza.json", fmt.Sprintf(`{"name": "Eliza", "system": %q, "settings": {"mcpServers": {"sea": {"url": %q}}}}`, motto, endpoint.URL)).start()
	return a
}

// ask returns the reply to a message, having checked all that the client received.
func (a vendorAgent) ask(session, transport, text string) string {
	a.Helper()
	got, path := a.say(session, transport, text), "agentResponse.text"
	a.wantNoReasoning(got)
	if transport == "sse" {
		_, got.text, _ = strings.Cut(got.text, "event: done\ndata: ")
		path = "text"
	}
	return cmp.Or(got.str(path), "no reply in "+got.text)
}

func (a vendorAgent) wantReply(session, transport, text string, fragments ...string) {
	a.Helper()
	got := a.ask(session, transport, text)
	for _, fragment := range fragments {
		if !strings.Contains(got, fragment) || strings.HasPrefix(got, "no reply") {
			a.Fatalf("%.200s: got %.600q, want %q", text, got, fragment)
		}
	}
}

func (a vendorAgent) wantNoReasoning(got reply) {
	a.Helper()
	// A stream may cut a word anywhere.
	text := got.text
	for event := range strings.SplitSeq(got.text, "data: ") {
		text += reply{text: event}.str("chunk")
	}
	if strings.Contains(text, musing) || strings.Contains(text, signed) {
		a.Errorf("a client received reasoning: %.2000s", got.text)
	}
}

// lastPlan is the newest request that has the character in it.
func (a vendorAgent) lastPlan() *vendortest.Request {
	a.Helper()
	for _, request := range slices.Backward(a.vendor.Requests()) {
		if strings.Contains(request.Prompt(), motto) {
			return request
		}
	}
	a.Fatal("no request had the character")
	return nil
}

const portSchema = `{"type": "object", "properties": {"port": {"type": "string"}}}`

var plainTools = map[string]string{"tide": portSchema, "wind": portSchema}
