package erasure

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store/uploads"
)

// Export is what [Holdings.Export] needs besides the holdings.
type Export struct {
	// AgentNames has the name of each agent.
	AgentNames map[elizago.ID]string
	// Redact masks the agents' secrets in a piece of JSON.
	Redact func([]byte) []byte
	// Usage is what the person has spent.
	Usage usage.Report
}

// Export writes one JSON document, piece by piece. docs/erasure.md describes it.
func (h *Holdings) Export(ctx context.Context, to io.Writer, export Export) error {
	w := &jsonWriter{out: bufio.NewWriter(to), redact: export.Redact}
	w.object(func() {
		w.field("exportedAt", time.Now().UTC())
		fieldOf(w, "entityIds", h.IDs)
		fieldOf(w, "names", h.Names)
		w.list("agents", func() {
			for _, a := range h.agents {
				if !a.isEmpty() {
					w.object(func() { h.exportAgent(ctx, w, a, export.AgentNames[a.agent]) })
				}
			}
		})
		w.list("channels", func() {
			for _, channel := range h.channels {
				w.object(func() { h.exportChannel(ctx, w, channel) })
			}
		})
		fieldOf(w, "sessions", h.sessions)
		w.list("jobs", func() {
			for _, job := range h.jobs {
				w.value(job.Metadata)
			}
		})
		w.field("usage", export.Usage)
		w.list("files", func() {
			for _, key := range slices.SortedFunc(maps.Keys(h.files), func(a, b uploads.Key) int { return strings.Compare(a.URL(), b.URL()) }) {
				w.try(func() error { return h.exportFile(ctx, w, key) })
			}
		})
	})
	w.write("\n")
	w.try(w.out.Flush)
	return w.err
}

func (h *Holdings) exportAgent(ctx context.Context, w *jsonWriter, a *agentHoldings, name string) {
	w.field("id", a.agent)
	w.field("name", name)
	if !a.IsInUse(ctx) {
		w.field("missing", "the agent is stopped and its store is a plugin's; start it, and export again")
	}
	fieldOf(w, "entities", a.entities)
	w.list("components", func() { eachOf(ctx, w, h.IDs, a.data.Components, func(c elizago.EntityComponent) { w.value(c) }) })
	w.list("relationships", func() {
		eachOf(ctx, w, h.IDs, a.data.Relationships, func(r elizago.Relationship) { h.exportRelationship(w, r) })
	})
	w.list("roles", func() { w.try(func() error { return h.exportRoles(ctx, w, a) }) })
	w.list("rooms", func() {
		for _, room := range a.rooms {
			w.object(func() { h.exportRoom(ctx, w, a, room) })
		}
	})
	w.list("memories", func() {
		for _, m := range a.memories {
			w.try(func() error {
				whole, err := a.data.Memory(ctx, m.ID)
				if err == nil {
					w.value(h.ownPart(whole))
				}
				return ignoreGone(err)
			})
		}
	})
	w.list("waiting", func() { w.try(func() error { return h.exportWaiting(ctx, w, a) }) })
	fieldOf(w, "tasks", a.tasks)
	// What they have decided for others is the others' call.
	fieldOf(w, "approvals", slices.DeleteFunc(slices.Clone(a.approvals), func(approval elizago.Approval) bool { return !h.is(approval.EntityID) }))
	w.list("runs", func() {
		for _, run := range a.runs {
			w.value(exportedRun{run.ID, run.RoomID, run.Status, run.AcceptedAt, run.EndedAt})
		}
	})
}

type exportedRun struct {
	ID         elizago.ID     `json:"id"`
	RoomID     elizago.ID     `json:"roomId"`
	Status     elizago.Status `json:"status"`
	AcceptedAt time.Time      `json:"acceptedAt"`
	EndedAt    time.Time      `json:"endedAt,omitzero"`
}

func eachOf[T any](ctx context.Context, w *jsonWriter, ids []elizago.ID, list func(context.Context, elizago.ID) ([]T, error), visit func(T)) {
	for _, id := range ids {
		w.try(func() error {
			items, err := list(ctx, id)
			for _, item := range items {
				visit(item)
			}
			return err
		})
	}
}

// exportRelationship leaves out what only the other end has told of it.
func (h *Holdings) exportRelationship(w *jsonWriter, r elizago.Relationship) {
	if _, isEmpty := withoutAccounts(&r, func(told account) bool { return !h.is(told.Teller) }); !isEmpty {
		w.value(r)
	}
}

type exportedRole struct {
	WorldID   elizago.ID   `json:"worldId"`
	WorldName string       `json:"worldName,omitempty"`
	Role      elizago.Role `json:"role"`
}

func (h *Holdings) exportRoles(ctx context.Context, w *jsonWriter, a *agentHoldings) error {
	worlds, err := a.data.Worlds(ctx)
	for _, world := range worlds {
		for _, id := range h.IDs {
			if role := world.Role(id); role != elizago.RoleNone {
				w.value(exportedRole{world.ID, world.Name, role})
			}
		}
	}
	return err
}

func (h *Holdings) exportRoom(ctx context.Context, w *jsonWriter, a *agentHoldings, room heldRoom) {
	w.field("id", room.ID)
	w.field("name", room.Name)
	w.field("source", room.Source)
	h.exportConversation(ctx, w, a.data.Memories, room.ID, room.conversation, room.Metadata)
	if !room.isPrivate() {
		return
	}
	w.list("memories", func() {
		w.try(func() error {
			tables, err := a.tables(ctx)
			for _, table := range tables {
				if err == nil && table != elizago.TableMessages {
					err = lister(a.data.Memories).each(ctx, elizago.MemoryQuery{Table: table, RoomID: room.ID}, func(m elizago.Memory) error {
						w.value(h.ownPart(m))
						return w.err
					})
				}
			}
			return err
		})
	})
}

func (h *Holdings) exportChannel(ctx context.Context, w *jsonWriter, channel heldChannel) {
	w.field("id", channel.ID)
	w.field("name", channel.Name)
	h.exportConversation(ctx, w, channelMessages(h.db), channel.ID, channel.conversation, channel.Metadata)
}

func (h *Holdings) exportConversation(ctx context.Context, w *jsonWriter, list lister, id elizago.ID, c conversation, metadata map[string]any) {
	w.field("shared", !c.isPrivate())
	if c.isPrivate() && len(metadata) > 0 {
		w.field("metadata", metadata)
	}
	w.list("messages", func() {
		w.try(func() error {
			return list.each(ctx, elizago.MemoryQuery{RoomID: id}, func(m elizago.Memory) error {
				if h.theirs[m.ID] {
					w.value(h.ownPart(m))
				}
				return w.err
			})
		})
	})
}

// ownPart takes out of a memory what is another person's, or the model vendor's.
func (h *Holdings) ownPart(m elizago.Memory) elizago.Memory {
	delete(m.Metadata, elizago.MetadataOpaque)
	if !h.theirs[m.Content.InReplyTo] {
		dropQuote(&m)
	}
	if approval := m.Content.Approval; approval != nil && !h.is(approval.EntityID) {
		m.Content.Approval = nil
	}
	return m
}

// exportWaiting writes the messages whose turns have not begun.
func (h *Holdings) exportWaiting(ctx context.Context, w *jsonWriter, a *agentHoldings) error {
	open, err := a.journal.OpenRuns(ctx)
	if err != nil {
		return err
	}
	for _, run := range open {
		if h.is(run.Message.EntityID) {
			w.value(h.ownPart(run.Message))
		}
	}
	return h.eachBacklogged(ctx, a, func(m backlogged) error {
		var message struct {
			Text        string
			Attachments []elizago.Attachment
			SentAt      time.Time
		}
		if m.isTheirs && jsonx.Unmarshal(m.doc, &message) == nil {
			w.value(elizago.Memory{Table: elizago.TableMessages, Content: elizago.Content{Text: message.Text, Attachments: message.Attachments}, CreatedAt: message.SentAt})
		}
		return nil
	})
}

func (h *Holdings) exportFile(ctx context.Context, w *jsonWriter, key uploads.Key) error {
	file, err := h.db.Uploads().Open(ctx, key)
	if err != nil {
		return ignoreGone(err)
	}
	defer file.Close()
	w.object(func() {
		w.field("url", key.URL())
		w.field("contentType", uploads.TypeOf(key.Name))
		w.key("base64")
		w.write(`"`)
		encoder := base64.NewEncoder(base64.StdEncoding, w.out)
		_, err = io.Copy(encoder, file)
		err = errors.Join(err, encoder.Close())
		w.write(`"`)
	})
	return err
}
