//go:build long

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

const (
	rooms = 8
	// burst is how many messages a client sends before it waits for an outcome.
	burst = 3
	// patience is how long a client waits for one node, which may be frozen.
	patience = 3 * time.Second
)

// receipt is what a client was told of its message.
type receipt struct {
	key
	id elizago.ID
	// status is empty if the client did not wait for the outcome.
	status elizago.Status
}

// clients each send numbered messages to a room, through any node. They repeat a
// message, under the same id, until it is acknowledged, and never after that.
type clients struct {
	nodes []*node
	// outcomes ticks when a client has learnt of one.
	outcomes chan struct{}

	mu       sync.Mutex
	receipts []receipt
}

type reply struct {
	SessionID   string
	UserMessage struct{ ID elizago.ID }
	Status      elizago.Status
}

func (c *clients) insist(ctx context.Context, path string, body object, enough func(reply) bool) (reply, bool) {
	doc, _ := json.Marshal(body)
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		url := c.nodes[rand.N(len(c.nodes))].url.Load().(string) + "/api/messaging/sessions" + path
		response, err := (&http.Client{Timeout: patience}).Post(url, "application/json", bytes.NewReader(doc))
		if err != nil {
			continue
		}
		var got reply
		err = json.NewDecoder(response.Body).Decode(&got)
		if response.Body.Close(); err == nil && enough(got) {
			return got, true
		}
	}
	return reply{}, false
}

// talk ends with the burst that is under way when stop is closed.
func (c *clients) talk(ctx context.Context, room int, stop <-chan struct{}) {
	who := object{"agentId": elizago.DeriveID("Eliza"), "userId": elizago.NewID()}
	session, ok := c.insist(ctx, "", who, func(r reply) bool { return r.SessionID != "" })
	for n := 1; ok; n++ {
		k, waits := key{room, n}, n%burst == 0
		message := object{"content": "Book " + k.String(), "messageId": k.String()}
		if waits {
			message["transport"] = "http"
		}
		var got reply
		got, ok = c.insist(ctx, "/"+session.SessionID+"/messages", message, func(r reply) bool {
			return r.UserMessage.ID != "" && (!waits || r.Status != "" && r.Status != elizago.StatusQueued)
		})
		if !ok {
			return
		}
		if !waits {
			got.Status = ""
		}
		c.mu.Lock()
		c.receipts = append(c.receipts, receipt{k, got.UserMessage.ID, got.Status})
		c.mu.Unlock()
		if waits {
			select {
			case <-stop:
				return
			case c.outcomes <- struct{}{}:
			default:
			}
		}
	}
}
