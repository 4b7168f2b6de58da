package bootstrap_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

type echoArgs struct {
	Key  string `json:"key"`
	Size int    `json:"size,omitempty"`
}

// lookUp's result is its key in capitals, which nobody has said.
var lookUp = plugintest.WithPlugins(elizago.Plugin{Name: "files", Actions: []elizago.Action{
	elizago.NewAction("LOOK_UP", "Looks something up", func(_ context.Context, _ *elizago.Turn, args echoArgs) (elizago.Result, error) {
		if args.Key == "broken" {
			return elizago.Result{}, errors.New("the shelf fell")
		}
		return elizago.Result{Text: strings.ToUpper(args.Key) + strings.Repeat(" x", args.Size/2)}, nil
	}),
}})

func TestResultsStayInTheHistory(t *testing.T) {
	g := newGuild(t, lookUp)
	g.private(g.mel).ask("list the files", "LOOK_UP", echoArgs{Key: "budget.xls\nnotes.txt"})
	g.equal(strings.Count(g.Prompt(), "NOTES.TXT"), 1)
	g.ask("and the shelf", "LOOK_UP", echoArgs{Key: "broken"})
	_, after, _ := strings.Cut(g.promptFor("open the second"), "list the files")
	g.has(after, "> LOOK_UP {\"key\":\"budget.xls\\nnotes.txt\"}\n> BUDGET.XLS\n> NOTES.TXT\n)\n", "> Failed: the shelf fell")

	g.delete("list files")
	g.lacks(g.promptFor("open the second"), "NOTES.TXT")
}

func TestResultsKeepToABudget(t *testing.T) {
	g := newGuild(t, lookUp)
	g.private(g.mel)
	for i := range 12 {
		g.ask("more", "LOOK_UP", echoArgs{Key: fmt.Sprint("page", i, "."), Size: 1500 + i/11*100_000})
	}
	prompt := g.promptFor("hello")
	g.has(prompt, "PAGE11.")
	g.lacks(prompt, "PAGE5.")
	if len(prompt) > 12_000 {
		t.Errorf("the prompt has %d bytes", len(prompt))
	}
}

func TestAPrivateResultIsHiddenOnceOthersComeIn(t *testing.T) {
	g := newGuild(t, lookUp)
	g.private(g.mel).ask("my balance", "LOOK_UP", echoArgs{Key: "overdrawn"})
	g.has(g.promptFor("hello"), "OVERDRAWN")
	g.must(g.Runtime.Connect(t.Context(), elizago.Connection{Entity: g.ann, Room: g.Room}))
	g.lacks(g.promptFor("hello"), "OVERDRAWN")
}

func TestTheOutcomeOfAnApprovalLasts(t *testing.T) {
	for approve, want := range map[bool]string{true: "> PAID", false: "it was not run, as the request for approval ended as denied"} {
		g := newGuild(t, lookUp, plugintest.WithSettings(map[string]string{"APPROVAL_REQUIRED": "LOOK_UP"}))
		g.private(g.mel).Script(plugintest.Call("LOOK_UP", echoArgs{Key: "paid"}))
		request := g.Send("pay it").Replies[0].Content.Approval
		must(must(g.Runtime.Decide(t.Context(), elizago.Decision{ApprovalID: request.ID, Approve: approve, By: g.olga.ID})).Wait(t.Context()))
		g.has(g.promptFor("did it go through?"), want)
	}
}

func TestAnApprovedCallIsNotSteeredByLaterResults(t *testing.T) {
	var seen string
	pay := elizago.NewAction("PAY", "Pays", func(_ context.Context, turn *elizago.Turn, _ struct{}) (elizago.Result, error) {
		seen = turn.State.Text
		return elizago.Result{}, nil
	})
	pay.NeedsApproval = true
	g := newGuild(t, lookUp, plugintest.WithPlugins(elizago.Plugin{Name: "bank", Actions: []elizago.Action{pay}}))
	g.private(g.mel).ask("first", "LOOK_UP", echoArgs{Key: "before"})
	g.Script(plugintest.Call("PAY", nil))
	request := g.Send("pay it").Replies[0].Content.Approval
	g.ask("second", "LOOK_UP", echoArgs{Key: "afterwards"})
	must(must(g.Runtime.Decide(t.Context(), elizago.Decision{ApprovalID: request.ID, Approve: true, By: g.olga.ID})).Wait(t.Context()))
	g.has(seen, "BEFORE")
	g.lacks(seen, "AFTERWARDS")
}
