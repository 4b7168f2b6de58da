package runs

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
)

type event struct {
	Type      string  `json:"type"`
	Timestamp int64   `json:"timestamp"`
	Data      details `json:"data"`
}

// details is an event's data, and a log entry's body. ElizaOS names some things
// differently in the two, and both names are given.
type details struct {
	RunID     elizago.ID `json:"runId"`
	MessageID elizago.ID `json:"messageId"`
	Error     string     `json:"error,omitempty"`
	Success   *bool      `json:"success,omitempty"`
	// ExecutionTime and DurationMs are both in milliseconds.
	ExecutionTime *int64 `json:"executionTime,omitempty"`
	DurationMs    *int64 `json:"durationMs,omitempty"`
	Status        string `json:"status,omitempty"`

	ActionID      elizago.ID        `json:"actionId,omitempty"`
	Action        string            `json:"action,omitempty"`
	ActionName    string            `json:"actionName,omitempty"`
	Evaluator     string            `json:"evaluator,omitempty"`
	EvaluatorName string            `json:"evaluatorName,omitempty"`
	Result        *api.ActionResult `json:"result,omitempty"`
	// Params are an action's arguments, or a model's prompt and sampling.
	Params json.RawMessage `json:"params,omitempty"`

	ModelType    string  `json:"modelType,omitempty"`
	ModelKey     string  `json:"modelKey,omitempty"`
	Provider     string  `json:"provider,omitempty"`
	Model        string  `json:"model,omitempty"`
	SystemPrompt string  `json:"systemPrompt,omitempty"`
	Prompt       string  `json:"prompt,omitempty"`
	Response     string  `json:"response,omitempty"`
	Usage        *tokens `json:"usage,omitempty"`
	InputTokens  int     `json:"inputTokens,omitempty"`
	OutputTokens int     `json:"outputTokens,omitempty"`
}

type tokens struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

func (r run) opening() details { return details{RunID: r.ID, MessageID: r.ID, Status: started} }

func (r run) closing() details {
	return details{RunID: r.ID, MessageID: r.ID, Status: r.status(), Error: r.Error, DurationMs: new(r.duration())}
}

func (r run) events() []event {
	events := []event{{"RUN_STARTED", r.AcceptedAt.UnixMilli(), r.opening()}}
	var evaluations []event
	for step := range r.steps() {
		switch data, ended := r.describe(step), step.ended.UnixMilli(); step.Kind {
		case engine.SpanAction:
			intent := details{RunID: r.ID, MessageID: r.ID, ActionID: data.ActionID, ActionName: step.Name, Params: step.Args}
			events = append(events, event{"ACTION_STARTED", step.began.UnixMilli(), intent}, event{"ACTION_COMPLETED", ended, data})
		case engine.SpanModel:
			events = append(events, event{"MODEL_USED", ended, data})
		case engine.SpanEvaluator:
			evaluations = append(evaluations, event{"EVALUATOR_COMPLETED", ended, data})
		}
	}
	if !r.EndedAt.IsZero() {
		events = append(events, event{"RUN_ENDED", r.EndedAt.UnixMilli(), r.closing()})
	}
	// Evaluators run after the end, if often in the same millisecond.
	events = append(events, evaluations...)
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	return events
}

func (r run) describe(s step) details {
	d := details{RunID: r.ID, MessageID: r.ID, Error: s.Error, Success: new(s.Error == ""), ExecutionTime: new(s.Took.Milliseconds())}
	outcome := api.ViewResult(elizago.Step{Result: s.Result, Error: s.Error, Uncertain: s.Uncertain})
	switch s.Kind {
	case engine.SpanAction:
		d.ActionID, d.Action, d.ActionName, d.Params, d.Result = logID(r.Number, s.index), s.Name, s.Name, s.Args, outcome
	case engine.SpanEvaluator:
		d.Evaluator, d.EvaluatorName, d.Result = s.Name, s.Name, outcome
	case engine.SpanModel:
		d.ModelType, d.ModelKey = s.Name, s.Name
		d.Provider, d.Model, _ = strings.Cut(s.Note, "/")
		if s.Request != nil {
			d.SystemPrompt, d.Prompt = s.Request.System, promptText(*s.Request)
			d.Params, _ = jsonx.Marshal(modelParams{d.Prompt, s.Request.Sampling}) // It came from JSON.
		}
		if s.Response != nil {
			d.Response, d.InputTokens, d.OutputTokens = messageText(s.Response.Text, s.Response.ToolCalls), s.Response.Usage.Input, s.Response.Usage.Output
			d.Usage = &tokens{d.InputTokens, d.OutputTokens, d.InputTokens + d.OutputTokens}
		}
	}
	return d
}

type modelParams struct {
	Prompt string `json:"prompt"`
	elizago.Sampling
}

// promptText writes a request as the one text that ElizaOS's clients show.
func promptText(request elizago.ModelRequest) string {
	var parts []string
	for _, message := range request.Messages {
		parts = append(parts, string(message.Role)+": "+messageText(message.Text, message.ToolCalls))
	}
	if request.Prompt != "" {
		parts = append(parts, request.Prompt)
	}
	return strings.Join(append(parts, request.Inputs...), "\n\n")
}

func messageText(text string, calls []elizago.ToolCall) string {
	var lines []string
	if text != "" {
		lines = append(lines, text)
	}
	for _, call := range calls {
		lines = append(lines, call.Name+"("+call.Arguments+")")
	}
	return strings.Join(lines, "\n")
}
