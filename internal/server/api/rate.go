package api

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxClients is how many clients a [Rate] remembers. The one silent for longest is forgotten.
const maxClients = 1 << 16

// Rate counts what each client takes in a window that its first use opens. It is safe for concurrent use.
type Rate[Client comparable] struct {
	// Limit is 0 for none.
	Limit  int
	Window time.Duration

	mu      sync.Mutex
	clients *simplelru.LRU[Client, Allowance]
}

// Allowance is what a client has left of a window. Left is negative if it has taken too much.
type Allowance struct {
	Left int
	Ends time.Time
}

// NewRate returns a rate of limit in each window.
func NewRate[Client comparable](limit int, window time.Duration) *Rate[Client] {
	clients, _ := simplelru.NewLRU[Client, Allowance](maxClients, nil) // It fails only for want of a size.
	return &Rate[Client]{Limit: limit, Window: window, clients: clients}
}

// Take counts an amount against a client.
func (r *Rate[Client]) Take(client Client, amount int, now time.Time) Allowance {
	if r.Limit == 0 {
		return Allowance{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	a, _ := r.clients.Get(client)
	if !now.Before(a.Ends) {
		a = Allowance{r.Limit, now.Add(r.Window)}
	}
	a.Left -= amount
	r.clients.Add(client, a)
	return a
}

// Refusal returns the error for a client that has taken too much.
func (a Allowance) Refusal(format string, args ...any) *Error {
	wait := max(time.Until(a.Ends), time.Second)
	return &Error{http.StatusTooManyRequests, "RATE_LIMIT_EXCEEDED", fmt.Sprintf(format, args...) + "; try again in " + wait.Round(time.Second).String(), wait}
}

// WholeSeconds rounds up, as Retry-After needs.
func WholeSeconds(d time.Duration) string {
	return strconv.Itoa(int((d + time.Second - 1) / time.Second))
}
