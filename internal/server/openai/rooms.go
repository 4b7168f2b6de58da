package openai

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

const (
	// distinctive is the number of lines from which two conversations are not equal by accident.
	distinctive = 6
	// maxTwins is how many rooms with the very same history can be continued.
	maxTwins = 64
)

// rooms knows, for each history that an answer has ended, the rooms that hold it.
// A request takes such a room for itself, and files it under the longer history
// once it is answered. So a room only ever grows along one conversation: whoever
// comes with an edited history, or with the same one again, finds nothing.
type rooms struct {
	nodes cluster.Cluster
	// adding makes the check for a provider and its addition one step.
	adding sync.Mutex
}

// place is a room, and how far it has come. Its JSON form is part of the data format.
type place struct {
	Room   elizago.ID `json:"room"`
	Entity elizago.ID `json:"entity"`
	// Last is the id of the room's message number Count.
	Count int        `json:"count"`
	Last  elizago.ID `json:"last"`
}

// isCommon reports whether another person's conversation may well begin with the same lines.
func (h history) isCommon(lines []line) bool { return h.user == "" && len(lines) < distinctive }

// key names the history that consists of lines.
//
// Front ends put the time or search results into their instructions, so those
// count only while little else tells one nameless user from another.
func (h history) key(lines []line) string {
	sum := sha256.New()
	add := func(text string) {
		fmt.Fprintf(sum, "%d:", len(text))
		_, _ = io.WriteString(sum, text) // A hash takes all.
	}
	add(h.user)
	if h.isCommon(lines) {
		add(h.instructions)
	}
	for _, l := range lines {
		fmt.Fprintf(sum, "%t %d ", l.fromAgent, len(l.attachments))
		add(l.text)
		for _, attachment := range l.attachments {
			add(attachment.URL)
		}
	}
	return fmt.Sprintf("openai/%x", sum.Sum(nil))
}

// take removes the room that was filed last under key. Its Room is empty if there is none.
func (r *rooms) take(ctx context.Context, store elizago.Store, key string) (taken place, err error) {
	err = edit(ctx, r, store, key, func(places []place) []place {
		if len(places) == 0 {
			return nil
		}
		taken = places[len(places)-1]
		return places[:len(places)-1]
	})
	return taken, err
}

func (r *rooms) file(ctx context.Context, store elizago.Store, key string, p place) error {
	return edit(ctx, r, store, key, func(places []place) []place { return append(places[max(len(places)+1-maxTwins, 0):], p) })
}

// edit changes the list under a key of the cache, in one step.
func edit[T any](ctx context.Context, r *rooms, store elizago.Store, key string, change func([]T) []T) error {
	unlock, err := r.nodes.Lock(ctx, key)
	if err != nil {
		return err
	}
	defer unlock()
	var list []T
	doc, err := store.Cache(ctx, key)
	if err == nil {
		err = json.Unmarshal(doc, &list)
	}
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		return err
	}
	switch changed := change(list); {
	case len(changed) > 0:
		if encoded, _ := json.Marshal(changed); !bytes.Equal(encoded, doc) { // Strings, numbers and times encode.
			return store.PutCache(ctx, key, encoded)
		}
	case len(list) > 0:
		return store.DeleteCache(ctx, key)
	}
	return nil
}

// instructionsKey is where in a room's metadata the latest system and developer messages are.
const instructionsKey = "clientInstructions"

var instructionsProvider = elizago.Provider{
	Name:        "CLIENT_INSTRUCTIONS",
	Description: "The system and developer messages of a chat front end",
	Stable:      true,
	Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		text, _ := turn.Room.Metadata[instructionsKey].(string)
		if text != "" {
			text = "# Instructions for this conversation\n" + text
		}
		return elizago.ProviderResult{Text: text}, nil
	},
}

// instruct adds the provider when an agent first needs it, so that no other agent's turns pay for it.
func (r *rooms) instruct(ctx context.Context, agent elizago.Runtime) error {
	r.adding.Lock()
	defer r.adding.Unlock()
	if slices.ContainsFunc(agent.Providers(), func(p elizago.Provider) bool { return p.Name == instructionsProvider.Name }) {
		return nil
	}
	_, err := agent.Add(ctx, instructionsProvider)
	return err
}
