package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

// startCrowded runs an agent with a plugin of one action, and another of hundreds.
func (f *fixture) startCrowded() {
	described := func(name, description string) elizago.Action {
		action := f.action(name, returns(elizago.Result{Text: "done"}))
		action.Description, action.Schema = description, json.RawMessage(`{"type":"object","properties":{"count":{"type":"integer"}}}`)
		return action
	}
	closed := described("SHOP_VOID_INVOICE", "Voids an invoice")
	closed.Validate = func(context.Context, *elizago.Turn) error { return errBoom }
	many := []elizago.Action{described("SHOP_SEND_INVOICE", "Mails a bill"), described("SHOP_BOOK_COURIER", "Has a parcel collected"), closed}
	for i := range 300 {
		many = append(many, described(fmt.Sprint("FILLER_", i), "Does nothing of note"))
	}
	must(f.t, f.load(f.platform(), elizago.Plugin{Name: "huge", Actions: many},
		elizago.Plugin{Name: "small", Actions: []elizago.Action{described("WEATHER", "Tells the forecast")}}))
}

// runUnlisted calls an action as the dialect has it do for one that is not listed.
func (f *fixture) runUnlisted(name, args string) answer {
	if f.chat {
		return call(fmt.Sprintf(`RUN_ACTION{"name": %q, "arguments": %q}`, name, args))
	}
	return call(name + args)
}

func (f *fixture) wantInPrompt(n int, want map[string]bool) {
	f.t.Helper()
	for text, present := range want {
		if prompt := f.model.prompt(n); strings.Contains(prompt, text) != present {
			f.t.Errorf("prompt %d has %q: %v, want %v\n%s", n, text, !present, present, prompt)
		}
	}
}

func TestACrowdedPromptOffersTheRelevantActions(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.startCrowded()
		f.ask("Send the invoices", say("Shall I?"))
		f.wantInPrompt(0, map[string]bool{
			"SHOP_SEND_INVOICE: Mails a bill": true, "WEATHER": true, "FILLER (300), SHOP (3)": true,
			"SHOP_VOID_INVOICE": false, "SHOP_BOOK_COURIER": false, "FILLER_7": false,
		})
		f.ask("Yes", f.runUnlisted("SHOP_SEND_INVOICE", `{"count": "2"}`), say("Sent."))
		f.wantInPrompt(1, map[string]bool{"SHOP_SEND_INVOICE: Mails a bill": true})
		if got := f.notes.all(); !slices.Equal(got, []string{`SHOP_SEND_INVOICE{"count":2}`}) {
			t.Errorf("ran %q", got)
		}
	})
}

func TestTheTraceNamesTheUnlistedActions(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startCrowded()
		incoming := message(home, "Hello")
		f.answer(incoming, say("Hello."))
		unlisted := f.span(incoming.Message.ID, engine.SpanOffer, "").Unlisted
		for name, want := range map[string]bool{"FILLER_7": true, "WEATHER": false, "SHOP_VOID_INVOICE": false} {
			equal(t, slices.Contains(unlisted, name), want)
		}
	})
}

func TestTheModelSearchesForTheOtherActions(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.startCrowded()
		outcome := f.ask("Get rid of this box", call(`FIND_ACTIONS{"query": "collect parcels, void"}`),
			f.runUnlisted("SHOP_VOID_INVOICE", "{}"), f.runUnlisted("SHOP_BOOK_COURIER", "{}"), say("Booked."))
		f.wantInPrompt(0, map[string]bool{"SHOP_BOOK_COURIER": false})
		f.wantInPrompt(1, map[string]bool{"SHOP_BOOK_COURIER: Has a parcel collected": true, `"count"`: true, "SHOP_VOID_INVOICE": false})
		if got := f.notes.all(); !slices.Equal(got, []string{"SHOP_BOOK_COURIER"}) || outcome.Text() != "Booked." {
			t.Errorf("ran %q, and ended with %+v", got, outcome)
		}
	})
}

func TestRelevantActionsLeaveThePromptsStartAlone(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.startCrowded()
		f.ask("Send the invoice", say("Later."))
		f.ask("Book a courier", say("Later."))
		requests := f.model.requests.all()
		first, _, _ := strings.Cut(f.model.prompt(0), "Send the invoice")
		first, _, _ = strings.Cut(first, "(Background")
		if !reflect.DeepEqual(requests[0].Tools, requests[1].Tools) || !strings.HasPrefix(f.model.prompt(1), first) || !strings.Contains(first, "FIND_ACTIONS") {
			t.Errorf("the prompts part early:\n%s\n----\n%s", f.model.prompt(0), f.model.prompt(1))
		}
	})
}

func TestFewActionsNeedNoSearch(t *testing.T) {
	inBothDialects(t, func(_ *testing.T, f *fixture) {
		f.env["PROMPT_ACTION_LIMIT"] = "400"
		f.startCrowded()
		f.ask("Send the invoice", say("Later."))
		f.wantInPrompt(0, map[string]bool{"FILLER_7": true, "more actions than": false, "RUN_ACTION": false, "More actions": false})
	})
}
