package knowledge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

const (
	logInterval = 5 * time.Second
	// maxNamed bounds each list of the status. The log names every failure.
	maxNamed = 1000
	// statusKey is where the node that loads leaves its status for the others.
	statusKey = "knowledge:status"
)

// status describes the loading of the character's sources.
type status struct {
	Loading bool `json:"loading"`
	// Found counts the sources of the latest look, and Done those that have been looked at.
	Found int `json:"found"`
	Done  int `json:"done"`
	// Stored and Dropped count from the start.
	Stored  int `json:"stored"`
	Dropped int `json:"dropped"`
	findings
	// Error is why the latest look ended early.
	Error string `json:"error,omitempty"`
}

// findings names what was not read.
type findings struct {
	Failed          int          `json:"failed"`
	Failures        []failure    `json:"failures"`
	PassedOver      int          `json:"passedOver"`
	PassedOverFiles []passedOver `json:"passedOverFiles"`
}

type failure struct {
	Source string `json:"source"`
	Error  string `json:"error"`
	// Partial says that the agent has some of its text.
	Partial bool `json:"partial,omitempty"`
}

type passedOver struct {
	Source string `json:"source"`
	Reason string `json:"reason"`
}

func (f *findings) addFailure(failed failure) {
	if f.Failed++; len(f.Failures) < maxNamed {
		f.Failures = append(f.Failures, failed)
	}
}

func (f *findings) report(source, reason string) {
	f.addFailure(failure{Source: source, Error: reason})
}

func (f *findings) passOver(source, reason string) {
	if f.PassedOver++; len(f.PassedOverFiles) < maxNamed {
		f.PassedOverFiles = append(f.PassedOverFiles, passedOver{source, reason})
	}
}

// board adds up the progress of a loader's followers.
type board struct {
	store elizago.CacheStore
	log   *slog.Logger
	parts []*progress
	// publishing keeps an older status from overtaking a newer.
	publishing sync.Mutex
}

func (b *board) newProgress() *progress {
	p := &progress{board: b, loaded: make(chan struct{}), looked: make(chan struct{}), status: status{Loading: true}, logged: map[string]string{}}
	p.markLoaded = sync.OnceFunc(func() { close(p.loaded) })
	b.parts = append(b.parts, p)
	return p
}

func (b *board) status() (sum status) {
	for _, part := range b.parts {
		part.update(func(s *status) {
			sum.Loading, sum.Error = sum.Loading || s.Loading, cmp.Or(sum.Error, s.Error)
			sum.Found, sum.Done, sum.Stored, sum.Dropped = sum.Found+s.Found, sum.Done+s.Done, sum.Stored+s.Stored, sum.Dropped+s.Dropped
			sum.Failed, sum.Failures = sum.Failed+s.Failed, append(sum.Failures, s.Failures...)
			sum.PassedOver, sum.PassedOverFiles = sum.PassedOver+s.PassedOver, append(sum.PassedOverFiles, s.PassedOverFiles...)
		})
	}
	return sum
}

// publish writes nothing for an agent that has never had a source.
func (b *board) publish(ctx context.Context) {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	current := b.status()
	text, _ := json.Marshal(current) // It has only strings and numbers.
	stored, err := b.store.Cache(ctx, statusKey)
	if bytes.Equal(stored, text) || err != nil && current.Found+current.Failed+current.PassedOver == 0 {
		return
	}
	if err := b.store.PutCache(ctx, statusKey, text); err != nil && ctx.Err() == nil {
		b.log.Warn("the status of knowledge was not stored, so other nodes show an older one", "error", err)
	}
}

// loadStatus returns the status, on any node.
func loadStatus(ctx context.Context, rt elizago.Runtime) (s status, _ error) {
	if l, leads := loaderOf(rt); leads {
		return l.board.status(), nil
	}
	stored, err := rt.Store().Cache(ctx, statusKey)
	if errors.Is(err, elizago.ErrNotFound) {
		return s, nil
	} else if err == nil {
		err = json.Unmarshal(stored, &s)
	}
	return s, err
}

// progress keeps one follower's status, and logs it.
type progress struct {
	board *board
	// loaded is closed once turns have nothing to wait for.
	loaded     chan struct{}
	markLoaded func()

	mu      sync.Mutex
	status  status
	lastLog time.Time
	// looked is closed and replaced at the end of each look.
	looked chan struct{}
	looks  int
	// logged has the last problem of each source, which is not logged again at every look.
	logged map[string]string
}

func (p *progress) isLoaded() bool {
	select {
	case <-p.loaded:
		return true
	default:
		return false
	}
}

func (p *progress) update(change func(*status)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.status)
}

func (p *progress) begin() {
	p.update(func(s *status) { s.Loading, s.Found, s.Done, p.lastLog = true, 0, 0, time.Now() })
}

// expect says that more sources have been found.
func (p *progress) expect(ctx context.Context, sources int) {
	if sources > 0 {
		p.update(func(s *status) { s.Found += sources })
		p.board.publish(ctx)
	}
}

func (p *progress) advance() {
	p.update(func(s *status) {
		if s.Done++; time.Since(p.lastLog) >= logInterval {
			p.lastLog = time.Now()
			p.board.log.Info("loading knowledge", "done", s.Done, "of", s.Found)
		}
	})
}

// mention logs a source's problem, if it has one that is news.
func (p *progress) mention(source, problem string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if problem == "" {
		delete(p.logged, source)
	} else if p.logged[source] != problem {
		p.logged[source] = problem
		p.board.log.Warn("a source of knowledge was not read, or only in part", "source", source, "error", problem)
	}
}

// settle replaces the findings that no document's record holds.
func (p *progress) settle(found findings) {
	for _, failed := range found.Failures {
		p.mention(failed.Source, failed.Error)
	}
	p.update(func(s *status) { s.findings = found })
}

func (p *progress) finish(ctx context.Context, err error) {
	log := p.board.log
	p.update(func(s *status) {
		s.Loading, s.Error = false, ""
		switch {
		case ctx.Err() != nil:
			if s.Done < s.Found {
				log.Info("loading knowledge goes on at the next start", "done", s.Done, "of", s.Found)
			}
		case err != nil:
			s.Error = err.Error()
			log.Error("loading knowledge failed, and is tried again", "in", retryInterval, "error", err)
		// Later looks say nothing, as the log may be in a watched folder.
		case p.looks == 0 && s.Found+s.Dropped+s.PassedOver > 0:
			log.Info("knowledge loaded", "found", s.Found, "stored", s.Stored, "dropped", s.Dropped, "failed", len(p.logged), "passedOver", s.PassedOver)
		}
	})
	p.markLoaded()
	p.board.publish(ctx)
	p.update(func(*status) {
		close(p.looked)
		p.looked, p.looks = make(chan struct{}), p.looks+1
	})
}
