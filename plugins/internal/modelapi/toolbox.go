package modelapi

import (
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/toolschema"
)

// Tool is a tool with its schema fitted to a server.
type Tool struct {
	Name, Description string
	toolschema.Fitted
}

// Toolbox chooses the tools that one model is offered, so that none of them can fail a request.
type Toolbox struct {
	Dialect toolschema.Dialect
	// Limit is the most tools in a request, or 0 for any number.
	Limit  int
	Logger *slog.Logger

	mu sync.RWMutex
	// refused holds the schema with which each tool was refused. With another, it is offered again.
	refused     map[string]string
	overflowing sync.Once
}

func (b *Toolbox) offer(tools []elizago.Tool) []Tool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	offer := make([]Tool, 0, len(tools))
	for _, t := range tools {
		if b.Limit > 0 && len(offer) == b.Limit {
			b.overflowing.Do(func() {
				b.Logger.Warn("the model takes no more tools, so the last ones are left out", "limit", b.Limit, "from", t.Name)
			})
			break
		}
		fitted := b.Dialect.Tool(t.Schema)
		if schema, ok := b.refused[t.Name]; !ok || schema != string(fitted.Schema) {
			offer = append(offer, Tool{t.Name, t.Description, fitted})
		}
	}
	return offer
}

func restoreArguments(offer []Tool, calls []elizago.ToolCall) {
	for i, call := range calls {
		if j := slices.IndexFunc(offer, func(t Tool) bool { return t.Name == call.Name }); j >= 0 {
			calls[i].Arguments = offer[j].Restore(call.Arguments)
		}
	}
}

var (
	aboutTools = LazyPattern(`(?i)schema|grammar|\btools\b|function_declarations|function\.parameters`)
	toolName   = LazyPattern(`(?i)(?:function|tool) ['"\x60]([\w-]+)`)
	// The last is LM Studio's path to a field.
	toolIndex = LazyPattern(`tools\[0\]\.function_declarations\[(\d+)|\btools[.\[](\d+)|\[\s*(\d+),\s*\\?"function`)
)

// leaveOut finds the tool over which a request was refused, and reports whether later offers lack it.
func (b *Toolbox) leaveOut(offer []Tool, err error, try func([]Tool) error) bool {
	complaint, _ := ComplaintOf(err)
	if len(offer) == 0 || !aboutTools().MatchString(complaint.Text) {
		return false
	}
	i, alone := -1, true
	if complaint.Status != http.StatusInternalServerError { // That may quote what the model wrote.
		i = named(offer, complaint.Text)
	}
	if refusal, _ := errors.AsType[*elizago.ModelError](err); i < 0 && refusal.Fault != elizago.FaultNoTools {
		i, alone = bisect(offer, try)
	}
	if i < 0 {
		return false
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	if !alone {
		b.Limit = i
		return true
	}
	if b.refused == nil {
		b.refused = map[string]string{}
	}
	b.refused[offer[i].Name] = string(offer[i].Schema)
	failure, _ := errors.AsType[*Failure](err)
	b.Logger.Warn("the model refused a tool, which is left out", "tool", offer[i].Name, "reason", failure.Error())
	return true
}

// named returns the index of the tool that a complaint names, or -1.
func named(offer []Tool, complaint string) int {
	if match := toolName().FindStringSubmatch(complaint); match != nil {
		if i := slices.IndexFunc(offer, func(t Tool) bool { return t.Name == match[1] }); i >= 0 {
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
func bisect(offer []Tool, try func([]Tool) error) (i int, alone bool) {
	var unsure bool
	refuses := func(tools []Tool) bool {
		err := try(tools)
		_, refused := ComplaintOf(err)
		unsure = unsure || err != nil && !refused
		return refused
	}
	plain := Tool{Name: "wait", Fitted: toolschema.OpenAI.Tool([]byte(`{"properties":{"reason":{"type":"string"}}}`))}
	if refuses([]Tool{plain}) || unsure || !refuses(offer) {
		return -1, false
	}
	i = sort.Search(len(offer)-1, func(i int) bool { return refuses(offer[:i+1]) })
	if alone = i == 0 || refuses(offer[i:i+1]); unsure {
		return -1, false
	}
	return i, alone
}
