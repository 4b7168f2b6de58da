package elizago_test

import (
	"encoding/json"
	"testing"

	"github.com/elizago/elizago"
)

func TestADocumentsTextHasNoOverlaps(t *testing.T) {
	first, second := elizago.Place{Page: 1}, elizago.Place{Page: 2, Heading: "Fees"}
	got := elizago.Document{Passages: []elizago.Passage{
		{Text: "a | b\n1 | 2", Place: first}, {Text: "a | b\n3 | 4", Overlap: 6, Place: first}, {Text: "ten", Place: second},
	}}.Text()
	if want := "[page 1]\na | b\n1 | 2\n3 | 4\n\n[page 2: Fees]\nten"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPassageComesBackFromAStore(t *testing.T) {
	want := elizago.Passage{Text: "one two", Overlap: 3, Place: elizago.Place{Heading: "H", Page: 2, Slide: 3, Sheet: "S"}}
	encoded, _ := json.Marshal(want.Memory("guide"))
	var stored elizago.Memory
	if err := json.Unmarshal(encoded, &stored); err != nil || elizago.PassageIn(stored) != want || stored.Content.Text != "guide S H\none two" {
		t.Errorf("%s gave %+v, %v", encoded, elizago.PassageIn(stored), err)
	}
}

func TestPickRows(t *testing.T) {
	const parts = "Code: A7 | Stock: 3\nCode: B9 | Stock: 4"
	for _, test := range []struct{ text, follows, question, want string }{
		{"Parts\n" + parts, "", "the stock of B9?", "Parts\nCode: B9 | Stock: 4"},
		{"Port | Fee\nOslo | 3\nLima | 4\nOslo | 5", "", "the fee in Oslo", "Port | Fee\nOslo | 3\nOslo | 5"},
		{parts, "", "the total stock", ""},
		{parts, "the stock of B9?", "and A7?", "Code: A7 | Stock: 3"},
		{parts, "what is B9?\nand A7?", "and its stock?", "Code: A7 | Stock: 3"},
		{"Code: A7 | Port: Oslo\nCode: B9 | Port: Oslo", "what is B9?", "and Oslo?", ""},
		{"Oslo is cold.\nLima is warm.", "", "Oslo", ""},
	} {
		matches, err := elizago.PickRows(elizago.Topic{Text: test.question, Follows: test.follows}, func(string) ([]elizago.Match, error) {
			return []elizago.Match{{Memory: elizago.Memory{Content: elizago.Content{Text: test.text}}}}, nil
		})
		var got string
		for _, match := range matches {
			got += match.Memory.Content.Text
		}
		if got != test.want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", test.question, got, err, test.want)
		}
	}
}

func TestThePageOfATopic(t *testing.T) {
	for text, want := range map[string]int{
		"What is on page 12?": 12, "Slide 3, please": 3, "see p. 7": 7, "Was steht auf Seite 40?": 40, "Что на странице 5?": 5, "第8页写了什么": 8,
		"the homepage 2 days ago": 0, "Stop. 5 is enough": 0, "all 12 pages": 0, "page 1234567": 0,
	} {
		if got := (elizago.Topic{Text: text}).Page(); got != want {
			t.Errorf("%q gave %d, want %d", text, got, want)
		}
	}
}
