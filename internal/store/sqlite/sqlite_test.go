package sqlite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *DB {
	t.Helper()
	db, err := Open(t.Context(), dir, 3)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func openAgent(t testing.TB, db *DB, name string) (elizago.Store, store.Journal) {
	t.Helper()
	data, journal, err := db.PutAgent(t.Context(), elizago.DeriveID(name), []byte(name))
	check(t, err)
	return data, journal
}

// Every test of the suite shares one database and uses the same ids, so it also
// shows that agents never see each other's data.
func TestStore(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "odd ?#% name"))
	storetest.Run(t, func(t *testing.T) elizago.Store {
		data, _ := openAgent(t, db, t.Name())
		return data
	})
}

func TestSecondOpenerIsRefusedUntilTheFirstCloses(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "lock"), []byte(`{"pid":1}`), 0o600))
	first := open(t, dir)
	openAgent(t, first, "Ada")
	if _, err := Open(t.Context(), dir, 1); !errors.Is(err, ErrLocked) {
		t.Fatalf("second Open: %v", err)
	}
	check(t, first.Close())
	if agents := must(open(t, dir).Agents(t.Context())); len(agents) != 1 || string(agents[0].SealedCharacter) != "Ada" {
		t.Errorf("agents after reopening: %+v", agents)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	check(t, db.writer.exec(t.Context(), "PRAGMA user_version = 999"))
	check(t, db.Close())
	if _, err := Open(t.Context(), dir, 1); err == nil || !strings.Contains(err.Error(), "upgrade Elizago") {
		t.Errorf("Open: %v", err)
	}
}

func TestOneFailedWriteSparesItsBatch(t *testing.T) {
	db := open(t, t.TempDir())
	broken := errors.New("broken")
	var batch []write
	for i, outcome := range []error{nil, broken, nil} {
		batch = append(batch, write{result: make(chan error, 1), apply: func(tx *transaction) error {
			return errors.Join(tx.exec(`INSERT INTO sessions (id, doc) VALUES (?, '{}')`, i), outcome)
		}})
	}
	db.writer.commit(batch)
	if a, b, c := <-batch[0].result, <-batch[1].result, <-batch[2].result; a != nil || !errors.Is(b, broken) || c != nil {
		t.Errorf("results: %v, %v, %v", a, b, c)
	}
	if ids := must(all(db.reader, sqlstore.ScanValue[string], `SELECT id FROM sessions`)); fmt.Sprint(ids) != "[0 2]" {
		t.Errorf("stored %v", ids)
	}
}

func TestOnlyTheNewestTracesAreKept(t *testing.T) {
	_, journal := openAgent(t, open(t, t.TempDir()), "Ada")
	var ids []elizago.ID
	for range 5 {
		id := acceptIn(t, journal, "den", "ann")
		check(t, journal.End(t.Context(), id, store.Ending{Status: elizago.StatusCompleted}, json.RawMessage(`{}`), nil))
		ids = append(ids, id)
	}
	for i, id := range ids {
		if _, err := journal.Trace(t.Context(), id); (err == nil) != (i >= 2) {
			t.Errorf("keeping 3 traces, trace %d gives %v", i, err)
		}
	}
}

func TestWritesFailAfterClose(t *testing.T) {
	db := open(t, t.TempDir())
	check(t, db.Close())
	if err := db.DeleteSession(context.Background(), "x"); !errors.Is(err, errClosed) {
		t.Errorf("got %v", err)
	}
}

func TestWritingATaskKeepsTheOtherAnswers(t *testing.T) {
	ctx, db := t.Context(), open(t, t.TempDir())
	data, _ := openAgent(t, db, "Ada")
	// Two, as by chance one may share its counter with the task.
	for _, id := range []elizago.ID{"lobby", "attic"} {
		check(t, data.PutRoom(ctx, elizago.Room{ID: id}))
		must(data.Room(ctx, id))
	}
	// Behind the store's back, so that only a kept answer still has the room.
	check(t, db.writer.exec(ctx, `DELETE FROM rooms`))
	check(t, data.PutTask(ctx, elizago.Task{ID: "sweep", RoomID: "lobby"}))
	_, lobbyErr := data.Room(ctx, "lobby")
	if _, err := data.Room(ctx, "attic"); err != nil && lobbyErr != nil {
		t.Errorf("the rooms were read again: %v", err)
	}

	must(data.Task(ctx, "sweep"))
	check(t, data.DeleteRoom(ctx, "lobby"))
	if _, err := data.Task(ctx, "sweep"); !errors.Is(err, elizago.ErrNotFound) {
		t.Errorf("the task outlived its room: %v", err)
	}
}

func TestSessionsOfFormat1GetTheirColumns(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	old := must(openPool(filepath.Join(dir, FileName), 1))
	must(old.db.Exec(string(must(migrations.ReadFile("migrations/001_initial.sql"))) + `; PRAGMA user_version = 1;
		INSERT INTO sessions VALUES ('a', '{"id":"a","agentId":"ada","expiresAt":"2030-01-02T05:04:05.678123456+02:00"}'),
			('b', '{"id":"b","agentId":"","expiresAt":"0001-01-01T00:00:00Z"}')`))
	check(t, old.db.Close())
	db := open(t, dir)
	got := must(all(db.reader, sqlstore.ScanValue[string], `SELECT agent_id || ' ' || expires_at FROM sessions ORDER BY id`))
	if want := fmt.Sprintf("[ada %d  %d]", must(db.Session(ctx, "a")).ExpiresAt.UnixMilli(), time.Time{}.UnixMilli()); fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
