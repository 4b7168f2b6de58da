package channels

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
)

const (
	titleMessages = 20
	titlePrompt   = "Name the conversation below in two to five words, in its own language. Answer with the name alone."
)

type titleInput struct {
	knownChannel
	Body namedAgent
}

type title struct {
	Title   string     `json:"title"`
	Channel elizago.ID `json:"channelId"`
}

func (s *service) generateTitle(ctx context.Context, in titleInput) (title, error) {
	agent, err := s.Agent(in.Body.AgentID)
	if err != nil {
		return title{}, err
	}
	messages, _, err := s.hub.History(ctx, in.channel.ID, elizago.MemoryQuery{Limit: titleMessages})
	if err != nil {
		return title{}, err
	}
	if len(messages) == 0 {
		return title{}, api.Invalid("the channel has no messages to take a title from")
	}
	var transcript strings.Builder
	for _, message := range slices.Backward(messages) {
		fmt.Fprintf(&transcript, "%s: %.500s\n", append(hub.Names(message.Metadata), message.Content.Source)[0], message.Content.Text)
	}
	response, err := agent.UseModel(ctx, elizago.TextSmall, elizago.ModelRequest{System: titlePrompt, Prompt: transcript.String()})
	if err != nil {
		return title{}, api.Errorf(http.StatusBadGateway, "MODEL_FAILED", "%s", agent.Redact(err.Error()))
	}
	line, _, _ := strings.Cut(strings.TrimSpace(response.Text), "\n")
	return title{fmt.Sprintf("%.100s", strings.Trim(line, `"'*# `)), in.Channel}, nil
}
