package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/internal/store/uploads"
	"github.com/elizago/elizago/storetest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Suite{M: m}.Run()) }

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

func configure(t testing.TB, url string) Config {
	return Config{URL: url, Salt: "salt", DataDir: t.TempDir(), KeepTraces: 3, Lease: time.Minute, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func open(t testing.TB, config Config) *DB {
	t.Helper()
	db, err := Open(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func openNew(t *testing.T) *DB {
	t.Parallel()
	return open(t, configure(t, pgtest.Database(t)))
}

func openAgent(t testing.TB, db *DB, name string) (elizago.Store, store.SharedJournal) {
	t.Helper()
	data, journal, err := db.PutAgent(t.Context(), elizago.DeriveID(name), []byte(name))
	check(t, err)
	return data, journal.(store.SharedJournal)
}

func TestStore(t *testing.T) {
	db := openNew(t)
	storetest.Run(t, func(t *testing.T) elizago.Store {
		data, _ := openAgent(t, db, t.Name())
		return data.(vectorStore)
	})
}

func TestNodesThatStartTogetherLeaveOtherTablesAlone(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	check(t, pgtest.Exec(url, "CREATE TABLE agents (name text); INSERT INTO agents VALUES ('theirs'); CREATE TABLE format (n int)"))
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			db, err := Open(t.Context(), configure(t, url))
			if err == nil {
				_, _, err = db.PutAgent(t.Context(), elizago.DeriveID(fmt.Sprint(i)), []byte("sealed"))
				err = errors.Join(err, db.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	got := pgtest.Value[string](t, url, `SELECT concat_ws(' ', (SELECT string_agg(name, '') FROM public.agents),
		(SELECT count(*) FROM pg_tables WHERE schemaname = 'public'), (SELECT count(*) FROM elizago.agents), (SELECT count(*) FROM elizago.nodes))`)
	if got != "theirs 2 4 0" {
		t.Errorf("their agents, their tables, our agents and the nodes left: %s", got)
	}
}

func TestWhatCannotBeOpenedIsExplained(t *testing.T) {
	db := openNew(t)
	refused := func(want string, change func(*Config)) {
		t.Helper()
		config := db.config
		change(&config)
		if _, err := Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused("needs SECRET_SALT", func(c *Config) { c.Salt = "" })
	refused("another SECRET_SALT", func(c *Config) { c.Salt = "hunter2" })
	refused("not a connection string", func(c *Config) { c.URL = "postgres://ann:hunter2@[" })
	refused("does not exist", func(c *Config) { c.URL = strings.Replace(c.URL, "/test_", "/none_", 1) })

	check(t, pgtest.Exec(db.config.URL, "UPDATE elizago.format SET version = 999"))
	refused("upgrade Elizago", func(*Config) {})
	if got := pgtest.Value[string](t, db.config.URL, "SELECT version || ' ' || (SELECT count(*) FROM elizago.nodes) FROM elizago.format"); got != "999 1" {
		t.Errorf("the version and the number of nodes: %s", got)
	}
}

func TestAFormatIsUpgradedOnlyOnceItsNodesHaveStopped(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	check(t, pgtest.Exec(url, "CREATE SCHEMA elizago; SET search_path = elizago; "+string(must(migrations.ReadFile(migrationNames()[0])))+`;
		CREATE TABLE format AS SELECT 1 AS version; INSERT INTO nodes (expires_at) VALUES (now() + interval '1 hour')`))
	_, err := Open(t.Context(), configure(t, url))
	if version := pgtest.Value[int](t, url, "SELECT version FROM elizago.format"); version != 1 || !strings.Contains(fmt.Sprint(err), "stop them all") {
		t.Fatalf("with a node running: format %d, %v", version, err)
	}
	check(t, pgtest.Exec(url, "UPDATE elizago.nodes SET expires_at = now()"))
	open(t, configure(t, url))
}

func TestWithoutPgvectorKeywordsStillWork(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.Database(t)
	check(t, pgtest.Exec(url, "DROP ROLE IF EXISTS humble; CREATE ROLE humble LOGIN; CREATE SCHEMA elizago AUTHORIZATION humble"))
	t.Cleanup(func() { check(t, pgtest.Exec(url, "DROP OWNED BY humble")) })
	var log bytes.Buffer
	config := configure(t, strings.Replace(url, "postgres@", "humble@", 1))
	config.Logger = slog.New(slog.NewTextHandler(&log, nil))
	data, _ := openAgent(t, open(t, config), "Ada")
	if _, vectors := data.(elizago.VectorStore); vectors || !strings.Contains(log.String(), "CREATE EXTENSION vector") {
		t.Errorf("it takes vectors: %t; the log: %s", vectors, &log)
	}
	check(t, data.PutMemories(ctx, elizago.Memory{ID: "a", Content: elizago.Content{Text: "tea"}}))
	if found := must(data.SearchMemories(ctx, elizago.MemoryQuery{}, "tea")); len(found) != 1 {
		t.Errorf("found %v", found)
	}
}

func TestALargeSetIsSearchedThroughItsIndex(t *testing.T) {
	ctx, db, random := t.Context(), openNew(t), rand.New(rand.NewPCG(1, 2))
	data, _ := openAgent(t, db, "Ada")
	vectors := data.(elizago.VectorStore)
	memories, embeddings := make([]elizago.Memory, 3*indexedFrom), make([]elizago.Embedding, 3*indexedFrom)
	for i := range memories {
		memories[i] = elizago.Memory{ID: elizago.NewID(), RoomID: elizago.ID(fmt.Sprint(i % 100))}
		embeddings[i].MemoryID = memories[i].ID
		for range 8 {
			embeddings[i].Vector = append(embeddings[i].Vector, float32(random.NormFloat64()))
		}
	}
	check(t, data.PutMemories(ctx, memories...))
	check(t, vectors.PutEmbeddings(ctx, "m", embeddings[1:]...))
	if waiting := must(vectors.Unembedded(ctx, "m", 10)); len(waiting) != 1 || waiting[0].ID != memories[0].ID {
		t.Fatalf("the cursor has passed a memory: %v", waiting)
	}
	check(t, errors.Join(db.pgvector.maintainIndexes(ctx, db.session()), pgtest.Exec(db.config.URL, "ANALYZE")))
	for _, room := range []elizago.ID{"", "7"} {
		found := must(vectors.NearestMemories(ctx, elizago.MemoryQuery{RoomID: room, Limit: 10}, "m", embeddings[7].Vector))
		if len(found) != 10 || found[0].Memory.ID != memories[7].ID {
			t.Errorf("in room %q: %v", room, found)
		}
	}
	db.session().Pool.Reset() // A connection reports its scans when it ends.
	const indexes = " FROM pg_stat_user_indexes WHERE indexrelname LIKE 'nearest%'"
	for deadline := time.Now().Add(time.Minute); pgtest.Value[int](t, db.config.URL, "SELECT idx_scan"+indexes) == 0; {
		if time.Now().After(deadline) {
			t.Fatal("the index was not used")
		}
	}

	check(t, errors.Join(db.DeleteAgent(ctx, elizago.DeriveID("Ada")), db.pgvector.maintainIndexes(ctx, db.session())))
	if left := pgtest.Value[int](t, db.config.URL, "SELECT count(*) + (SELECT count(*) FROM elizago.vectors)"+indexes); left != 0 {
		t.Errorf("%d indexes and vectors outlived their agent", left)
	}
}

func TestOnlyTheNewestTracesAreKept(t *testing.T) {
	ctx, db := t.Context(), openNew(t)
	_, journal := openAgent(t, db, "Ada")
	for _, id := range []elizago.ID{"0", "1", "2", "3", "4"} {
		must(journal.Accept(ctx, store.OpenRun{Message: elizago.Memory{ID: id}}))
		check(t, journal.End(ctx, id, store.Ending{Status: elizago.StatusFailed, Error: "odd \x00 \xff"}, []byte("{}"), nil))
	}
	check(t, db.trimTraces(ctx, db.session()))
	for i := range 5 {
		if _, err := journal.Trace(ctx, elizago.ID(fmt.Sprint(i))); (err == nil) != (i >= 2) {
			t.Errorf("keeping 3 traces, trace %d gives %v", i, err)
		}
	}
}

func TestUploads(t *testing.T) {
	ctx, files, owner := t.Context(), openNew(t).Uploads(), elizago.NewID()
	key := uploads.Key{Area: uploads.Channels, Owner: owner, Name: "a.txt"}
	for _, size := range []int{0, 1, chunkBytes, 2*chunkBytes + 5} {
		content := bytes.Repeat([]byte("0123456"), size)[:size]
		if _, err := files.Put(ctx, key, bytes.NewReader(content), int64(size+uploads.Overhead-1)); !errors.Is(err, uploads.ErrFull) {
			t.Fatalf("one byte too many gave %v", err)
		}
		if _, err := files.Open(ctx, key); !errors.Is(err, elizago.ErrNotFound) {
			t.Fatalf("what was refused or deleted gave %v", err)
		}
		must(files.Put(ctx, key, bytes.NewReader(content), int64(size+uploads.Overhead)))
		file := must(files.Open(ctx, key))
		for _, from := range []int{size / 3, 0} {
			must(file.Seek(int64(from), io.SeekStart))
			if got := must(io.ReadAll(file)); !bytes.Equal(got, content[from:]) {
				t.Errorf("%d bytes from %d came back as %d others", size, from, len(got))
			}
		}
		check(t, files.Delete(ctx, owner, uploads.Channels))
	}
}
