// Package tasks runs an agent's stored tasks when they are due.
//
// The store holds the truth. The service keeps only an agenda of when to look at
// each task, and reads the task again before it acts.
package tasks

import (
	"context"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	concurrencySetting = "TASK_CONCURRENCY"
	attemptsSetting    = "TASK_MAX_ATTEMPTS"
	retryDelaySetting  = "TASK_RETRY_DELAY_MS"
	timeoutSetting     = "TASK_TIMEOUT_MS"

	maxSetting = 1<<31 - 1
	maxBackoff = time.Hour
)

// AddTo gives a plugin the task service.
func AddTo(plugin *elizago.Plugin) {
	plugin.Parameters = append(plugin.Parameters,
		elizago.Parameter{Name: concurrencySetting, Description: "How many tasks run at once", Default: "8"},
		elizago.Parameter{Name: attemptsSetting, Description: "How often a task is tried before it gives up", Default: "5"},
		elizago.Parameter{Name: retryDelaySetting, Description: "The wait before a task's first retry, which then doubles", Default: "30000"},
		elizago.Parameter{Name: timeoutSetting, Description: "How long one run of a task may take", Default: "600000"},
	)
	plugin.Services = append(plugin.Services, elizago.Service{
		Type: "task", Description: "Runs stored tasks when they are due", Singleton: true, Background: true, Start: start,
	})
	plugin.Events = append(plugin.Events,
		on(elizago.EventAgentReady, (*service).agentReady),
		on(elizago.EventTaskChanged, (*service).taskChanged),
		on(elizago.EventEntityErased, (*service).entityErased),
	)
}

func on(eventType elizago.EventType, handle func(*service, context.Context, elizago.Event)) elizago.EventHandler {
	return elizago.EventHandler{On: eventType, Handle: func(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
		// A service that is not running misses nothing: it reads every task when it starts.
		if s, err := elizago.ServiceOf[*service](rt); err == nil {
			handle(s, ctx, event)
		}
		return nil
	}}
}

type limits struct {
	concurrency, attempts int
	retryDelay, timeout   time.Duration
}

func readLimits(rt elizago.Runtime) (limits, error) {
	var errs []error
	positive := func(name string) int {
		n, err := lookup.Number(rt, name, 1, maxSetting)
		errs = append(errs, err)
		return n
	}
	l := limits{
		concurrency: positive(concurrencySetting),
		attempts:    positive(attemptsSetting),
		retryDelay:  time.Duration(positive(retryDelaySetting)) * time.Millisecond,
		timeout:     time.Duration(positive(timeoutSetting)) * time.Millisecond,
	}
	return l, errors.Join(errs...)
}

// backoff is the wait after that many failed attempts.
func (l limits) backoff(attempts int) time.Duration {
	delay := l.retryDelay
	for ; attempts > 1 && delay < maxBackoff; attempts-- {
		delay = min(2*delay, maxBackoff)
	}
	return delay
}
