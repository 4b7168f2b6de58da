package erasure_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/uploads"
)

// sweep returns who has been forgotten.
func (f *fixture) sweep(before time.Time, others ...erasure.Term) (forgotten []elizago.ID) {
	retention := erasure.Retention{
		Database: f.db, Agents: append(others, erasure.Term{Eraser: f.eraser(), Before: before}),
		Forget: func(_ context.Context, entity elizago.ID) error {
			forgotten = append(forgotten, entity)
			return nil
		},
	}
	must(retention.Sweep(f.Context()))
	return forgotten
}

func TestRetentionDropsOldConversationsAndNothingElse(t *testing.T) {
	onBoth(t, func(f *fixture) {
		ctx, cy, di := f.Context(), id("Cy"), id("Di")
		lapsed, active, reminded := f.room("lapsed", elizago.RoomDM, ines), f.room("active", elizago.RoomDM, bo), f.room("reminded", elizago.RoomDM, cy)
		admins, mute, group := f.room("admins", elizago.RoomGroup, di), f.room("mute", elizago.RoomDM, ines), f.room("group", elizago.RoomGroup, ines)
		oldFile, reused := f.upload(uploads.Agents, ada, "old"), f.upload(uploads.Agents, ada, "reused")

		old := f.say(lapsed, ines, "old", attaching(oldFile), attaching(reused))
		f.trace(lapsed, ines, old, "old")
		f.say(group, ines, "old in a group")
		must(f.journal.Accept(ctx, store.OpenRun{Message: elizago.Memory{ID: id("unanswered"), RoomID: lapsed, EntityID: ines, CreatedAt: f.now}}))
		f.remember(elizago.TableFacts, lapsed, ines, "a fact that names no source")
		f.remember(elizago.TableFacts, "", bo, "a given fact")
		f.remember(elizago.TableKnowledge, ada, ada, "knowledge")
		f.remember(elizago.TableLimitedKnowledge, admins, ada, "the room's document")
		f.say(admins, di, "old, of an admin")
		request := f.say(reminded, cy, "remind me next year")
		for i := range 300 {
			f.now = f.now.Add(time.Millisecond)
			f.ok(f.data.PutMemories(ctx, elizago.Memory{ID: id(fmt.Sprint(i)), RoomID: active, EntityID: bo, CreatedAt: f.now}))
		}
		f.ok(
			f.data.PutEntity(ctx, elizago.Entity{ID: di}), f.data.PutWorld(ctx, elizago.World{ID: id("guild")}.WithRole(di, elizago.RoleAdmin)),
			f.data.PutTask(ctx, elizago.Task{ID: id("reminder"), RoomID: reminded, EntityID: cy, Metadata: map[string]any{elizago.MetadataSources: []any{request}}}),
			f.data.PutTask(ctx, elizago.Task{ID: id("cursor"), Name: "REFLECTION", RoomID: lapsed, EntityID: ines}),
			f.data.PutComponent(ctx, elizago.EntityComponent{ID: id("mail"), EntityID: ines, SourceEntityID: ines, RoomID: lapsed}),
			f.db.PutSession(ctx, store.Session{ID: id("session"), UserID: ines, RoomID: lapsed, LastActivity: f.now}),
			f.db.Channels().UpdateChannel(ctx, lapsed, func(c *store.Channel, _ bool) error { c.Session = id("session"); return nil }),
		)
		before := f.now.Add(time.Millisecond)
		f.now = before
		unused := f.room("unused", elizago.RoomDM, id("Ed"))
		recent := f.say(active, bo, "recent", attaching(reused))
		f.remember(elizago.TableFacts, active, bo, "drawn from an old message", id("299"), recent)
		f.remember(elizago.TableFacts, active, bo, "drawn from a recent one", recent)
		f.remember(elizago.TableSummaries, active, "", "a summary")
		f.trace(active, bo, recent, "quotes old messages")

		if forgotten := f.sweep(before); !slices.Equal(forgotten, []elizago.ID{ines}) {
			f.Errorf("forgot %v", forgotten)
		}
		f.wantTexts(elizago.TableMessages, "remind me next year", "recent")
		f.wantInChannels("recent")
		f.wantTexts(elizago.TableFacts, "a given fact", "drawn from a recent one")
		f.wantTexts(elizago.TableSummaries)
		f.wantTexts(elizago.TableKnowledge, "knowledge")
		f.wantTexts(elizago.TableLimitedKnowledge, "the room's document")
		f.wantAll(false, map[string]bool{
			"an old file": f.hasFile(oldFile), "an old trace": exists(f.journal.Trace(ctx, old)), "a trace that quotes": exists(f.journal.Trace(ctx, recent)),
			"her room": exists(f.data.Room(ctx, lapsed)), "its world": exists(f.data.World(ctx, lapsed)), "her entity": exists(f.data.Entity(ctx, ines)),
			"a room that she never wrote in": exists(f.data.Room(ctx, mute)), "its channel": exists(f.db.Channels().Channel(ctx, mute)),
			"an old unanswered message": exists(f.journal.Ending(ctx, id("unanswered"))),
			"her channel":               exists(f.db.Channels().Channel(ctx, lapsed)), "her session": exists(f.db.Session(ctx, id("session"))),
		})
		f.wantAll(true, map[string]bool{
			"a file in use": f.hasFile(reused), "the reminder": exists(f.data.Task(ctx, id("reminder"))), "its channel": exists(f.db.Channels().Channel(ctx, reminded)),
			"an admin": exists(f.data.Entity(ctx, di)), "a room with a document": exists(f.data.Room(ctx, admins)),
			"a room without a message yet": exists(f.data.Room(ctx, unused)), "a group's channel": exists(f.db.Channels().Channel(ctx, group)),
		})

		// What was held goes once nothing holds it.
		f.ok(f.data.DeleteTask(ctx, id("reminder")), f.data.DeleteMemories(ctx, id("the room's document")))
		f.sweep(before)
		f.wantTexts(elizago.TableMessages, "recent")
		f.wantAll(false, map[string]bool{"the reminder's room": exists(f.data.Room(ctx, reminded)), "the document's room": exists(f.data.Room(ctx, admins))})
		f.wantAll(true, map[string]bool{"an admin": exists(f.data.Entity(ctx, di))})
	})
}

func TestAChannelKeepsWhatOneOfItsAgentsDoes(t *testing.T) {
	t.Parallel()
	f, bob := newFixture(t, "SQLite"), id("Bob")
	data, journal, err := f.db.PutAgent(t.Context(), bob, []byte("character"))
	f.ok(err, data.PutEntity(t.Context(), elizago.Entity{ID: ines}))
	room := f.room("both", elizago.RoomDM, ines, bob)
	file := f.upload(uploads.Channels, room, "kept")
	f.say(room, ines, "old", attaching(file))

	forgotten := f.sweep(time.Now(), erasure.Term{Eraser: erasure.New(erasure.Config{Agent: bob, Data: data, Visible: data, Journal: journal, Database: f.db})})
	f.wantTexts(elizago.TableMessages)
	f.wantInChannels("old")
	f.wantAll(true, map[string]bool{"its file": f.hasFile(file), "her user id": len(forgotten) == 0})
}
