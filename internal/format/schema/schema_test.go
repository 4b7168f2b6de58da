package schema

import (
	"encoding/json"
	"strings"
	"testing"
)

type order struct {
	Item   string   `json:"item" jsonschema:"what to order"`
	Count  int      `json:"count,omitempty"`
	Price  float64  `json:"price,omitempty"`
	Rush   bool     `json:"rush,omitempty"`
	Sizes  []int    `json:"sizes,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	ShipTo *struct {
		Zip string `json:"zip"`
	} `json:"shipTo,omitempty"`
}

func orderChecker(t testing.TB) *Checker {
	source, err := For[order]()
	if err != nil {
		t.Fatal(err)
	}
	checker, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return checker
}

func TestFit(t *testing.T) {
	checker := orderChecker(t)
	for _, test := range []struct{ args, want, wantErr string }{
		{args: `{"item":123,"count":"2","price":"1.50","rush":"Yes"}`, want: `{"count":2,"item":"123","price":1.50,"rush":true}`},
		{args: `{"item":"007","count":3.0}`, want: `{"count":3,"item":"007"}`},
		{args: `{"item":"a","count":9007199254740993}`, want: `{"count":9007199254740993,"item":"a"}`},
		{args: `{"item":"a","sizes":"1, 2","tags":"[\"x,y\"]"}`, want: `{"item":"a","sizes":[1,2],"tags":["x,y"]}`},
		{args: `{"item":"a","sizes":{"item":["1","2"]},"tags":{"item":"x"}}`, want: `{"item":"a","sizes":[1,2],"tags":["x"]}`},
		{args: `{"item":"a","shipTo":"{\"zip\":1234}"}`, want: `{"item":"a","shipTo":{"zip":"1234"}}`},
		{args: `{"item":"","count":null,"price":"","note":"kept"}`, want: `{"item":"","note":"kept"}`},
		{args: ``, wantErr: `"item"`},
		{args: `{"item":"a","count":"2.5"}`, wantErr: "count"},
		{args: `{"item":"a","rush":"perhaps"}`, wantErr: "rush"},
		{args: `["a"]`, wantErr: "not a JSON object"},
	} {
		got, err := checker.Fit(json.RawMessage(test.args))
		if string(got) != test.want || err != nil && !strings.Contains(err.Error(), test.wantErr) {
			t.Errorf("Fit(%s) = %s, %v; want %s%s", test.args, got, err, test.want, test.wantErr)
		}
	}
}

func TestFitFollowsReferencesAndFillsDefaults(t *testing.T) {
	checker, err := Compile(json.RawMessage(`{"type":"object","$defs":{"unit":{"type":"string","enum":["celsius"]}},"properties":{
		"unit":{"$ref":"#/$defs/unit"},"days":{"anyOf":[{"type":"integer"},{"type":"null"}]},"city":{"type":"string","default":"Oslo"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	got, err := checker.Fit(json.RawMessage(`{"unit":"Celsius","days":"3"}`))
	if want := `{"city":"Oslo","days":3,"unit":"celsius"}`; string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestForRefusesWhatIsNoObject(t *testing.T) {
	if _, err := For[string](); err == nil {
		t.Error("a string has no named arguments")
	}
}

func FuzzFit(f *testing.F) {
	f.Add(`{"item":1,"sizes":"1,2","shipTo":{"zip":true}}`)
	checker := orderChecker(f)
	f.Fuzz(func(t *testing.T, args string) {
		once, err := checker.Fit(json.RawMessage(args))
		if err != nil {
			return
		}
		if twice, err := checker.Fit(once); string(twice) != string(once) {
			t.Errorf("%s became %s, %v", once, twice, err)
		}
	})
}
