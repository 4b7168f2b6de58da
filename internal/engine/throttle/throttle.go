// Package throttle holds each person to a rate of messages.
package throttle

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/elizago/elizago"
)

const (
	// maxPeople is how many are remembered. Whoever has been quiet longest begins anew.
	maxPeople = 50_000
	// lateAfter is the age from which a message has waited for the agent, as in an outage.
	lateAfter = time.Minute
	// calmAfter is the pause that ends a flood.
	calmAfter = time.Minute
	// unansweredWait is the wait for someone whose earlier messages have no answer yet.
	unansweredWait = 30 * time.Second
)

// Throttle is that of one agent on one node. It is safe for concurrent use.
type Throttle struct {
	perMinute, burst int

	mu     sync.Mutex
	people *simplelru.LRU[elizago.ID, *person]
}

type person struct {
	// Messages that are late, and those that are only kept, do not use up the rate of a conversation.
	live, late, kept *rate.Limiter
	// open counts the messages that have no outcome yet.
	open      int
	refusedAt time.Time
	// told is the last refusal that the person has been told of, until they have calmed down.
	told *elizago.RateLimitError
}

// New returns a throttle. With 0 for either number it refuses nothing.
func New(perMinute, burst int) *Throttle {
	people, _ := simplelru.NewLRU[elizago.ID, *person](maxPeople, nil) // The size is positive.
	if burst == 0 {
		perMinute = 0
	}
	return &Throttle{perMinute: perMinute, burst: burst, people: people}
}

func (t *Throttle) find(id elizago.ID) *person {
	p, ok := t.people.Get(id)
	if !ok {
		limit := rate.Limit(t.perMinute) / 60
		if t.perMinute == 0 {
			limit = rate.Inf
		}
		p = &person{live: rate.NewLimiter(limit, t.burst), late: rate.NewLimiter(limit, t.burst), kept: rate.NewLimiter(limit, t.burst)}
		t.people.Add(id, p)
	}
	return p
}

// Ticket is a message that has been counted.
type Ticket struct {
	throttle *Throttle
	person   *person
	bucket   *rate.Limiter
	at       time.Time
}

// Take counts a message that is to be answered. One that is late is judged by when it was written.
// Call Done once it has an outcome.
func (t *Throttle) Take(id elizago.ID, written time.Time) (Ticket, *elizago.RateLimitError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.find(id)
	at, isLate := timeOf(written)
	bucket := p.live
	if isLate {
		bucket = p.late
	}
	refusal := t.shortage(bucket, at)
	if refusal == nil && !isLate && t.perMinute > 0 && p.open >= t.burst {
		refusal = &elizago.RateLimitError{RetryAfter: unansweredWait}
	}
	if refusal != nil {
		p.refusedAt = time.Now()
		return Ticket{}, refusal
	}
	bucket.AllowN(at, 1)
	p.open++
	if time.Since(p.refusedAt) >= calmAfter {
		p.told = nil
	}
	return Ticket{t, p, bucket, at}, nil
}

// Keep counts a message that is kept without an answer, for now or for good.
func (t *Throttle) Keep(id elizago.ID, written time.Time) *elizago.RateLimitError {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.find(id)
	at, isLate := timeOf(written)
	refusal := t.shortage(p.kept, at)
	if refusal == nil && !isLate {
		refusal = t.shortage(p.live, at)
	}
	if refusal != nil {
		p.refusedAt = time.Now()
		return refusal
	}
	p.kept.AllowN(at, 1)
	return nil
}

func timeOf(written time.Time) (_ time.Time, isLate bool) {
	if !written.IsZero() && time.Since(written) > lateAfter {
		return written, true
	}
	return time.Now(), false
}

func (t *Throttle) shortage(bucket *rate.Limiter, at time.Time) *elizago.RateLimitError {
	missing := 1 - bucket.TokensAt(at)
	if t.perMinute == 0 || missing <= 0 {
		return nil
	}
	return &elizago.RateLimitError{RetryAfter: time.Duration(missing / float64(t.perMinute) * float64(time.Minute))}
}

// Tell reports whether a person has yet to be told of a refusal, and notes that they have been.
func (t *Throttle) Tell(id elizago.ID, refusal *elizago.RateLimitError) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.find(id)
	if p.told != nil && p.told.Daily == refusal.Daily {
		return false
	}
	p.told = refusal
	return true
}

// Refund is for a message that has turned out to cost nothing.
func (k Ticket) Refund() { k.bucket.AllowN(k.at, -1) }

// Done says that the message waits no longer.
func (k Ticket) Done() {
	k.throttle.mu.Lock()
	defer k.throttle.mu.Unlock()
	k.person.open--
}
