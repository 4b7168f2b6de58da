// Package jobs serves single questions whose answer a client polls for.
package jobs

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

const (
	maxContentLength = 50_000
	minTimeout       = time.Second
	defaultTimeout   = 30 * time.Second
	maxTimeout       = 5 * time.Minute
	defaultPage      = 50
)

type service struct {
	*api.Host
	created atomic.Int64
}

// Routes returns the group.
func Routes(host *api.Host) api.Group {
	s := &service{Host: host}
	const root = "/api/messaging/jobs"
	return api.Group{Name: "jobs", Errors: api.ErrorText, Routes: []api.Route{
		api.Bare("POST "+root, "Ask an agent one question", s.create).Answering(http.StatusCreated),
		api.Bare("GET "+root, "List the jobs, newest first", s.list),
		api.Bare("GET "+root+"/health", "Count the jobs", s.health),
		api.Bare("GET "+root+"/{job}", "Read a job, with its answer once there is one", s.get),
	}}
}

type createInput struct {
	Body struct {
		UserID    string     `json:"userId"`
		Content   string     `json:"content"`
		AgentID   elizago.ID `json:"agentId,omitempty" jsonschema:"by default the first agent that runs"`
		TimeoutMs float64    `json:"timeoutMs,omitempty"`
		Metadata  api.Object `json:"metadata,omitempty"`
	}
}

func (s *service) create(ctx context.Context, in createInput) (job, error) {
	body, id, now := in.Body, elizago.NewID(), time.Now()
	timeout := cmp.Or(time.Duration(body.TimeoutMs*float64(time.Millisecond)), defaultTimeout)
	if timeout < minTimeout || timeout > maxTimeout {
		return job{}, api.Invalid("timeoutMs must be from %d to %d", minTimeout.Milliseconds(), maxTimeout.Milliseconds())
	}
	user, err := s.Speaker(ctx, "userId", body.UserID)
	if err != nil {
		return job{}, err
	}
	message := elizago.Memory{ID: id, EntityID: user, RoomID: id, Content: elizago.Content{Text: body.Content}, Metadata: body.Metadata}
	if err := hub.Check(message, max(maxContentLength, s.MaxMessageLength)); err != nil {
		return job{}, err
	}
	agent, err := s.agent(body.AgentID)
	if err != nil {
		return job{}, err
	}
	if user == agent.AgentID() {
		return job{}, hub.ErrOwnID
	}
	if err := hub.Join(ctx, agent, store.Channel{ID: id, Type: elizago.RoomDM}, elizago.Entity{ID: user, Names: hub.Names(body.Metadata)}); err != nil {
		return job{}, err
	}
	run, err := api.Submit(ctx, agent, elizago.Incoming{Message: message, Trust: api.TrustOf(ctx)})
	if err != nil {
		return job{}, err
	}
	go cancelAfter(context.WithoutCancel(ctx), timeout, run)
	j := job{
		ID: id, Status: processing, AgentID: agent.AgentID(), UserID: user, Prompt: body.Content, Metadata: api.Fields(body.Metadata),
		CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(timeout).UnixMilli(),
	}
	if err := s.put(ctx, j); err != nil {
		return job{}, err
	}
	return j, s.forgetOldest(ctx)
}

func cancelAfter(ctx context.Context, timeout time.Duration, run elizago.Run) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if _, err := run.Wait(ctx); err != nil && ctx.Err() != nil {
		run.Cancel()
	}
}

func (s *service) agent(id elizago.ID) (*engine.Agent, error) {
	if running := s.Fleet.Running(); id == "" && len(running) > 0 {
		return running[0], nil
	}
	return s.Agent(id)
}

type inJob struct {
	Job string `path:"job"`
}

func (s *service) get(ctx context.Context, in inJob) (job, error) {
	record, err := s.Data.Common().Memory(ctx, elizago.ID(in.Job))
	if err == nil && record.Table != table {
		err = elizago.ErrNotFound
	}
	if err != nil {
		return job{}, api.OrNotFound(err, "no job has this id; the newest %d are kept", maxJobs)
	}
	return s.read(ctx, record)
}

type listInput struct {
	Limit  int    `query:"limit"`
	Status string `query:"status"`
}

type jobList struct {
	Jobs     []job `json:"jobs"`
	Total    int   `json:"total"`
	Filtered int   `json:"filtered"`
}

func (s *service) list(ctx context.Context, in listInput) (jobList, error) {
	list := jobList{Jobs: []job{}}
	err := s.each(ctx, func(j job) {
		list.Total++
		if len(list.Jobs) < cmp.Or(in.Limit, defaultPage) && (in.Status == "" || in.Status == j.Status) {
			list.Jobs = append(list.Jobs, j)
		}
	})
	list.Filtered = len(list.Jobs)
	return list, err
}

type jobsHealth struct {
	Healthy   bool           `json:"healthy"`
	Timestamp int64          `json:"timestamp"`
	Total     int            `json:"totalJobs"`
	Counts    map[string]int `json:"statusCounts"`
	Metrics   struct {
		AverageMs   float64 `json:"averageProcessingTimeMs"`
		SuccessRate float64 `json:"successRate"`
		FailureRate float64 `json:"failureRate"`
		TimeoutRate float64 `json:"timeoutRate"`
	} `json:"metrics"`
	MaxJobs int `json:"maxJobs"`
}

func (s *service) health(ctx context.Context, _ api.None) (jobsHealth, error) {
	counts := map[string]int{"pending": 0, processing: 0, completed: 0, failed: 0, timedOut: 0}
	out, spent := jobsHealth{Healthy: true, Timestamp: time.Now().UnixMilli(), Counts: counts, MaxJobs: maxJobs}, int64(0)
	err := s.each(ctx, func(j job) {
		out.Total++
		counts[j.Status]++
		if j.Result != nil {
			spent += j.Result.ProcessingMs
		}
	})
	rate := func(status string) float64 {
		return float64(counts[status]) / float64(max(out.Total-counts[processing], 1))
	}
	out.Metrics.AverageMs = float64(spent) / float64(max(counts[completed], 1))
	out.Metrics.SuccessRate, out.Metrics.FailureRate, out.Metrics.TimeoutRate = rate(completed), rate(failed), rate(timedOut)
	return out, err
}
