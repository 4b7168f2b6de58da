package modeltext

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var xmlCases = []struct {
	name, text string
	want       map[string]string
}{
	{"plain", "<response><a> 1 </a><b>two</b></response>", map[string]string{"a": "1", "b": "two"}},
	{"prose and a fence", "Sure!\n```xml\n<response><a>1</a></response>\n```\nDone.", map[string]string{"a": "1"}},
	{"prose names the tag", "My <response> follows: <response><a>1</a></response>", map[string]string{"a": "1"}},
	{"reasoning", "<think><response><a>0</a></response></think><response><a>1</a></response>", map[string]string{"a": "1"}},
	{"another wrapper", "<token><a>1</a></token>", map[string]string{"a": "1"}},
	{"no wrapper", "<a>1</a> <b>2</b>", map[string]string{"a": "1", "b": "2"}},
	{"one field", "<a>1</a>", map[string]string{"a": "1"}},
	{"unclosed wrapper", "<response><a>1</a>", map[string]string{"a": "1"}},
	{"cut off", "<response><a>1</a><b>tw", map[string]string{"a": "1", "b (open)": "tw"}},
	{"name is a prefix", "<response><text>see <textarea>x</textarea> ok</text></response>", map[string]string{"text": "see <textarea>x</textarea> ok"}},
	{"own name inside", "<response><text>the <text> tag</text></response>", map[string]string{"text": "the <text> tag"}},
	{"comparisons", "<response><a>1 <b and c> 2 < 3</a></response>", map[string]string{"a": "1 <b and c> 2 < 3"}},
	{"entities", "<response><a>&lt;b&gt; &amp;lt; &#233; ?x&copy=1</a></response>", map[string]string{"a": "<b> &lt; é ?x&copy=1"}},
	{"cdata", "<response><a><![CDATA[</a> &amp;]]></a></response>", map[string]string{"a": "</a> &amp;"}},
	{"attributes and empty tags", `<Response><a x="1">1</A><b/></Response>`, map[string]string{"a": "1", "b": ""}},
	{"nothing", "no markup", map[string]string{}},
}

func TestResponse(t *testing.T) {
	for _, test := range xmlCases {
		t.Run(test.name, func(t *testing.T) {
			got := map[string]string{}
			for _, child := range Response(test.text).Children() {
				if !child.Closed {
					child.Name += " (open)"
				}
				got[child.Name] = child.Text()
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

var jsonCases = []struct{ name, text, want string }{
	{"nested", `{"ok": true, "result": {"n": 1}}`, `{"ok": true, "result": {"n": 1}}`},
	{"types", `{"name": null, "n": 12345678901234567890}`, `{"name": null, "n": 12345678901234567890}`},
	{"text after", `{"text":"hi"} Hope that helps!`, `{"text":"hi"}`},
	{"fence", "Here:\n```json\n[{\"a\":\"}\"}]\n```", `[{"a":"}"}]`},
	{"braces in prose", `Fill in {name}, as in [1]: {"a":1}`, `{"a":1}`},
	{"stray bracket", `It opens with { and goes {"a":1}`, `{"a":1}`},
	{"numbers", `The list is [1, 2].`, `[1, 2]`},
	{"url", `{"a":"http://x/*y"}`, `{"a":"http://x/*y"}`},
	{"javascript", "{a: 'it\\'s \"x\"', // note\n b: [1,],}", `{"a":"it's \"x\"","b":[1]}`},
	{"python", `{'a': True, 'b': None}`, `{"a":true,"b":null}`},
	{"line break in a string", "{\"a\":\"1\n2\"}", `{"a":"1\n2"}`},
	{"cut off", `{"a": {"b": 1}, "c": "tw`, ""},
	{"missing comma", `{"a": 1 2}`, ""},
	{"nothing", "no JSON", ""},
}

func TestJSON(t *testing.T) {
	for _, test := range jsonCases {
		t.Run(test.name, func(t *testing.T) {
			got, err := JSON(test.text)
			if string(got) != test.want || (err != nil) != (test.want == "") {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

func FuzzResponse(f *testing.F) {
	for _, test := range xmlCases {
		f.Add(test.text)
	}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	f.Fuzz(func(t *testing.T, text string) {
		for _, child := range Response(text).Children() {
			if child.Name == "" || !strings.Contains(text, child.Inner) {
				t.Errorf("invented %+v", child)
			}
		}
		fields := Response("<response><a>" + escape.Replace(text) + "</a></response>").Children()
		if len(fields) != 1 || fields[0].Text() != strings.TrimSpace(text) {
			t.Errorf("escaped text came back as %+v", fields)
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, test := range jsonCases {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := JSON(text); err == nil && !json.Valid(got) {
			t.Errorf("returned invalid JSON %s", got)
		}
		object, _ := json.Marshal(map[string]string{"a": text})
		if got, _ := JSON("Sure: " + string(object) + " Done."); string(got) != string(object) {
			t.Errorf("%s came back as %s", object, got)
		}
	})
}
