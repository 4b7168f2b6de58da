package jsonedit

import (
	"strings"
	"testing"
)

func TestEditsKeepTheLayout(t *testing.T) {
	add := func(d *Document) { d.Object("o").Set("k", []string{"x", "<y>"}) }
	for name, test := range map[string]struct {
		before, after string
		edit          func(*Document)
	}{
		"tabs, CRLF and a mark": {"\uFEFF{\r\n\t\"a\":1\r\n}", "\uFEFF{\r\n\t\"a\":1,\r\n\t\"o\":{\r\n\t\t\"k\":[\"x\", \"<y>\"]\r\n\t}\r\n}", add},
		"empty":                 {"{}\n", "{\n  \"o\": {\n    \"k\": [\"x\", \"<y>\"]\n  }\n}\n", add},
		"one line":              {`{ "o": { "a": 1 } }`, `{ "o": { "a": 1, "k": ["x", "<y>"] } }`, add},
		"a last comment": {
			"{\n   \"a\": 1 // one\n} // end", "{\n   \"a\": 1, // one\n   \"b\": true\n} // end",
			func(d *Document) { d.Set("b", true) },
		},
		"deleting beside a comment": {
			"{\n \"a\": 1, // one\n \"b\": 2,\n \"b\": 3\n}", "{\n \"a\": 1 // one\n}",
			func(d *Document) { d.Delete("b") },
		},
		"a space before the comma": {`{"a": 1 , "b": [2 , 3]}`, `{"a": 1}`, func(d *Document) { d.Delete("b") }},
		"the same in a list":       {`{"b": [2 , 3]}`, `{"b": [2]}`, func(d *Document) { d.Get("b").DeleteItem(1) }},
		"a trailing comma stays":   {`{"a": 1, "b": 2,}`, `{"a": 1, "c": true,}`, func(d *Document) { d.Set("c", true); d.Delete("b") }},
		"the last of two keys":     {`{"a": 1, "a": 2}`, `{"a": 1, "a": "z"}`, func(d *Document) { d.Set("a", "z") }},
		"a value made a list":      {`{"a": "x"}`, `{"a": ["x", "y"]}`, func(d *Document) { d.List("a").Append("y") }},
		"the first item":           {`{"a": ["x", "y"]}`, `{"a": ["y"]}`, func(d *Document) { d.Get("a").DeleteItem(0) }},
		"what is absent":           {`{"a": 1}`, `{"a": 1}`, func(d *Document) { d.Get("b").Object("c").Set("d", true); d.Default("a", true) }},
		"a copy at another depth": {
			"{\n  \"a\": {\n    \"x\": 1\n  }\n}", "{\n  \"o\": {\n    \"a\": {\n      \"x\": 1\n    }\n  }\n}",
			func(d *Document) { d.Object("o").Set("a", d.Get("a")); d.Delete("a") },
		},
	} {
		d, err := Parse(test.before)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if test.edit(d); d.String() != test.after {
			t.Errorf("%s: got %q, want %q", name, d, test.after)
		}
	}
}

func TestLineIsThatOfTheEditedText(t *testing.T) {
	d := New()
	d.Set("a", true)
	d.Object("b").Set("c", true)
	if got := [3]int{d.Line("b", "c"), d.Line("b", "absent"), d.Line()}; got != [3]int{4, 3, 1} {
		t.Errorf("got lines %v in\n%s", got, d)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{"[]": "not an object", "{\n\"a\" 1}": "line 2", strings.Repeat("[", maxBrackets+1): "more than"} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}
