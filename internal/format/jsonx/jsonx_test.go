package jsonx

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type note struct {
	Text   string `json:"text,omitempty"`
	Hidden string `json:"-"`
}

type object = map[string]any

func TestMarshalDoesNotEscapeHTML(t *testing.T) {
	if got, err := Marshal("<a&b>"); err != nil || string(got) != `"<a&b>"` {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMarshalOpen(t *testing.T) {
	for _, test := range []struct {
		name  string
		known note
		extra object
		want  string
	}{
		{"neither", note{}, nil, `{}`},
		{"fields", note{Text: "a", Hidden: "b"}, nil, `{"text":"a"}`},
		{"entries", note{}, object{"n": 1}, `{"n":1}`},
		{"both", note{Text: "a"}, object{"n": 1, "m": nil}, `{"text":"a","m":null,"n":1}`},
		{"a field wins", note{Text: "a"}, object{"text": "b"}, `{"text":"a"}`},
		{"an omitted field wins too", note{}, object{"text": "b", "n": 1}, `{"n":1}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := Clone(test.extra)
			if got, err := MarshalOpen(test.known, test.extra); err != nil || string(got) != test.want {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
			if diff := cmp.Diff(before, test.extra); diff != "" {
				t.Errorf("the caller's map changed:\n%s", diff)
			}
		})
	}
	if got, err := MarshalOpen(note{}, object{"c": make(chan int)}); err == nil {
		t.Errorf("a channel was encoded as %s", got)
	}
}

func TestUnmarshalOpen(t *testing.T) {
	for _, test := range []struct {
		doc   string
		known note
		extra object
	}{
		{`null`, note{}, nil},
		{`{"text":"a"}`, note{Text: "a"}, nil},
		{`{"text":"a","Text":"b"}`, note{Text: "a"}, object{"Text": "b"}},
		{`{"Hidden":[1],"-":null}`, note{}, object{"Hidden": []any{1.0}, "-": nil}},
	} {
		var known note
		extra, err := UnmarshalOpen([]byte(test.doc), &known)
		if err != nil || known != test.known || !cmp.Equal(extra, test.extra) {
			t.Errorf("%s gave %+v, %v, %v", test.doc, known, extra, err)
		}
	}
	for doc, want := range map[string]string{`{"text":1}`: "text: ", `[]`: "array", `{`: "unexpected"} {
		if _, err := UnmarshalOpen([]byte(doc), new(note)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want an error with %q", doc, err, want)
		}
	}
}

func TestCloneIsDeep(t *testing.T) {
	build := func() object { return object{"list": []any{object{"n": 1}}, "inner": object{"n": 1}} }
	original := build()
	clone := Clone(original)
	if diff := cmp.Diff(original, clone); diff != "" {
		t.Fatal(diff)
	}
	clone["new"] = true
	clone["inner"].(object)["n"] = 2
	clone["list"].([]any)[0].(object)["n"] = 2
	if diff := cmp.Diff(build(), original); diff != "" {
		t.Errorf("changing the clone changed the original:\n%s", diff)
	}
}

// A turn clones hundreds of maps, and most are nil.
func TestCloningNothingAllocatesNothing(t *testing.T) {
	if count := testing.AllocsPerRun(10, func() { _, _ = Clone(nil), CloneAll(nil) }); count > 0 {
		t.Errorf("it made %v allocations", count)
	}
}
