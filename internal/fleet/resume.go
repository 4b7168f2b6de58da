package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// A backup has no command line, and no character files. So the database notes which
// agents the command line names, and the first launch after a restore starts them too.

// lastNamed is a key in the common cache, with the ids of the latest launch or reload.
const lastNamed = "fleet/named"

func (f *Fleet) noteNamed(ctx context.Context) error {
	ids := make([]elizago.ID, len(f.named))
	for i, b := range f.named {
		ids[i] = b.Character.AgentID()
	}
	doc, err := jsonx.Marshal(ids)
	if noted, _ := f.installation.Common().Cache(ctx, lastNamed); err != nil || slices.Equal(noted, doc) {
		return err
	}
	return f.installation.Common().PutCache(ctx, lastNamed, doc)
}

// cached reads a key of the common cache, and reports whether it is there.
func cached[T any](ctx context.Context, common elizago.Store, key string) (value T, found bool, err error) {
	doc, err := common.Cache(ctx, key)
	if errors.Is(err, elizago.ErrNotFound) {
		return value, false, nil
	} else if err != nil {
		return value, false, err
	}
	return value, true, json.Unmarshal(doc, &value)
}

// resume makes the agents that ran at the time of a backup ones that start unasked. It does nothing but after a restore.
func (f *Fleet) resume(ctx context.Context) error {
	common := f.installation.Common()
	if restored, _, err := cached[bool](ctx, common, store.Restored); !restored {
		return err
	}
	unlock, err := f.installation.Cluster().Lock(ctx, store.Restored)
	if err != nil {
		return err
	}
	defer unlock()
	if restored, _, err := cached[bool](ctx, common, store.Restored); !restored { // Another node was quicker.
		return err
	}
	if err := f.desireWhatRan(ctx); err != nil {
		return fmt.Errorf("taking up the agents of the backup: %w", err)
	}
	return common.DeleteCache(ctx, store.Restored)
}

func (f *Fleet) desireWhatRan(ctx context.Context) error {
	named, isKnown, err := cached[[]elizago.ID](ctx, f.installation.Common(), lastNamed)
	if err != nil {
		return err
	}
	records, err := f.Records(ctx)
	first := f.config.Blueprints[0]
	for _, r := range records {
		id := r.Character.AgentID()
		// Format 1 does not say, and so any that was ever named counts.
		ran := slices.Contains(named, id) || !isKnown && r.notes.Origin.canBeRead()
		isNamed := slices.ContainsFunc(f.config.Blueprints, func(b Blueprint) bool { return b.Character.AgentID() == id && b.Default == r.isDefault() })
		switch {
		case err != nil, r.notes.Desired != "":
		case ran && !isNamed && !r.isDefault():
			err = f.desire(ctx, r, started)
		case !ran && isNamed && first.Default:
			err = f.desire(ctx, r, stopped)
		}
	}
	isDefault := func(r Record) bool { return r.Character.AgentID() == first.Character.AgentID() }
	if err == nil && first.Default && !slices.ContainsFunc(records, isDefault) {
		err = f.installation.Common().PutCache(ctx, defaultDeleted, []byte("true"))
	}
	return err
}
