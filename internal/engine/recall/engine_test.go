package recall_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func embedDogsApart(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (response elizago.ModelResponse, _ error) {
	for _, text := range request.Inputs {
		values := []float32{0, 1}
		if strings.Contains(text, "dog") || strings.Contains(text, "puppy") {
			values = []float32{1, 0}
		}
		response.Vectors = append(response.Vectors, values)
	}
	return response, nil
}

func TestRecallByMeaningAfterARestart(t *testing.T) {
	ctx, dir, embedded := t.Context(), plugintest.WithDataDir(t.TempDir()), make(chan struct{}, 1)
	plugin := elizago.Plugin{
		Name:   "embedder",
		Models: []elizago.Model{{Type: elizago.TextEmbedding, Handler: embedDogsApart}},
		Events: []elizago.EventHandler{{On: elizago.EventEmbeddingCompleted, Handle: func(context.Context, elizago.Runtime, elizago.Event) error {
			embedded <- struct{}{}
			return nil
		}}},
	}
	before := plugintest.New(t, plugin, dir)
	ann, dog := before.User.ID, elizago.NewID()
	err := before.Runtime.Store().PutMemories(ctx,
		elizago.Memory{ID: dog, Table: elizago.TableFacts, EntityID: ann, Content: elizago.Content{Text: "Ann has a dog."}},
		elizago.Memory{ID: elizago.NewID(), Table: elizago.TableFacts, EntityID: ann, Content: elizago.Content{Text: "Ann is a pilot."}})
	if err != nil {
		t.Fatal(err)
	}
	<-embedded
	before.Stop()

	rt := plugintest.New(t, plugin, dir).Runtime
	query := elizago.MemoryQuery{Table: elizago.TableFacts, EntityID: ann, Limit: 5}
	matches, err := rt.Recall(ctx, query, "How is the puppy?")
	if err != nil || len(matches) != 1 || matches[0].Memory.ID != dog {
		t.Errorf("got %+v, %v", matches, err)
	}
}

func TestHistoryIsFoundByMeaning(t *testing.T) {
	ctx, embedded := t.Context(), make(chan struct{}, 1)
	h := plugintest.New(t, elizago.Plugin{
		Name:   "embedder",
		Models: []elizago.Model{{Type: elizago.TextEmbedding, Handler: embedDogsApart}},
		Events: []elizago.EventHandler{{On: elizago.EventEmbeddingCompleted, Handle: func(context.Context, elizago.Runtime, elizago.Event) error {
			embedded <- struct{}{}
			return nil
		}}},
	})
	dog, pilot, theirs := h.Message("I have a dog."), h.Message("I am a pilot."), h.Message("My dog is none of your business.")
	pilot.RoomID, theirs.RoomID = "attic", "elsewhere"
	joined := h.Runtime.Connect(ctx, elizago.Connection{Entity: h.User, Room: elizago.Room{ID: pilot.RoomID}})
	if err := errors.Join(joined, h.Runtime.Store().PutMemories(ctx, dog, pilot, theirs)); err != nil {
		t.Fatal(err)
	}
	<-embedded

	rt, audience := h.Runtime, elizago.Audience{Speaker: h.User.ID, Room: h.Room, Private: true}
	excerpts, err := rt.SearchHistory(ctx, elizago.HistoryQuery{Audience: audience, Topic: elizago.Topic{Text: "How is the puppy?"}})
	if err != nil || len(excerpts) != 1 || excerpts[0].Messages[0].Memory.ID != dog.ID || excerpts[0].Messages[0].Similarity < 0.99 {
		t.Errorf("got %+v, %v", excerpts, err)
	}
}
