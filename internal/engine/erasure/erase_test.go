package erasure_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/uploads"
)

// past has Ines in a room of her own, and in one with Bo. All that is hers has the word "hers".
type past struct {
	*fixture
	own, shared, bos       elizago.ID
	herFile, brochure, old uploads.Key
}

func newPast(f *fixture) past {
	ctx := f.Context()
	p := past{fixture: f, own: f.room("hers", elizago.RoomDM, ines), shared: f.room("Ines Quist and Bo", elizago.RoomGroup, ines, bo), bos: f.room("Bo", elizago.RoomDM, bo)}
	p.herFile, p.brochure, p.old = f.upload(uploads.Channels, p.shared, "hers: a file"), f.upload(uploads.Agents, ada, "a brochure"), f.upload(uploads.People, ines, "hers: unsent")

	f.trace(p.own, ines, f.say(p.own, ines, "hers: in private"), "hers")
	f.say(p.own, ada, "hers: unprompted")
	f.remember(elizago.TableLimitedKnowledge, p.own, ada, "hers: the room's document")
	f.remember(elizago.TableLimitedKnowledge, ada, ines, "hers: a document")
	f.remember(elizago.TableKnowledge, ada, ada, "knowledge")

	asked := f.say(p.shared, ines, "hers: a question", attaching(p.herFile), attaching(p.brochure))
	f.say(p.shared, ada, "hers: an answer that names no message", func(m *elizago.Memory) { m.ID = store.ReplyID(ada, asked, 0) })
	answer := f.say(p.shared, ada, "hers: an answer", replyTo(asked))
	quoting := f.say(p.shared, bo, "Bo replies", replyTo(answer), attaching(p.brochure), func(m *elizago.Memory) {
		m.Metadata = map[string]any{"replyToAuthor": "Ada", "replyToText": "hers: an answer", "targetUserId": ines, "mood": "good"}
	})
	f.say(p.shared, ada, "Ada replies to Bo", replyTo(quoting))
	f.say(p.shared, ines, "hers: a reply to him", replyTo(quoting), func(m *elizago.Memory) {
		m.Metadata = map[string]any{"replyToAuthor": "Bo", "replyToText": "Bo replies"}
	})
	f.remember(elizago.TableFiles, p.shared, ines, "hers: attached")
	f.remember(elizago.TablePassages, p.shared, id("hers: attached"), "hers: a passage")
	f.remember(elizago.TableFacts, p.shared, ines, "hers: a fact")
	f.remember(elizago.TableFacts, p.shared, bo, "drawn from her question", asked)
	f.remember(elizago.TableFacts, p.shared, bo, "a fact of Bo's", quoting)
	f.remember(elizago.TableSummaries, p.shared, "", "a summary of both")
	f.trace(p.bos, bo, f.say(p.bos, bo, "Bo alone"), "recalls her words")
	f.trace(id("elsewhere"), id("Cy"), id("names her"), "The admins are Ines Quist.")
	f.trace(id("elsewhere"), id("Cy"), id("unrelated"), "Nothing.")

	world := elizago.World{ID: p.shared, Name: "Ines Quist's place", Metadata: map[string]any{"ownership": map[string]any{"ownerId": ines}}}
	f.ok(
		f.data.PutWorld(ctx, world.WithRole(ines, elizago.RoleAdmin).WithRole(bo, elizago.RoleAdmin)),
		f.data.PutComponent(ctx, elizago.EntityComponent{ID: id("c1"), EntityID: ines, SourceEntityID: bo, Data: map[string]any{"mail": "hers@example.com"}}),
		f.data.PutComponent(ctx, elizago.EntityComponent{ID: id("c2"), EntityID: bo, SourceEntityID: ines, RoomID: p.shared, Data: map[string]any{"mail": "bo@example.com"}}),
		f.data.PutRelationship(ctx, elizago.Relationship{SourceID: bo, TargetID: ines, Tags: []string{"crush", "hers: colleague"}, Metadata: map[string]any{"accounts": []any{
			map[string]any{"entityId": bo, "roomId": p.bos, "tags": []string{"crush"}}, map[string]any{"entityId": ines, "roomId": p.own, "tags": []string{"hers: colleague"}},
		}}}),
		f.data.PutTask(ctx, elizago.Task{ID: id("t1"), EntityID: ines, RoomID: p.shared, Description: "hers: a reminder"}),
		f.data.PutTask(ctx, elizago.Task{ID: id("t2"), EntityID: bo, RoomID: p.shared, Description: "Bo's reminder"}),
		f.journal.AddApproval(ctx, elizago.Approval{ID: id("a1"), EntityID: ines, RoomID: p.shared, MessageText: "hers: a request"}, nil),
		f.data.PutCache(ctx, "reminders/"+string(ines)+"/", []byte(`{}`)), f.data.PutCache(ctx, "telegram:receipts:"+string(p.own), []byte(`[]`)),
		f.data.PutCache(ctx, "openai/12ab", fmt.Appendf(nil, `[{"room":%q}]`, p.own)), f.data.PutCache(ctx, "scores", fmt.Appendf(nil, `{%q:1}`, p.own)),
	)
	return p
}

func (p past) wantErased() {
	p.Helper()
	ctx := p.Context()
	stay := []string{"Bo replies", "Ada replies to Bo", "Bo alone"}
	p.wantTexts(elizago.TableMessages, stay...)
	p.wantInChannels(stay...)
	p.wantTexts(elizago.TableFacts, "a fact of Bo's")
	p.wantTexts(elizago.TableKnowledge, "knowledge")
	for _, table := range []elizago.Table{elizago.TableLimitedKnowledge, elizago.TableFiles, elizago.TablePassages, elizago.TableSummaries} {
		p.wantTexts(table)
	}
	p.wantAll(false, map[string]bool{
		"her file": p.hasFile(p.herFile), "her unsent file": p.hasFile(p.old), "her entity": exists(p.data.Entity(ctx, ines)),
		"her room": exists(p.data.Room(ctx, p.own)), "its world": exists(p.data.World(ctx, p.own)), "her channel": exists(p.db.Channels().Channel(ctx, p.own)),
		"her run": exists(p.journal.Ending(ctx, id("hers: in private"))), "her task": exists(p.data.Task(ctx, id("t1"))),
		"a trace that recalls her": exists(p.journal.Trace(ctx, id("Bo alone"))), "a trace that names her": exists(p.journal.Trace(ctx, id("names her"))),
		"anything of hers": !p.find(ines).IsEmpty(),
	})
	p.wantAll(true, map[string]bool{
		"the brochure": p.hasFile(p.brochure), "Bo's task": exists(p.data.Task(ctx, id("t2"))), "Bo's run": exists(p.journal.Ending(ctx, id("Bo alone"))),
		"another trace": exists(p.journal.Trace(ctx, id("unrelated"))), "a plugin's entry": exists(p.data.Cache(ctx, "scores")),
		"Bo's role": must(p.data.World(ctx, p.shared)).Role(bo) == elizago.RoleAdmin,
	})
	left := string(must(json.Marshal([]any{
		must(p.data.Worlds(ctx)), must(p.data.Rooms(ctx, elizago.RoomQuery{})), must(p.db.Channels().Channel(ctx, p.shared)), json.RawMessage(p.export(bo)),
		must(p.data.Memory(ctx, id("Bo replies"))), must(p.db.Channels().Message(ctx, id("Bo replies"))),
	})))
	p.wantText(left, []string{"[erased] and Bo", "[erased]'s place", "bo@example.com", `"mood":"good"`}, "hers", "Ines", string(ines))
}

func (f *fixture) wantText(text string, present []string, absent ...string) {
	f.Helper()
	for _, part := range present {
		if !strings.Contains(text, part) {
			f.Errorf("%q is missing from\n%s", part, text)
		}
	}
	for _, part := range absent {
		if strings.Contains(text, part) {
			f.Errorf("%q is in\n%s", part, text)
		}
	}
}

func TestAnErasureTakesAllThatWasExportedAndNothingOfOthers(t *testing.T) {
	onBoth(t, func(f *fixture) {
		p := newPast(f)
		f.wantText(f.export(ines), []string{
			"hers: in private", "hers: unprompted", "hers: the room's document", "hers: a document", "hers: a question", "hers: an answer that names",
			"hers: a reply to him", "hers: a passage", "hers: a fact", "hers@example.com", "hers: colleague", "hers: a reminder", "hers: a request", `"role":"OWNER"`,
			base64.StdEncoding.EncodeToString([]byte("hers: a file")), base64.StdEncoding.EncodeToString([]byte("hers: unsent")),
		}, "Bo replies", "Ada replies to Bo", "Bo's", "Bo alone", "crush", "bo@example.com", "a summary of both")

		got := must(f.find(ines).Erase(f.Context(), f))
		if want := (erasure.Counts{Messages: 6, Memories: 5, Entities: 1, Rooms: 1, Channels: 1, Tasks: 1, Approvals: 1, Runs: 1, Files: 2}); got != want {
			f.Errorf("erased %s, want %s", got, want)
		}
		p.wantErased()
		for _, key := range []string{"reminders/" + string(ines) + "/", "telegram:receipts:" + string(p.own), "openai/12ab"} {
			f.wantAll(false, map[string]bool{key: exists(f.data.Cache(f.Context(), key))})
		}
	})
}

// mortal is a plugin's store, which dies at its n-th deletion.
type mortal struct {
	elizago.Store
	left *atomic.Int32
}

var errDied = errors.New("died")

func (m mortal) unlessDead(do func() error) error {
	if m.left.Add(-1) < 0 {
		return errDied
	}
	return do()
}

func (m mortal) DeleteMemories(ctx context.Context, ids ...elizago.ID) error {
	return m.unlessDead(func() error { return m.Store.DeleteMemories(ctx, ids...) })
}

func (m mortal) DeleteWorld(ctx context.Context, id elizago.ID) error {
	return m.unlessDead(func() error { return m.Store.DeleteWorld(ctx, id) })
}

func (m mortal) DeleteEntity(ctx context.Context, id elizago.ID) error {
	return m.unlessDead(func() error { return m.Store.DeleteEntity(ctx, id) })
}

func TestAnErasureThatWasCutOffCanBeRepeated(t *testing.T) {
	t.Parallel()
	for n, died := int32(0), true; died; n += 3 {
		p, left := newPast(newFixture(t, "SQLite")), &atomic.Int32{}
		erase := func(deletions int32) error {
			left.Store(deletions)
			holdings := must(erasure.Find(t.Context(), p.db, erasure.Person{IDs: []elizago.ID{ines}}, []*erasure.Eraser{p.eraserOver(mortal{p.data, left})}))
			_, err := holdings.Erase(t.Context(), p)
			return err
		}
		died = errors.Is(erase(n), errDied)
		p.ok(erase(1000))
		if p.wantErased(); t.Failed() {
			t.Fatalf("after a death at deletion %d", n)
		}
	}
}

func TestAReaderWhoNeverSpokeLeavesTheRoomToTheOthers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "SQLite")
	watched, read := f.room("Ines Quist's club", elizago.RoomGroup, ines, bo), f.room("Bo reads", elizago.RoomGroup, ines, bo)
	f.ok(f.data.DeleteParticipant(t.Context(), watched, ines), f.data.DeleteParticipant(t.Context(), read, bo))
	f.say(read, ines, "hers")
	f.say(read, ada, "to all")
	must(f.find(ines).Erase(t.Context(), f))
	f.wantTexts(elizago.TableMessages, "to all")
	f.wantText(must(f.data.Room(t.Context(), watched)).Name, []string{"[erased]'s club"})
}

func TestAStrangersChoiceOfNameTakesNothingOfOthers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "SQLite")
	shared := f.room("Bikes", elizago.RoomGroup, ines, bo)
	f.ok(f.data.PutWorld(t.Context(), elizago.World{ID: shared, Metadata: map[string]any{"url": "https://shop.example/support"}}))
	f.ok(f.data.PutEntity(t.Context(), elizago.Entity{ID: ines, Names: []string{"support"}}))
	f.say(shared, ines, "hers")
	f.trace(id("elsewhere"), id("Cy"), id("unrelated"), "You give support.")
	must(f.find(ines).Erase(t.Context(), f))
	f.wantText(fmt.Sprint(must(f.data.World(t.Context(), shared)).Metadata), []string{"example/support"})
	f.wantAll(true, map[string]bool{"another trace": exists(f.journal.Trace(t.Context(), id("unrelated")))})
}

func TestAConnectorsBacklogIsErased(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "SQLite")
	ctx, her := t.Context(), elizago.ScopedID(ada, "telegram:4711")
	f.ok(
		f.data.PutEntity(ctx, elizago.Entity{ID: her, Names: []string{"Ines"}}), f.data.PutRoom(ctx, elizago.Room{ID: her, Source: "telegram"}),
		f.data.PutParticipant(ctx, elizago.Participant{RoomID: her, EntityID: her}),
		f.data.PutCache(ctx, "telegram:backlog", []byte(`{"4711": {"First": 3, "Next": 4}, "group": {"First": 0, "Next": 2}}`)),
	)
	for key, message := range map[string]connector.Message{
		"4711:3":  {Author: connector.Person{ID: "4711"}, Text: "hers: one"},
		"group:0": {Author: connector.Person{ID: "4711"}, Text: "hers: two"},
		"group:1": {Author: connector.Person{ID: "8"}, Text: "Bo's", Quote: &connector.Quote{Author: "Ines", Text: "hers: two"}},
	} {
		f.ok(f.data.PutCache(ctx, "telegram:backlog:"+key, must(json.Marshal(message))))
	}
	f.wantText(f.export(her), []string{"hers: one", "hers: two"}, "Bo's")
	must(f.find(her).Erase(ctx, f))
	var left strings.Builder
	f.ok(f.data.(store.Inspector).EachCached(ctx, "telegram", func(key string, value json.RawMessage) { fmt.Fprintln(&left, key, string(value)) }))
	f.wantText(left.String(), []string{"Bo's", `"group"`}, "hers", "4711", "Ines")
}

func TestMessagesOfOneMillisecondAreAllFound(t *testing.T) {
	onBoth(t, func(f *fixture) {
		room := f.room("shared", elizago.RoomGroup, ines, bo)
		var messages []elizago.Memory
		for i := range 600 {
			messages = append(messages, elizago.Memory{ID: elizago.NewID(), EntityID: ines, RoomID: room, CreatedAt: f.now.Add(time.Duration(i/550) * time.Millisecond)})
		}
		f.ok(f.data.PutMemories(f.Context(), messages...))
		if got := must(f.find(ines).Erase(f.Context(), f)); got.Messages != len(messages) {
			f.Errorf("erased %s", got)
		}
		f.wantTexts(elizago.TableMessages)
	})
}

// BenchmarkErasure has 100,000 messages, each in its channel too, with a run for each question and 10,000 traces.
// A tenth are one person's questions and the answers: half in 50 rooms of her own, and half in 5 that she shares.
func BenchmarkErasure(b *testing.B) {
	for name := range databases {
		b.Run(name, func(b *testing.B) {
			var exporting time.Duration
			for b.Loop() {
				b.StopTimer()
				f := newFixture(b, name)
				f.crowd()
				began := time.Now()
				f.ok(f.find(ines).Export(b.Context(), io.Discard, erasure.Export{Redact: func(doc []byte) []byte { return doc }}))
				exporting += time.Since(began)
				b.StartTimer()
				if got := must(f.find(ines).Erase(b.Context(), f)); got.Messages != 10_000 {
					b.Fatalf("erased %s", got)
				}
				f.ok(f.db.Purge(b.Context()))
			}
			b.ReportMetric(exporting.Seconds()/float64(b.N), "s/export")
		})
	}
}

func (f *fixture) crowd() {
	text, trace := strings.Repeat("Some words that were said. ", 6), strings.Repeat("A prompt. ", 800)
	var runs errgroup.Group
	runs.SetLimit(64)
	talk := func(room elizago.ID, exchanges int, people ...elizago.ID) {
		var messages []elizago.Memory
		for i := range exchanges {
			f.now = f.now.Add(time.Millisecond)
			asked := elizago.Memory{ID: elizago.NewID(), EntityID: people[i%len(people)], RoomID: room, Content: elizago.Content{Text: text}, CreatedAt: f.now}
			answer := elizago.Memory{ID: store.ReplyID(ada, asked.ID, 0), EntityID: ada, RoomID: room, Content: elizago.Content{Text: text, InReplyTo: asked.ID}, CreatedAt: f.now}
			messages = append(messages, asked, answer)
			runs.Go(func() error { return f.run(asked, trace) })
		}
		f.ok(f.data.PutMemories(f.Context(), messages...), f.db.Channels().ImportMessages(f.Context(), messages...))
	}
	for i := range 750 {
		person := id(fmt.Sprint("person ", i))
		if i%15 == 0 {
			person = ines
		}
		talk(f.room(fmt.Sprint("room ", i), elizago.RoomDM, person), 50, person)
		if i%150 == 0 {
			people := []elizago.ID{ines, bo, id("Cy"), id("Di"), id("Ed")}
			talk(f.room(fmt.Sprint("group ", i), elizago.RoomGroup, people...), 2500, people...)
		}
	}
	f.ok(runs.Wait())
}
