package people_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/internal/store/sqlite"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Suite{M: m}.Run()) }

func TestOnSQLite(t *testing.T) { run(t, openSQLite(t)) }

func TestOnPostgres(t *testing.T) {
	url := pgtest.Database(t)
	db := openPostgres(t, url)
	run(t, db)

	t.Run("EveryNodeFollows", func(t *testing.T) {
		second := openPostgres(t, url)
		for !db.Cluster().HasPeers() || !second.Cluster().HasPeers() {
			runtime.Gosched() // A node has no signal for meeting another.
		}
		here := newSuite(t, db)
		there := suite{t, second, people.NewDirectory(second), here.agent, here.data}
		ann, ben := here.note("node ann"), here.note("node ben")
		there.same(ben)
		here.ok(here.Link(t.Context(), ann, ben))
		there.same(ann, ben)
		there.ok(there.Unlink(t.Context(), ann, ben))
		here.same(ben)
		there.note("node ann")
		here.ok(here.Forget(t.Context(), ann))
		here.want(there.note("node ann"))(here.Find(t.Context(), "node ann"))
	})
}

func openSQLite(t testing.TB) store.Database {
	db, err := sqlite.Open(t.Context(), t.TempDir(), 3)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func openPostgres(t testing.TB, url string) store.Database {
	db, err := postgres.Open(t.Context(), postgres.Config{
		URL: url, Salt: "salt", DataDir: t.TempDir(), KeepTraces: 3, Lease: time.Minute, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func run(t *testing.T, db store.Database) {
	for name, test := range map[string]func(suite){
		"AnUnlinkUndoesJustItsLink":        anUnlinkUndoesJustItsLink,
		"IdentitiesAreLimited":             identitiesAreLimited,
		"FormerEntitiesAreTheirUsers":      formerEntitiesAreTheirUsers,
		"AFormerEntityHandsOverItsLinks":   aFormerEntityHandsOverItsLinks,
		"AHandleNamesOnePerson":            aHandleNamesOnePerson,
		"SearchFindsEachPersonOnce":        searchFindsEachPersonOnce,
		"AJournalStandsInForAPluginsStore": aJournalStandsInForAPluginsStore,
	} {
		t.Run(name, func(t *testing.T) { test(newSuite(t, db)) })
	}
}

type suite struct {
	testing.TB
	db store.Database
	*people.Directory
	agent elizago.ID
	data  elizago.Store
}

func newSuite(t testing.TB, db store.Database) suite {
	s := suite{TB: t, db: db, Directory: people.NewDirectory(db), agent: elizago.NewID()}
	var err error
	s.data, _, err = db.PutAgent(t.Context(), s.agent, []byte("sealed"))
	s.ok(err)
	s.ok(s.data.PutEntity(t.Context(), elizago.Entity{ID: s.agent, Names: []string{"Ada"}}))
	return s
}

func (s suite) ok(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}

func (s suite) want(want any) func(got any, err error) {
	return func(got any, err error) {
		s.Helper()
		s.ok(err)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			s.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func (s suite) fails(want, got error) {
	s.Helper()
	if !errors.Is(got, want) {
		s.Errorf("got %v, want %v", got, want)
	}
}

func (s suite) finding(given string) error {
	_, err := s.Find(s.Context(), given)
	return err
}

func (s suite) note(userID string) elizago.ID {
	s.Helper()
	id, err := s.Note(s.Context(), userID)
	s.ok(err)
	return id
}

// scoped stores an entity of the agent's own.
func (s suite) scoped(key string, names ...string) elizago.ID {
	id := elizago.ScopedID(s.agent, key)
	s.ok(s.data.PutEntity(s.Context(), elizago.Entity{ID: id, Names: names}))
	return id
}

func (s suite) onTelegram(account, name string) elizago.ID {
	id := elizago.ScopedID(s.agent, account)
	s.ok(s.data.PutEntity(s.Context(), elizago.Entity{ID: id, Names: []string{name}, Metadata: map[string]any{"telegram": map[string]any{"id": account}}}))
	return id
}

// same checks that these are all of one person's identities, and that the first stands for them.
func (s suite) same(ids ...elizago.ID) {
	s.Helper()
	slices.Sort(ids[1:])
	for _, id := range ids {
		s.want(ids)(s.Identities(s.Context(), s.agent, id))
	}
}

func anUnlinkUndoesJustItsLink(s suite) {
	ctx := s.Context()
	ann, annsPhone, ben, bensPhone := s.note("ann"), s.scoped("1"), s.note("ben"), s.scoped("2")
	s.same(ann)
	s.ok(s.Link(ctx, ann, annsPhone), s.Link(ctx, ben, bensPhone), s.Link(ctx, annsPhone, ben), s.Link(ctx, bensPhone, ann))
	s.same(ann, annsPhone, ben, bensPhone)
	s.ok(s.Unlink(ctx, ann, ben))
	s.same(ann, annsPhone)
	s.same(ben, bensPhone)
	s.fails(people.ErrNotLinked, s.Unlink(ctx, ann, ben))
	s.fails(people.ErrSame, s.Link(ctx, ann, ann))

	s.ok(s.Forget(ctx, ann))
	s.same(annsPhone)
	s.fails(elizago.ErrNotFound, s.finding("ann"))
	s.want(s.note("ann"))(s.Find(ctx, "ann"))
}

func identitiesAreLimited(s suite) {
	first := s.note("many")
	for i := range people.MaxIdentities - 1 {
		s.ok(s.Link(s.Context(), first, s.scoped(fmt.Sprint(i))))
	}
	s.fails(people.ErrTooMany, s.Link(s.Context(), s.scoped("one more"), first))
	s.fails(people.ErrAgent, s.finding(string(s.agent)))
	_, err := s.Note(s.Context(), strings.Repeat("x", people.MaxUserIDBytes+1))
	s.fails(people.ErrBadUserID, err)
}

func formerEntitiesAreTheirUsers(s suite) {
	ctx := s.Context()
	former := []elizago.ID{
		s.scoped(`openai user "cy" ""`), s.scoped(`openai user "" "cy"`), s.scoped(`openai user "cy" "cy"`), s.scoped("audio speaker cy"),
	}
	pair := s.scoped(`openai user "cy" "hash"`)
	s.want(elizago.PersonID("cy"))(s.Find(ctx, "cy"))
	s.same(append([]elizago.ID{elizago.PersonID("cy")}, former...)...)
	s.same(s.note(`"cy" "hash"`), pair)
	s.same(s.note(`"cy" ""`))
	s.want([]elizago.ID{elizago.PersonID("cy")})(s.Identities(ctx, elizago.NewID(), elizago.PersonID("cy")))
	s.fails(people.ErrSame, s.Unlink(ctx, elizago.PersonID("cy"), former[0]))

	// A session names a UUID without a note, and in lower case.
	uuid := elizago.NewID()
	s.same(uuid, s.scoped(fmt.Sprintf(`openai user %q ""`, uuid)), s.scoped(fmt.Sprintf(`openai user %q ""`, strings.ToUpper(string(uuid)))))
	mixed := "aB" + string(elizago.NewID())[2:]
	s.same(s.note(mixed), s.scoped(fmt.Sprintf(`openai user %q ""`, mixed)))

	s.scoped(`audio speaker named "" "Cy"`)
	s.same(s.note(`named "" "Cy"`))
}

func aFormerEntityHandsOverItsLinks(s suite) {
	former, phone := s.scoped(`openai user "di" ""`), s.scoped("3")
	s.ok(s.Link(s.Context(), former, phone))
	di := s.note("di")
	s.same(di, former, phone)
	s.ok(s.Unlink(s.Context(), phone, former))
	s.same(di, former)
}

func aHandleNamesOnePerson(s suite) {
	ctx, eve := s.Context(), s.onTelegram("12345", "Eve")
	s.want(eve)(s.Find(ctx, "telegram:12345"))
	s.want(s.scoped("matrix:@eve:example.org"))(s.Find(ctx, "matrix:@eve:example.org"))
	s.fails(elizago.ErrNotFound, s.finding("discord:12345"))

	toAnother := newSuite(s.TB, s.db).onTelegram("12345", "Eve")
	s.fails(people.ErrAmbiguous, s.finding("telegram:12345"))
	s.ok(s.Link(ctx, eve, toAnother))
	s.want(eve)(s.Find(ctx, "telegram:12345"))
	s.note("telegram:12345")
	s.fails(people.ErrAmbiguous, s.finding("telegram:12345"))
}

func searchFindsEachPersonOnce(s suite) {
	ctx := s.Context()
	fay, phone, gus := s.note("auth0|Fay/1"), s.onTelegram("777", "Фея"), s.scoped("gus", `Gus "G" <g>`)
	former := s.scoped(`openai user "hal" ""`)
	s.ok(s.Link(ctx, fay, phone))
	said := time.UnixMilli(1_700_000_000_000)
	s.ok(s.data.PutRoom(ctx, elizago.Room{ID: phone, Source: "telegram"}), s.data.PutParticipant(ctx, elizago.Participant{RoomID: phone, EntityID: phone}),
		s.data.PutMemories(ctx, elizago.Memory{ID: elizago.NewID(), Table: elizago.TableMessages, RoomID: phone, EntityID: phone, CreatedAt: said}))

	s.want(append([]elizago.ID{fay}, min(gus, former), max(gus, former)))(s.Search(ctx, s.agent, ""))
	for text, want := range map[string][]elizago.ID{
		"0|fay": {fay}, "@ФЕ": {fay}, "telegram:77": {fay}, string(phone): {fay}, `"g" <`: {gus}, "hal": {elizago.PersonID("hal")}, "names": nil, "%": nil, "Ada": nil,
	} {
		s.want(want)(s.Search(ctx, s.agent, text))
	}
	s.want([]elizago.ID{fay, elizago.PersonID("hal"), gus})(s.Search(ctx, s.agent, ""))

	onPhone := people.Profile{
		ID: phone, UserID: string(phone), Names: []string{"Фея"}, Handles: []string{"telegram:777"},
		Sources: []string{"telegram"}, AgentIDs: []elizago.ID{s.agent}, LastSeenAt: said,
	}
	whole := onPhone
	whole.ID, whole.UserID = fay, "auth0|Fay/1"
	s.want(people.Person{Profile: whole, Identities: []people.Profile{{ID: fay, UserID: whole.UserID}, onPhone}})(s.Describe(ctx, phone))
}

func aJournalStandsInForAPluginsStore(s suite) {
	ctx := s.Context()
	s.agent = elizago.NewID()
	_, journal, err := s.db.PutAgent(ctx, s.agent, []byte("sealed"))
	s.ok(err)
	former := elizago.ScopedID(s.agent, `openai user "ivy" ""`)
	_, err = journal.Accept(ctx, store.OpenRun{Message: elizago.Memory{ID: elizago.NewID(), RoomID: elizago.NewID(), EntityID: former}})
	s.ok(err)
	s.want([]elizago.ID{former})(s.Search(ctx, s.agent, ""))
	s.same(s.note("ivy"), former)
}
