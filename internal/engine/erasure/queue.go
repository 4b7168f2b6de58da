package erasure

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/secret"
)

// queueKey is in the agent's built-in cache, and so goes with the agent.
const queueKey = "erasures"

// Queue has the people whose erasure an agent's plugins have yet to follow. Their ids are encrypted, so that no backup shows them.
type Queue struct {
	Agent elizago.ID
	// BuiltIn is the agent's built-in store, even if a plugin brings another.
	BuiltIn elizago.Store
	Keys    *secret.Keyring
}

// List returns the identities of each person.
func (q Queue) List(ctx context.Context) ([][]elizago.ID, error) {
	doc, err := q.BuiltIn.Cache(ctx, queueKey)
	if err != nil {
		return nil, ignoreGone(err)
	}
	return q.open(doc)
}

// Add keeps the same person twice once.
func (q Queue) Add(ctx context.Context, identities []elizago.ID) error {
	return q.replace(ctx, identities, identities)
}

// Remove is for when the plugins have followed.
func (q Queue) Remove(ctx context.Context, identities []elizago.ID) error {
	return q.replace(ctx, identities)
}

func (q Queue) replace(ctx context.Context, old []elizago.ID, with ...[]elizago.ID) error {
	return q.BuiltIn.(elizago.AtomicStore).UpdateCache(ctx, queueKey, func(doc *json.RawMessage, found bool) (err error) {
		var people [][]elizago.ID
		if found {
			if people, err = q.open(*doc); err != nil {
				return err
			}
		}
		plain, err := json.Marshal(append(slices.DeleteFunc(people, func(ids []elizago.ID) bool { return slices.Equal(ids, old) }), with...))
		if err == nil {
			*doc, err = json.Marshal(q.Keys.Seal(plain, string(q.Agent)))
		}
		return err
	})
}

func (q Queue) open(doc json.RawMessage) (people [][]elizago.ID, err error) {
	var sealed []byte
	if err := json.Unmarshal(doc, &sealed); err != nil {
		return nil, err
	}
	plain, err := q.Keys.Open(sealed, string(q.Agent))
	if err != nil {
		return nil, errors.Join(errors.New("the erasures that wait for the agent cannot be read"), err)
	}
	return people, json.Unmarshal(plain, &people)
}
