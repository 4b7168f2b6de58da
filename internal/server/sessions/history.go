package sessions

import (
	"cmp"
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

const (
	defaultPage = 50
	maxPage     = 100
)

type historyInput struct {
	inSession
	Limit  int       `query:"limit"`
	Before time.Time `query:"before"`
	After  time.Time `query:"after"`
}

type history struct {
	Messages []historyMessage `json:"messages"`
	HasMore  bool             `json:"hasMore"`
	Cursors  struct {
		Before int64 `json:"before,omitempty"`
		After  int64 `json:"after,omitempty"`
	} `json:"cursors"`
}

type historyMessage struct {
	ID        elizago.ID     `json:"id"`
	Content   string         `json:"content"`
	AuthorID  elizago.ID     `json:"authorId"`
	IsAgent   bool           `json:"isAgent"`
	CreatedAt api.Time       `json:"createdAt"`
	Metadata  api.Object     `json:"metadata"`
	Status    elizago.Status `json:"status,omitempty"`
	Error     string         `json:"error,omitempty"`
}

func (s *service) listMessages(ctx context.Context, in historyInput) (out history, err error) {
	admin, err := s.Admin(ctx, in.session.AgentID)
	if err != nil {
		return out, err
	}
	page, hasMore, err := s.hub.History(ctx, in.session.RoomID, elizago.MemoryQuery{Limit: min(cmp.Or(in.Limit, defaultPage), maxPage), Before: in.Before, After: in.After})
	out.Messages, out.HasMore = make([]historyMessage, len(page)), hasMore
	for i, message := range page {
		out.Messages[i] = historyMessage{
			ID: message.ID, Content: message.Content.Text, AuthorID: message.EntityID, IsAgent: message.Content.Source == store.AgentSource,
			CreatedAt: api.Time(message.CreatedAt), Metadata: hub.Details(message),
		}
		if out.Messages[i].IsAgent {
			continue
		}
		// A client that does not wait for the turn learns here how it went.
		if ending, err := admin.Ending(ctx, message.ID); err == nil {
			out.Messages[i].Status, out.Messages[i].Error = ending.Status, ending.Error
		}
	}
	if len(page) > 0 {
		out.Cursors.After, out.Cursors.Before = page[0].CreatedAt.UnixMilli(), page[len(page)-1].CreatedAt.UnixMilli()
	}
	return out, err
}
