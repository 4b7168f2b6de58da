package modelapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi/internal/toolschema"
)

// Dialect is the part of JSON Schema that a kind of server accepts. A schema that is fitted
// to one may allow more than the original, against which the agent still checks the arguments.
type Dialect uint8

// Every dialect keeps to OpenAI's rules, which many other servers have copied.
const (
	// DialectOpenAI has a plain object at the root, and only the patterns that all engines agree on.
	DialectOpenAI = Dialect(toolschema.OpenAI)
	// DialectClaude also restricts the names of properties.
	DialectClaude = Dialect(toolschema.Claude)
	// DialectGemini is Google's subset of OpenAPI. A tool without properties gets no schema.
	DialectGemini = Dialect(toolschema.Gemini)
	// DialectLocal is what llama.cpp, and so LM Studio and Ollama, can turn into a grammar.
	DialectLocal = Dialect(toolschema.Local)
)

// Answer fits [elizago.ModelRequest.Schema], or returns nil if no server of the dialect would take it.
// Strict says that every object in it is closed, so that a server can enforce it.
func (d Dialect) Answer(schema json.RawMessage) (fitted json.RawMessage, strict bool) {
	answer := toolschema.Dialect(d).Answer(schema)
	return answer.Schema, answer.Strict
}

// toolbox is what a [Negotiator] has learned about tools.
type toolbox struct {
	mu sync.RWMutex
	// limit is how many the server has turned out to take, or 0.
	limit int
	// refused holds the schema with which each tool was refused. With another, it is offered again.
	refused     map[string]string
	overflowing sync.Once
}

func (n *Negotiator) offer(tools []elizago.Tool) []elizago.Tool {
	b := &n.tools
	b.mu.RLock()
	defer b.mu.RUnlock()
	offer, limit := make([]elizago.Tool, 0, len(tools)), cmp.Or(b.limit, n.MaxTools)
	for _, t := range tools {
		if limit > 0 && len(offer) == limit {
			b.overflowing.Do(func() {
				n.warn("the model takes no more tools, so the last ones are left out", "limit", limit, "from", t.Name)
			})
			break
		}
		t.Schema = toolschema.Dialect(n.Dialect).Tool(t.Schema).Schema
		if schema, ok := b.refused[t.Name]; !ok || schema != string(t.Schema) {
			offer = append(offer, t)
		}
	}
	return offer
}

func (n *Negotiator) restoreArguments(tools []elizago.Tool, calls []elizago.ToolCall) {
	for i, call := range calls {
		if j := slices.IndexFunc(tools, func(t elizago.Tool) bool { return t.Name == call.Name }); j >= 0 {
			calls[i].Arguments = toolschema.Dialect(n.Dialect).Tool(tools[j].Schema).Restore(call.Arguments)
		}
	}
}

var (
	aboutTools = lazyPattern(`(?i)schema|grammar|\btools\b|function_declarations|function\.parameters`)
	toolName   = lazyPattern(`(?i)(?:function|tool) ['"\x60]([\w-]+)`)
	// The last is LM Studio's path to a field.
	toolIndex = lazyPattern(`tools\[0\]\.function_declarations\[(\d+)|\btools[.\[](\d+)|\[\s*(\d+),\s*\\?"function`)
)

// leaveOut finds the tool over which a request was refused, and reports whether later offers lack it.
func (n *Negotiator) leaveOut(offer []elizago.Tool, complaint Complaint, try func([]elizago.Tool) error) bool {
	if len(offer) == 0 || !aboutTools().MatchString(complaint.Text) {
		return false
	}
	i, alone := -1, true
	if complaint.Status != http.StatusInternalServerError { // That may quote what the model wrote.
		i = named(offer, complaint.Text)
	}
	if i < 0 && complaint.fault != elizago.FaultNoTools {
		i, alone = bisect(offer, try)
	}
	if i < 0 {
		return false
	}

	b := &n.tools
	b.mu.Lock()
	defer b.mu.Unlock()
	if !alone {
		b.limit = i
		return true
	}
	if b.refused == nil {
		b.refused = map[string]string{}
	}
	b.refused[offer[i].Name] = string(offer[i].Schema)
	n.warn("the model refused a tool, which is left out", "tool", offer[i].Name, "reason", complaint.reason)
	return true
}

// named returns the index of the tool that a complaint names, or -1.
func named(offer []elizago.Tool, complaint string) int {
	if match := toolName().FindStringSubmatch(complaint); match != nil {
		if i := slices.IndexFunc(offer, func(t elizago.Tool) bool { return t.Name == match[1] }); i >= 0 {
			return i
		}
	}
	if match := toolIndex().FindStringSubmatch(complaint); match != nil {
		if i, err := strconv.Atoi(match[1] + match[2] + match[3]); err == nil && i < len(offer) {
			return i
		}
	}
	return -1
}

// bisect returns the first tool that the server does not take along with those
// before it, or -1 if the tools are not at fault. Unless it is also refused
// alone, the tools are only too many.
func bisect(offer []elizago.Tool, try func([]elizago.Tool) error) (i int, alone bool) {
	var unsure bool
	refuses := func(tools []elizago.Tool) bool {
		err := try(tools)
		_, refused := complaintOf(err)
		unsure = unsure || err != nil && !refused
		return refused
	}
	plain := elizago.Tool{Name: "wait", Schema: []byte(`{"type":"object","properties":{"reason":{"type":"string"}}}`)}
	if refuses([]elizago.Tool{plain}) || unsure || !refuses(offer) {
		return -1, false
	}
	i = sort.Search(len(offer)-1, func(i int) bool { return refuses(offer[:i+1]) })
	alone = i == 0 || refuses(offer[i:i+1])
	if unsure {
		return -1, false
	}
	return i, alone
}
