package erasure_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/internal/store/sqlite"
	"github.com/elizago/elizago/internal/store/uploads"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Suite{M: m}.Run()) }

var id = elizago.DeriveID

var ada, ines, bo = id("Ada"), id("Ines"), id("Bo")

// fixture is an installation with the agent Ada, who does not run.
type fixture struct {
	testing.TB
	db      store.Database
	data    elizago.Store
	journal store.Journal
	// now is the date of the next message.
	now time.Time
}

var databases = map[string]func(testing.TB) (store.Database, error){
	"SQLite": func(t testing.TB) (store.Database, error) { return sqlite.Open(t.Context(), t.TempDir(), 10_000) },
	"Postgres": func(t testing.TB) (store.Database, error) {
		return postgres.Open(t.Context(), postgres.Config{
			URL: pgtest.Database(t), Salt: "salt", DataDir: t.TempDir(), KeepTraces: 10_000, Lease: time.Minute, Logger: slog.New(slog.DiscardHandler),
		})
	},
}

func onBoth(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	for name := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, name))
		})
	}
}

func newFixture(t testing.TB, database string) *fixture {
	db, err := databases[database](t)
	f := &fixture{TB: t, db: db, now: store.Now().Add(-time.Hour)}
	f.ok(err)
	t.Cleanup(func() { f.ok(db.Close()) })
	f.data, f.journal, err = db.PutAgent(t.Context(), ada, []byte("character"))
	f.ok(err, f.data.PutRoom(t.Context(), elizago.Room{ID: ada}))
	for entity, name := range map[elizago.ID]string{ines: "Ines Quist", bo: "Bo"} {
		f.ok(f.data.PutEntity(t.Context(), elizago.Entity{ID: entity, Names: []string{name}}))
	}
	return f
}

func (f *fixture) ok(errs ...error) {
	f.Helper()
	if err := errors.Join(errs...); err != nil {
		f.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) eraser() *erasure.Eraser { return f.eraserOver(f.data) }

func (f *fixture) eraserOver(data elizago.Store) *erasure.Eraser {
	return erasure.New(erasure.Config{Agent: ada, Data: data, Visible: data, Journal: f.journal, Database: f.db})
}

func (f *fixture) find(person elizago.ID) *erasure.Holdings {
	return must(erasure.Find(f.Context(), f.db, erasure.Person{IDs: []elizago.ID{person}}, []*erasure.Eraser{f.eraser()}))
}

func (f *fixture) export(person elizago.ID) string {
	f.Helper()
	var doc bytes.Buffer
	f.ok(f.find(person).Export(f.Context(), &doc, erasure.Export{Redact: func(doc []byte) []byte { return doc }}))
	if !json.Valid(doc.Bytes()) {
		f.Fatalf("the export is no JSON:\n%s", &doc)
	}
	return doc.String()
}

// EraseChannel and EraseMessages make the fixture a hub without clients.
func (f *fixture) EraseChannel(ctx context.Context, channel store.Channel) error {
	return f.db.Channels().DeleteChannel(ctx, channel.ID)
}

func (f *fixture) EraseMessages(ctx context.Context, _ elizago.ID, ids []elizago.ID) error {
	return f.db.Channels().DeleteMessages(ctx, ids...)
}

// room makes one with a world of its own, and a channel.
func (f *fixture) room(name string, kind elizago.RoomType, people ...elizago.ID) elizago.ID {
	ctx, room, members := f.Context(), id(name), slices.Concat(people, []elizago.ID{ada})
	f.ok(f.data.PutWorld(ctx, elizago.World{ID: room, Name: name}), f.data.PutRoom(ctx, elizago.Room{ID: room, WorldID: room, Name: name, Type: kind, Source: "telegram"}))
	for _, member := range members {
		f.ok(f.data.PutParticipant(ctx, elizago.Participant{RoomID: room, EntityID: member}))
	}
	channel := store.Channel{ID: room, ServerID: store.DefaultServer, Name: name, Type: kind, Participants: members, UpdatedAt: f.now}
	f.ok(f.db.Channels().UpdateChannel(ctx, room, store.CreateOnly(channel)))
	return room
}

// say stores a message for the agent and in the channel. Its id is that of its text.
func (f *fixture) say(room, author elizago.ID, text string, edits ...func(*elizago.Memory)) elizago.ID {
	f.now = f.now.Add(time.Second)
	m := elizago.Memory{ID: id(text), EntityID: author, RoomID: room, Content: elizago.Content{Text: text}, CreatedAt: f.now}
	for _, edit := range edits {
		edit(&m)
	}
	f.ok(f.data.PutMemories(f.Context(), m), f.db.Channels().ImportMessages(f.Context(), m))
	return m.ID
}

func replyTo(message elizago.ID) func(*elizago.Memory) {
	return func(m *elizago.Memory) { m.Content.InReplyTo = message }
}

func attaching(key uploads.Key) func(*elizago.Memory) {
	return func(m *elizago.Memory) {
		m.Content.Attachments = append(m.Content.Attachments, elizago.Attachment{URL: key.URL()})
	}
}

func (f *fixture) upload(area uploads.Area, owner elizago.ID, content string) uploads.Key {
	key := must(uploads.NewKey(area, owner, "text/plain"))
	must(f.db.Uploads().Put(f.Context(), key, strings.NewReader(content), 1<<20))
	return key
}

func (f *fixture) remember(table elizago.Table, room, entity elizago.ID, text string, sources ...elizago.ID) {
	m := elizago.Memory{ID: id(text), Table: table, RoomID: room, EntityID: entity, Content: elizago.Content{Text: text}, CreatedAt: f.now}
	if sources != nil {
		m.Metadata = map[string]any{elizago.MetadataSources: sources}
	}
	f.ok(f.data.PutMemories(f.Context(), m))
}

// trace ends a run.
func (f *fixture) trace(room, entity, message elizago.ID, text string) {
	f.ok(f.run(elizago.Memory{ID: message, RoomID: room, EntityID: entity, CreatedAt: f.now}, text))
}

func (f *fixture) run(message elizago.Memory, trace string) error {
	_, err := f.journal.Accept(f.Context(), store.OpenRun{Message: message})
	return errors.Join(err, f.journal.End(f.Context(), message.ID, store.Ending{Status: elizago.StatusCompleted}, must(json.Marshal(trace)), nil))
}

// wantTexts checks all that the agent has in a table, oldest first.
func (f *fixture) wantTexts(table elizago.Table, want ...string) {
	f.Helper()
	f.wantEqual(must(f.data.Memories(f.Context(), elizago.MemoryQuery{Table: table, OldestFirst: true})), want)
}

func (f *fixture) wantInChannels(want ...string) {
	f.Helper()
	f.wantEqual(must(f.db.Channels().Messages(f.Context(), elizago.MemoryQuery{OldestFirst: true}, "")), want)
}

func (f *fixture) wantEqual(memories []elizago.Memory, want []string) {
	f.Helper()
	var got []string
	for _, m := range memories {
		got = append(got, m.Content.Text)
	}
	if !slices.Equal(got, want) {
		f.Errorf("left: %q\nwant: %q", got, want)
	}
}

// exists takes the results of a look-up.
func exists[T any](_ T, err error) bool {
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		panic(err)
	}
	return err == nil
}

func (f *fixture) hasFile(key uploads.Key) bool {
	file, err := f.db.Uploads().Open(f.Context(), key)
	if err == nil {
		f.ok(file.Close())
	}
	return exists(file, err)
}

func (f *fixture) wantAll(want bool, facts map[string]bool) {
	f.Helper()
	for what, is := range facts {
		if is != want {
			f.Errorf("%s: %t, want %t", what, is, want)
		}
	}
}
