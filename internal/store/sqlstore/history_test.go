package sqlstore_test

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

func (s suite) accept(room, person elizago.ID) elizago.ID {
	s.Helper()
	message := elizago.Memory{ID: elizago.NewID(), RoomID: room, EntityID: person, CreatedAt: epoch}
	s.want(true)(s.journal.Accept(s.Context(), store.OpenRun{Message: message}))
	return message.ID
}

func listingRuns(s suite) {
	ctx, failed, open := s.Context(), s.accept(lobby, "ann"), s.accept(attic, "ann")
	s.ok(s.journal.End(ctx, failed, store.Ending{Status: elizago.StatusFailed, Error: "boom"}, json.RawMessage(`{}`), nil))
	for _, test := range []struct {
		query store.RunQuery
		want  []elizago.ID
	}{
		{store.RunQuery{}, []elizago.ID{open, failed}},
		{store.RunQuery{RoomID: lobby}, []elizago.ID{failed}},
		{store.RunQuery{ID: open, From: epoch, To: epoch}, []elizago.ID{open}},
		{store.RunQuery{Statuses: []elizago.Status{elizago.StatusQueued}}, []elizago.ID{open}},
		{store.RunQuery{WithError: "boom"}, []elizago.ID{failed}},
		{store.RunQuery{WithoutError: "boom"}, []elizago.ID{open}},
		{store.RunQuery{From: epoch.Add(time.Millisecond)}, nil},
	} {
		test.query.Limit = 10
		runs, total, err := s.journal.Runs(ctx, test.query)
		var ids []elizago.ID
		for _, run := range runs {
			ids = append(ids, run.ID)
		}
		s.want(test.want)(ids, err)
		s.want(len(test.want))(total, nil)
	}
}

func whatIsForgottenOrEditedStaysSo(s suite) {
	ctx := s.Context()
	ended, running, kept := s.accept(lobby, "bo"), s.accept(attic, "ann"), s.accept(attic, "bo")
	ending, trace := store.Ending{Status: elizago.StatusFailed, Error: "hush"}, json.RawMessage(`"hush"`)
	s.ok(s.journal.End(ctx, ended, ending, trace, nil), s.journal.End(ctx, kept, ending, trace, nil))
	s.ok(s.journal.ForgetTraces(ctx, store.TraceScope{Everywhere: true, Since: time.Now().Add(time.Hour)}))
	s.want(trace)(s.journal.Trace(ctx, ended))
	s.ok(s.journal.ForgetTraces(ctx, store.TraceScope{Rooms: []elizago.ID{lobby}, People: []elizago.ID{"ann"}}))
	s.ok(s.journal.End(ctx, running, ending, trace, nil))
	s.ok(s.journal.EditTrace(ctx, kept, func(json.RawMessage) (json.RawMessage, error) { return json.RawMessage(`"edited"`), nil }))
	for _, id := range []elizago.ID{ended, running, kept} {
		s.ok(s.journal.SaveEvaluation(ctx, id, elizago.Usage{}, trace, nil))
	}
	for _, id := range []elizago.ID{ended, running} {
		if doc, err := s.journal.Trace(ctx, id); !errors.Is(err, elizago.ErrNotFound) {
			s.Errorf("trace %s, %v", doc, err)
		}
		s.want(store.Ending{Status: elizago.StatusFailed, Error: store.ForgottenError})(s.journal.Ending(ctx, id))
	}
	s.want(json.RawMessage(`"edited"`))(s.journal.Trace(ctx, kept))
}

func anEmbeddingReadsBackAsItsDirection(s suite) {
	ctx, inspector := s.Context(), s.data.(store.Inspector)
	s.ok(s.data.PutMemories(ctx, elizago.Memory{ID: "a", Content: elizago.Content{Text: "a"}}, elizago.Memory{ID: "b"}))
	s.ok(s.data.(elizago.VectorStore).PutEmbeddings(ctx, "m", elizago.Embedding{MemoryID: "a", Text: "a", Vector: []float32{3, -4}}))
	got, err := inspector.Embedding(ctx, "a")
	s.want(true)(cmp.Equal(got, []float32{0.6, -0.8}, cmpopts.EquateApprox(0, 0.01)), err)
	s.want([]float32(nil))(inspector.Embedding(ctx, "b"))
}

func anyTextIsKeptAndFound(s suite) {
	ctx, key := s.Context(), strings.Repeat(string(elizago.NewID())+"\x00", 1000)
	memory := elizago.Memory{ID: "a", Content: elizago.Content{Text: "Will \x00 brewed at the Café, see https://example.com/teapots \xff"}}
	s.ok(s.data.PutMemories(ctx, memory), s.data.PutCache(ctx, key, json.RawMessage(`"\u0000"`)))
	s.want(json.RawMessage(`"\u0000"`))(s.data.Cache(ctx, key))
	for _, word := range []string{"will", "brewing", "cafe", "CAFÉ", "teapot"} {
		if found, err := s.data.SearchMemories(ctx, elizago.MemoryQuery{}, word); len(found) != 1 || found[0].Content.Text != memory.Content.Text {
			s.Errorf("%s found %v, %v", word, found, err)
		}
	}
}
