package connector

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/elizago/elizago"
)

// Load returns what [Save] has stored under a key, or the zero value. The agent's other plugins share the keys.
func Load[T any](ctx context.Context, rt elizago.Runtime, key string) (value T, err error) {
	doc, err := rt.Store().Cache(ctx, key)
	if errors.Is(err, elizago.ErrNotFound) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	err = json.Unmarshal(doc, &value)
	return value, err
}

// Save keeps a value across restarts, such as a place in a platform's events. That
// records what has happened already, so it goes on when ctx has ended.
func Save[T any](ctx context.Context, rt elizago.Runtime, key string, value T) error {
	doc, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return rt.Store().PutCache(context.WithoutCancel(ctx), key, doc)
}
