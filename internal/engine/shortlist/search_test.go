package shortlist

import (
	"encoding/json"
	"testing"

	"github.com/elizago/elizago"
)

func TestSearchPutsTheBestFirst(t *testing.T) {
	list := NewIndex([]elizago.Action{
		{Name: "GIT_LIST_BRANCHES", Description: "List the branches of a repository"},
		{Name: "GIT_CREATE_BRANCH", Description: "Make a branch in a repository"},
		{Name: "GIT_CREATE", Description: "Start an empty repository, with a long description that counts against it"},
		{Name: "runQuery", Similes: []string{"ASK_DATABASE"}},
		{Name: "SHIP", Schema: json.RawMessage(`{"properties": {"postalAddress": {}}}`)},
		{Name: "TIANQI", Description: "查询天气"},
		{Name: "OTPRAVKA", Description: "Доставка заказа"},
		{Name: "SWAP", Examples: [][]elizago.Example{{{Content: elizago.Content{Text: "Trade my tokens"}}}}},
	})
	for query, want := range map[string]string{
		"I am creating a branch": "GIT_CREATE_BRANCH", "list branches": "GIT_LIST_BRANCHES", "GIT_CREATE": "GIT_CREATE",
		"queries": "runQuery", "the database": "runQuery", "addresses": "SHIP", "今天天气": "TIANQI", "trading": "SWAP",
		"сроки доставки": "OTPRAVKA", "what is the": "", "": "",
	} {
		got := ""
		if found := list.Search(query); len(found) > 0 {
			got = found[0].Name
		}
		if got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}
