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
	for _, test := range []struct{ text, question, want string }{
		{"Parts\nCode: A7 | Stock: 3\nCode: B9 | Stock: 4", "the stock of B9?", "Parts\nCode: B9 | Stock: 4"},
		{"Port | Fee\nOslo | 3\nLima | 4\nOslo | 5", "the fee in Oslo", "Port | Fee\nOslo | 3\nOslo | 5"},
		{"Code: A7 | Stock: 3\nCode: B9 | Stock: 4", "the total stock", ""},
		{"Oslo is cold.\nLima is warm.", "Oslo", ""},
	} {
		var got string
		for _, match := range elizago.PickRows([]elizago.Match{{Memory: elizago.Memory{Content: elizago.Content{Text: test.text}}}}, test.question) {
			got += match.Memory.Content.Text
		}
		if got != test.want {
			t.Errorf("%q gave %q, want %q", test.question, got, test.want)
		}
	}
}
