package bootstrap_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

// summing returns a private conversation whose window is full after four exchanges.
func summing(t *testing.T, answers ...plugintest.Answer) *guild {
	g := newGuild(t, plugintest.WithSettings(map[string]string{"CONVERSATION_SUMMARY": "true", "CONVERSATION_LENGTH": "4", "RECALL_MAX_TOKENS": "0"}))
	g.ScriptModel(elizago.TextSmall, answers...)
	return g.private(g.mel)
}

func (g *guild) chat(from, to int) {
	for i := from; i <= to; i++ {
		g.Send(fmt.Sprintf("Remark %d.", i))
	}
}

func (g *guild) summaryPrompts() (prompts []string) {
	for _, request := range g.Requests(elizago.TextSmall) {
		prompts = append(prompts, request.Prompt)
	}
	return prompts
}

func (g *guild) delete(text string) {
	found, err := g.store.SearchMemories(g.t.Context(), elizago.MemoryQuery{Limit: 1}, text)
	g.must(err)
	g.must(g.store.DeleteMemories(g.t.Context(), found[0].ID))
}

func TestTheSummaryMovesWithTheWindow(t *testing.T) {
	g := summing(t, plugintest.Say("First summary."), plugintest.Say("Second summary."))
	g.chat(1, 3)
	g.equal(len(g.summaryPrompts()), 0)
	g.chat(4, 5)
	g.has(g.Prompt(), "> First summary.", "Remark 3.")
	g.lacks(g.Prompt(), "Remark 2.")
	g.chat(6, 7)
	g.has(g.Prompt(), "> Second summary.", "Remark 5.")
	g.lacks(g.Prompt(), "First summary.", "Remark 4.")

	prompts := g.summaryPrompts()
	g.equal(len(prompts), 2)
	g.has(prompts[0], "> Mel: Remark 1.", "> Mel: Remark 2.")
	g.lacks(prompts[0], "Remark 3.")
	g.has(prompts[1], "> First summary.", "Remark 3.", "Remark 4.")
	g.lacks(prompts[1], "Remark 2.", "Remark 5.")
	g.equal(must(g.store.CountMemories(t.Context(), elizago.MemoryQuery{Table: elizago.TableSummaries})), 1)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheSummaryIsRemadeWithoutADeletedMessage(t *testing.T) {
	g := summing(t, plugintest.Say("It tells of remark one."), plugintest.Say("Remade."))
	g.chat(1, 5)
	g.delete("5") // It is not summed up yet.
	g.has(g.compose().Text, "It tells of remark one.")
	g.delete("1")
	g.chat(6, 6)
	g.lacks(g.Prompt(), "It tells of")
	g.has(g.summaryPrompts()[1], "Remark 2.")
	g.lacks(g.summaryPrompts()[1], "Remark 1.", "It tells of")
	g.has(g.compose().Text, "Remade.")
}

func TestADeletionWhileTheModelWritesVoidsTheSummary(t *testing.T) {
	for _, deleted := range []string{"1", "3"} { // One that the last summary has, and one that is new.
		var g *guild
		g = summing(t, plugintest.Say("First."), func(elizago.ModelRequest) (elizago.ModelResponse, error) {
			g.delete(deleted)
			return elizago.ModelResponse{Text: "Void."}, nil
		})
		g.chat(1, 6)
		g.lacks(g.compose().Text, "Void.")
	}
}

func TestAFailedSummaryCostsNoTurn(t *testing.T) {
	g := summing(t, plugintest.Fail(errors.New("down")), plugintest.Say("Caught up."))
	g.chat(1, 6)
	g.has(g.Prompt(), "Caught up.")
	g.has(g.summaryPrompts()[1], "Remark 1.", "Remark 3.")
}

func TestAJunkAnswerCostsNoSummary(t *testing.T) {
	good := "Mel has made a number of remarks, and Tester has agreed with each of them."
	g := summing(t, plugintest.Say(good), plugintest.Say("{}"), plugintest.Say("I cannot help."))
	g.chat(1, 9)
	g.has(g.Prompt(), good)
}

func TestLongMessagesMoveTheWindowToo(t *testing.T) {
	g := newGuild(t, plugintest.WithSettings(map[string]string{"CONVERSATION_SUMMARY": "true", "PROMPT_TOKEN_BUDGET": "3000"}))
	g.private(g.mel).ScriptModel(elizago.TextSmall, plugintest.Say("Essays so far."))
	for i := range 7 {
		g.Send(fmt.Sprintf("Essay %c. %s", 'A'+i, strings.Repeat("word ", 400)))
	}
	g.has(g.Prompt(), "> Essays so far.", "Essay F.")
}
