package fleet

import (
	"context"
	"errors"
	"os"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/uploads"
)

// Delete stops an agent, and removes all of its data and its files. The record goes
// last, so a deletion that fails can be repeated.
func (f *Fleet) Delete(ctx context.Context, id elizago.ID) error {
	return f.manage(ctx, id, func(ctx context.Context, m *member) error {
		r, err := f.stopForGood(ctx, m)
		if err == nil {
			recordChanged.BroadcastAndWait(ctx, f.installation.Cluster(), id) // No node may write while the data goes.
			err = f.deleteBelongings(ctx, id)
		}
		if err == nil && r.isDefault() {
			err = f.installation.Common().PutCache(ctx, defaultDeleted, []byte("true"))
		}
		if err == nil {
			err = f.installation.DeleteAgent(ctx, id)
		}
		if err == nil {
			f.roster.remove(m)
			f.logger.Info("deleted", "agent", r.Character.Name, "id", id)
		}
		return err
	})
}

// deleteBelongings removes what an agent has outside its store: its folders, and its sessions' channels.
func (f *Fleet) deleteBelongings(ctx context.Context, id elizago.ID) error {
	files := f.installation.Uploads()
	sessions, err := f.installation.Sessions(ctx)
	for _, session := range sessions {
		if session.AgentID == id {
			err = errors.Join(err, files.Delete(ctx, session.RoomID, uploads.Channels), f.installation.Channels().DeleteChannel(ctx, session.RoomID))
		}
	}
	return errors.Join(err, files.Delete(ctx, id, uploads.Agents, uploads.Generated), os.RemoveAll(f.config.pluginDir(id)))
}
