package openai

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
)

// Heading is what a completion and each of its chunks begin with.
type Heading struct {
	// ID ends in the id of the run.
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	Model   string `json:"model"`
}

type completion struct {
	Heading
	Choices []answer `json:"choices"`
	Usage   *usage   `json:"usage"`
}

type answer struct {
	Index   int `json:"index"`
	Message struct {
		Role    string  `json:"role"`
		Content string  `json:"content"`
		Refusal *string `json:"refusal"`
	} `json:"message"`
	Logprobs     *struct{} `json:"logprobs"`
	FinishReason string    `json:"finish_reason"`
	// Sources is our own addition.
	Sources []elizago.Source `json:"cited_sources,omitempty"`
}

// usage counts all the model calls of a turn.
type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	Details    struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

func usageOf(tokens elizago.Usage) *usage {
	u := &usage{Prompt: tokens.Input, Completion: tokens.Output, Total: tokens.Input + tokens.Output}
	u.Details.Cached = tokens.CachedInput
	return u
}

func (s server) complete(w http.ResponseWriter, r *http.Request, _ api.None) error {
	data, err := api.ReadBody(w, r, maxBodyBytes)
	if err != nil {
		return err
	}
	ctx, body := r.Context(), chatBody{}
	if err := api.Decode(data, &body); err != nil {
		return err
	}
	agent, err := s.find(ctx, body.Model)
	if err != nil {
		return err
	}
	if err := body.check(); err != nil {
		return err
	}
	if person := api.PersonOf(ctx); person != nil {
		// The token says who speaks, and only the operator instructs the agent.
		body.User, body.SafetyIdentifier = person.UserID, ""
		body.Messages = slices.DeleteFunc(body.Messages, message.instructs)
	}
	h, err := readHistory(body)
	if err == nil {
		err = h.last().checkSenses(agent)
	}
	for i := 0; i < len(h.lines) && err == nil; i++ {
		err = hub.CheckAttachments(ctx, s.Host, h.lines[i].attachments)
	}
	if err != nil {
		return err
	}
	c, run, err := s.rooms.begin(ctx, agent, h, body.Stream)
	if errors.Is(err, elizago.ErrTokenLimit) {
		w.Header().Set("X-Should-Retry", "false")
		return outOfQuota(err)
	} else if err != nil {
		return err
	}
	run = s.Watch(run)
	// OpenAI's clients would send it again unasked, and an action may have run.
	w.Header().Set("X-Should-Retry", "false")
	heading := Heading{"chatcmpl-" + string(run.Message().ID), "chat.completion", time.Now().Unix(), s.describe(agent).ID}

	if body.Stream {
		out := startStream(w, heading)
		out.relay(c.missed, run.Updates(ctx))
		if outcome, err := c.await(ctx, run); err == nil {
			out.finish(outcome, body.StreamOptions.IncludeUsage)
		} else if ctx.Err() == nil {
			out.fail(s.Explain(r.Pattern, err))
		}
		return nil
	}
	outcome, err := c.await(ctx, run)
	if err != nil {
		return err
	}
	only := answer{FinishReason: "stop", Sources: outcome.Sources()}
	only.Message.Role, only.Message.Content = "assistant", wholeText(outcome)
	return api.WriteJSON(w, http.StatusOK, completion{heading, []answer{only}, usageOf(outcome.Usage)})
}

// await returns an error unless the turn ended well. If the client has left, the turn goes on without it.
func (c *conversation) await(ctx context.Context, run elizago.Run) (elizago.Outcome, error) {
	outcome, err := run.Wait(ctx)
	if err != nil {
		c.returnMissed(ctx)
		go func() {
			_, _ = run.Wait(context.WithoutCancel(ctx)) // However it ends, it may have set a reminder.
			c.watch(ctx)
		}()
		return outcome, err
	}
	if outcome.Status == elizago.StatusCancelled && outcome.Err == nil {
		outcome.Err = errors.New("the turn was cancelled")
	}
	c.end(ctx, run.Message(), outcome)
	outcome.Replies = slices.Concat(c.missed, outcome.Replies)
	switch {
	case errors.Is(outcome.Err, elizago.ErrTokenLimit):
		return outcome, outOfQuota(outcome.Err)
	case outcome.Err != nil:
		return outcome, api.Errorf(http.StatusInternalServerError, "turn_"+string(outcome.Status), "%v", outcome.Err)
	}
	return outcome, nil
}

// outOfQuota has OpenAI's code for it.
func outOfQuota(err error) error {
	refusal := api.OutOfTokens(err)
	refusal.Code = "insufficient_quota"
	return refusal
}

// chatBody has the fields that are honoured or refused. All others are ignored.
type chatBody struct {
	Model         string    `json:"model"`
	Messages      []message `json:"messages"`
	Stream        bool      `json:"stream,omitempty"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage,omitempty"`
	} `json:"stream_options,omitzero"`
	User             string     `json:"user,omitempty"`
	SafetyIdentifier string     `json:"safety_identifier,omitempty"`
	Metadata         api.Object `json:"metadata,omitempty" jsonschema:"timezone, an IANA name such as Europe/Oslo, gives the user's local time; a bad one is ignored"`
	WebSearchOptions struct {
		UserLocation struct {
			Approximate api.Object `json:"approximate,omitempty" jsonschema:"its timezone counts if metadata has none"`
		} `json:"user_location,omitzero"`
	} `json:"web_search_options,omitzero"`

	N              *int     `json:"n,omitempty"`
	Logprobs       bool     `json:"logprobs,omitempty"`
	Modalities     []string `json:"modalities,omitempty"`
	ToolChoice     choice   `json:"tool_choice,omitzero"`
	FunctionCall   choice   `json:"function_call,omitzero"`
	ResponseFormat struct {
		Type string `json:"type,omitempty"`
	} `json:"response_format,omitzero"`
}

// check refuses what would make the answer something else than the client relies on.
func (b chatBody) check() error {
	switch {
	case b.N != nil && *b.N != 1:
		return unsupported("n must be 1: a turn may act on the world, so it runs once")
	case b.ToolChoice.forced || b.FunctionCall.forced:
		return unsupported("an agent calls its own actions, never the client's tools; set tool_choice to auto or none")
	case b.ResponseFormat.Type != "" && b.ResponseFormat.Type != "text":
		return unsupported("an agent answers in text; leave response_format out")
	case b.Logprobs:
		return unsupported("an agent has no logprobs; leave them out")
	case slices.Contains(b.Modalities, "audio"):
		return unsupported("an agent answers in text; for speech, use /api/audio")
	}
	return nil
}

func unsupported(format string, args ...any) error {
	failure := api.Invalid(format, args...)
	failure.Code = "unsupported_value"
	return failure
}

// choice is a word, or an object that names a tool.
type choice struct{ forced bool }

func (c *choice) UnmarshalJSON(data []byte) error {
	var value struct {
		AllowedTools struct{ Mode string } `json:"allowed_tools"`
	}
	_ = json.Unmarshal(data, &value) // A word leaves it empty.
	c.forced = !slices.Contains([]string{`null`, `"auto"`, `"none"`}, string(data)) && value.AllowedTools.Mode != "auto"
	return nil
}

type message struct {
	Role      string  `json:"role"`
	Content   content `json:"content,omitempty"`
	Name      string  `json:"name,omitempty"`
	ToolCalls []struct {
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function,omitzero"`
	} `json:"tool_calls,omitempty"`
}

func (m message) instructs() bool { return m.Role == "system" || m.Role == "developer" }

// content is a string, or a list of parts.
type content []part

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	if json.Unmarshal(data, (*[]part)(c)) != nil {
		return errors.New(`a message's content must be a string, or parts such as {"type": "image_url", "image_url": {"url": "..."}}`)
	}
	return nil
}

type part struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
	Image   struct {
		URL string `json:"url"`
	} `json:"image_url"`
	Audio struct {
		Data   string `json:"data"`
		Format string `json:"format"`
	} `json:"input_audio"`
	File struct {
		Data string `json:"file_data"`
		Name string `json:"filename"`
	} `json:"file"`
}
