package jobs

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

const table = store.TableJobs

const (
	maxJobs = 10_000
	batch   = 250
)

// The states of a job.
const (
	processing = "processing"
	completed  = "completed"
	failed     = "failed"
	timedOut   = "timeout"
)

// job shares its id with its room, its message and its run. Its JSON form is part of the data format.
type job struct {
	ID        elizago.ID `json:"jobId"`
	Status    string     `json:"status"`
	AgentID   elizago.ID `json:"agentId"`
	UserID    elizago.ID `json:"userId"`
	Prompt    string     `json:"prompt"`
	CreatedAt int64      `json:"createdAt"`
	ExpiresAt int64      `json:"expiresAt"`
	Result    *result    `json:"result,omitempty"`
	Error     string     `json:"error,omitempty"`
	Metadata  api.Object `json:"metadata"`
}

type result struct {
	Message      answer `json:"message"`
	ProcessingMs int64  `json:"processingTimeMs"`
}

type answer struct {
	ID        elizago.ID `json:"id"`
	Content   string     `json:"content"`
	AuthorID  elizago.ID `json:"authorId"`
	CreatedAt int64      `json:"createdAt"`
	Metadata  api.Object `json:"metadata"`
}

func (s *service) put(ctx context.Context, j job) error {
	record, err := jsonx.Convert[api.Object](j)
	if err != nil {
		return err
	}
	return s.Data.Common().PutMemories(ctx, elizago.Memory{ID: j.ID, Table: table, Metadata: record, CreatedAt: time.UnixMilli(j.CreatedAt)})
}

// read brings a job up to date from its run, which is what survives a restart.
func (s *service) read(ctx context.Context, record elizago.Memory) (job, error) {
	j, err := jsonx.Convert[job](record.Metadata)
	if err != nil || j.Status != processing {
		return j, err
	}
	if err := s.settle(ctx, &j); err != nil || j.Status == processing {
		return j, err
	}
	return j, s.put(ctx, j)
}

func (s *service) settle(ctx context.Context, j *job) error {
	ending := store.Ending{Status: elizago.StatusQueued}
	agent, running := s.Fleet.Agent(j.AgentID)
	if running {
		var err error
		ending, err = agent.Admin().Ending(ctx, j.ID)
		if errors.Is(err, elizago.ErrNotFound) {
			ending.Error = "the agent's memory was cleared before the answer was read"
		} else if err != nil {
			return err
		}
	}
	switch ending.Status {
	case elizago.StatusQueued, elizago.StatusCancelled:
		if time.Now().UnixMilli() >= j.ExpiresAt {
			j.Status, j.Error = timedOut, strings.TrimSuffix("the agent did not answer within timeoutMs: "+ending.Error, ": ")
		}
		return nil
	case elizago.StatusCompleted, elizago.StatusAwaitingApproval:
	default:
		j.Status, j.Error = failed, cmp.Or(ending.Error, "the agent chose not to answer")
		return nil
	}
	replies, err := agent.Store().Memories(ctx, elizago.MemoryQuery{RoomID: j.ID, EntityID: j.AgentID, OldestFirst: true})
	j.Status, j.Result = completed, &result{Message: answer{AuthorID: j.AgentID, Metadata: api.Object{}}}
	if len(replies) > 0 {
		last := replies[len(replies)-1]
		last.Content.Source = store.AgentSource
		at := last.CreatedAt.UnixMilli()
		j.Result = &result{answer{last.ID, elizago.Outcome{Replies: replies}.Text(), j.AgentID, at, hub.Details(last)}, at - j.CreatedAt}
	}
	return err
}

// each visits the jobs, newest first, and holds few at a time.
func (s *service) each(ctx context.Context, visit func(job)) error {
	for offset := 0; offset < maxJobs; offset += batch {
		records, err := s.Data.Common().Memories(ctx, elizago.MemoryQuery{Table: table, Limit: batch, Offset: offset})
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			j, err := s.read(ctx, record)
			if err != nil {
				return err
			}
			visit(j)
		}
	}
	return nil
}

// forgetOldest keeps the number of jobs near its limit. The agents keep their conversations.
func (s *service) forgetOldest(ctx context.Context) error {
	if s.created.Add(1)%batch != 1 {
		return nil
	}
	records, err := s.Data.Common().Memories(ctx, elizago.MemoryQuery{Table: table, Limit: 2 * batch, Offset: maxJobs})
	if err != nil || len(records) == 0 {
		return err
	}
	ids := api.Map(records, func(record elizago.Memory) elizago.ID { return record.ID })
	return s.Data.Common().DeleteMemories(ctx, ids...)
}
