package sqlstore_test

import (
	"errors"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/internal/store/sqlite"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Suite{M: m}.Run()) }

func TestOnSQLite(t *testing.T) {
	db, err := sqlite.Open(t.Context(), t.TempDir(), 3)
	suite{T: t}.ok(err)
	t.Cleanup(func() { suite{T: t}.ok(db.Close()) })
	run(t, db)
}

func TestOnPostgres(t *testing.T) { run(t, openPostgres(t, pgtest.Database(t))) }

func openPostgres(t *testing.T, url string) store.Database {
	db, err := postgres.Open(t.Context(), postgres.Config{
		URL: url, Salt: "salt", DataDir: t.TempDir(), KeepTraces: 3, Lease: time.Minute, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	suite{T: t}.ok(err)
	t.Cleanup(func() { suite{T: t}.ok(db.Close()) })
	return db
}

// run checks what package storetest does not. Each subtest is a new agent, and all use
// the same ids, so the suite also shows that agents never see each other's records.
func run(t *testing.T, db store.Database) {
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"Runs", runs},
		{"ListingRuns", listingRuns},
		{"WhatIsForgottenOrEditedStaysSo", whatIsForgottenOrEditedStaysSo},
		{"AnEmbeddingReadsBackAsItsDirection", anEmbeddingReadsBackAsItsDirection},
		{"AnyTextIsKeptAndFound", anyTextIsKeptAndFound},
		{"ARareWordOutranksCommonOnes", aRareWordOutranksCommonOnes},
		{"APageSkipsWhatWasDeleted", aPageSkipsWhatWasDeleted},
		{"EveryScriptIsFound", everyScriptIsFound},
		{"Sessions", sessions},
		{"UsageIsAddedOnceAndOutlastsItsPeople", usageIsAddedOnceAndOutlastsItsPeople},
		{"AChannelWriteSharesTheAgentsCommit", aChannelWriteSharesTheAgentsCommit},
		{"ARedatedMessageFollowsOthersOfItsMillisecond", aRedatedMessageFollowsOthersOfItsMillisecond},
		{"AChannelsSearchFollowsEveryChange", aChannelsSearchFollowsEveryChange},
		{"AnUpdateKeepsAPutThatCameBetween", anUpdateKeepsAPutThatCameBetween},
		{"ABrokenChangeHarmsNothing", aBrokenChangeHarmsNothing},
		{"ApprovalQueries", approvalQueries},
		{"SettlingOpensARun", settlingOpensARun},
		{"OneSettlementCounts", oneSettlementCounts},
		{"AFailedSettlementChangesNothing", aFailedSettlementChangesNothing},
		{"DeletingApprovals", deletingApprovals},
		{"OldSettlementsAreDropped", oldSettlementsAreDropped},
	} {
		t.Run(test.name, func(t *testing.T) {
			data, journal, err := db.PutAgent(t.Context(), elizago.NewID(), []byte(test.name))
			s := suite{t, db, data, journal}
			s.ok(err)
			test.run(s)
		})
	}
}

type suite struct {
	*testing.T
	db      store.Database
	data    elizago.Store
	journal store.Journal
}

var lobby, attic = elizago.DeriveID("lobby"), elizago.DeriveID("attic")

func (s suite) ok(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}

// want returns a check for the two results of a call.
func (s suite) want(want any) func(got any, err error) {
	return func(got any, err error) {
		s.Helper()
		s.ok(err)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			s.Errorf("(-want +got):\n%s", diff)
		}
	}
}
