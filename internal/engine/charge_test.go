package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/store"
)

// spent lists the ledger by purpose and person.
func (f *fixture) spent() string {
	synctest.Wait()
	report, err := f.data.Usage().Report(f.t.Context(), usage.Query{GroupBy: []store.UsageColumn{store.ByPerson, store.ByPurpose}})
	must(f.t, err)
	var rows []string
	for _, row := range report.Rows {
		rows = append(rows, fmt.Sprint(row.Purpose, map[elizago.ID]string{user.ID: " of Sam"}[row.PersonID], " ", row.Total))
	}
	slices.Sort(rows)
	return strings.Join(rows, ", ")
}

func TestSpendIsChargedToItsPersonAndPurpose(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["REFLECTION_INTERVAL"] = "0"
		think := func(ctx context.Context) error {
			_, err := f.UseModel(ctx, elizago.TextSmall, elizago.ModelRequest{Prompt: "Think."})
			return err
		}
		f.start(
			elizago.TaskWorker{Name: "CHORE", Run: func(ctx context.Context, _ elizago.Runtime, _ elizago.Task, _ map[string]any) error {
				return think(ctx)
			}},
			elizago.Evaluator{Name: "JUDGE", Handler: func(ctx context.Context, _ *elizago.Turn) (elizago.Result, error) {
				return elizago.Result{}, think(ctx)
			}},
		)
		f.model.will(costing(1, raw("RESPOND")), costing(20, say("Me.")), costing(300, raw("Fine.")))
		f.submit(message(group, "Anyone?"))
		f.Drain()
		f.model.will(costing(4000, raw("Done.")))
		must(t, f.Store().PutTask(t.Context(), elizago.Task{ID: elizago.NewID(), Name: "CHORE", EntityID: user.ID, DueAt: time.Now()}))
		<-time.After(time.Minute)
		f.model.will(costing(50_000, raw("Hm.")))
		must(t, think(t.Context()))
		must(t, f.Emit(t.Context(), elizago.Event{Type: elizago.EventModelUsed, Name: string(elizago.Image), Usage: elizago.Usage{Output: 6}}))
		const want = "gate of Sam 1, image 6, plugin 50000, plugin of Sam 300, task of Sam 4000, turn of Sam 20"
		equal(t, f.spent(), want)

		_, err := f.Admin().ClearMemories(t.Context())
		must(t, err)
		equal(t, f.spent(), want)
		must(t, f.Stop(t.Context()))
		must(t, f.data.DeleteAgent(t.Context(), f.AgentID()))
		equal(t, f.spent(), "gate 1, image 6, plugin 50300, task 4000, turn 20")
	})
}

func TestLoadingYieldsToConversationAndGoesOnTheNextDay(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["DAILY_TOKEN_LIMIT"], f.env["REFLECTION_INTERVAL"] = "20000", "0"
		var passages atomic.Int64
		passage := strings.Repeat("word ", 400)
		f.start(elizago.Model{Type: elizago.TextEmbedding, Name: "e", Handler: func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (response elizago.ModelResponse, _ error) {
			for _, input := range request.Inputs {
				response.Vectors, response.Usage.Input = append(response.Vectors, []float32{1}), response.Usage.Input+len(input)/4+1
				if len(input) > 1000 {
					passages.Add(1)
				}
			}
			return response, nil
		}})
		for range 45 {
			must(t, f.Store().PutMemories(t.Context(), elizago.Memory{ID: elizago.NewID(), Table: elizago.TableKnowledge, Content: elizago.Content{Text: passage}}))
		}
		for _, embedded := range []int64{20, 39, 45} {
			<-time.After(time.Hour)
			equal(t, passages.Load(), embedded)
			replied(t, f.ask("hi", costing(9000, say("Hello."))), "Hello.")
			<-time.After(usage.UntilMidnight())
		}
	})
}
