package handlebars

import (
	"encoding/json"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// recording is what testdata/record.cjs saw handlebars.js do.
type recording struct {
	Values map[string]any
	// Topics holds the output of each template.
	Topics map[string]map[string]string
}

func loadRecording(t testing.TB) recording {
	t.Helper()
	data, err := os.ReadFile("testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var recorded recording
	if err := json.Unmarshal(data, &recorded); err != nil || len(recorded.Topics) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return recorded
}

func checkRender(t *testing.T, template string, values map[string]any, want string) {
	t.Helper()
	if got, err := Render(template, values); err != nil || got != want {
		t.Errorf("Render(%q) = %q, %v; want %q", template, got, err, want)
	}
}

func TestMatchesHandlebarsJS(t *testing.T) {
	recorded := loadRecording(t)
	for topic, outputs := range recorded.Topics {
		t.Run(topic, func(t *testing.T) {
			for template, want := range outputs {
				checkRender(t, template, recorded.Values, want)
			}
		})
	}
}

func TestDifferencesFromHandlebarsJS(t *testing.T) {
	values := map[string]any{"n": 1, "id": int64(1234567890123456789), "blank": "", "keys": map[string]int{"b": 1, "10": 2, "9": 3}}
	for template, want := range map[string]string{
		"{{#each keys}}{{@key}} {{/each}}": "10 9 b ",
		"{{id}}":                           "1234567890123456789",
		"{{n}}{{n}}":                       "11",
		`{"n": {{n}}}`:                     `{"n": 1}`,
		"{{@root.blank.length}}":           "0",
		"{{#if x}}{{else if n}}a {{else}}b {{~/if}}": "a ",
	} {
		checkRender(t, template, values, want)
	}
}

func TestGoValues(t *testing.T) {
	type label string
	type pet struct {
		Name   string `json:"name"`
		Age    int    `json:"age,omitempty"`
		Secret string `json:"-"`
	}
	for _, test := range []struct {
		template string
		value    any
		want     string
	}{
		{"{{v}} {{v.length}}", []string{"a", "b"}, "a,b 2"},
		{"{{v.length}}{{#if v}}!{{/if}}", []string(nil), "0"},
		{"{{v}}", [2]float32{0.1, 2}, "0.1,2"},
		{"{{v}}", []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}, "NaN,Infinity,-Infinity,0"},
		{"{{v}}", uint64(math.MaxUint64), "18446744073709551615"},
		{"{{v}}", label("<a>"), "<a>"},
		{"{{#if v}}!{{/if}}", label(""), ""},
		{"{{#if v}}!{{/if}}", uint8(0), ""},
		{"{{#if v}}!{{/if}}", math.NaN(), ""},
		{"{{#if v}}!{{/if}}{{v.name}}", (*pet)(nil), ""},
		{"{{v.name}}|{{v.Name}}|{{v.age}}|{{v.Secret}}", &pet{Name: "Rex", Secret: "x"}, "Rex|||"},
		{"{{#each v}}{{name}} is {{age}}{{/each}}", []pet{{Name: "Rex", Age: 3}}, "Rex is 3"},
		{"{{v.[7]}}", map[int]string{7: "seven"}, "seven"},
		{"{{v}}", time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), "2026-01-02T03:04:05Z"},
		{"{{v.n}}", json.RawMessage(`{"n": 1.50}`), "1.5"},
		{"unused", func() {}, "unused"},
	} {
		checkRender(t, test.template, map[string]any{"v": test.value}, test.want)
	}
	checkRender(t, "<{{v}}>", nil, "<>")
}

func TestMistakes(t *testing.T) {
	for _, test := range []struct{ template, want string }{
		{"a\né {{name", "line 2, column 9: expected }}, but the template ends"},
		{"{{}}", `line 1, column 3: expected a name, found "}"`},
		{"{{{a}}", "line 1, column 6: expected }}"},
		{"{{{a ~}}", "line 1, column 6: expected }}}"},
		{`{{"a": 1}}`, `line 1, column 3: unknown helper "a"`},
		{"{{#if no}}{{upper name}}{{/if}}", `line 1, column 13: unknown helper "upper"`},
		{"{{#if (eq a b)}}{{/if}}", `line 1, column 8: unknown helper "eq"`},
		{"{{#if (a)}}{{/if}}", `line 1, column 8: "a" is not a helper`},
		{"{{#if (lookup a b}}{{/if}}", "line 1, column 18: expected )"},
		{"{{#if a b=1}}{{/if}}", `line 1, column 9: no helper takes an argument named "b"`},
		{"{{> header}}", "line 1, column 1: partials are not supported"},
		{"{{#> layout}}{{/layout}}", "line 1, column 1: partials are not supported"},
		{`{{#*inline "a"}}{{/inline}}`, "line 1, column 1: decorators are not supported"},
		{"{{{{raw}}}}", "line 1, column 1: raw blocks are not supported"},
		{"a\r\n{{#each a}}", "line 2, column 1: this block is never closed; add {{/each}}"},
		{"{{#if a}}{{/each}}", "line 1, column 10: this tag does not close the open block; write {{/if}}"},
		{"{{/if}}", "line 1, column 1: {{/if}} closes nothing"},
		{"{{else}}", "line 1, column 1: else is outside a block"},
		{"{{#if a}}{{else}}{{else}}{{/if}}", "line 1, column 18: this block already has its else"},
		{"{{#if}}{{/if}}", "line 1, column 4: if takes one argument and a block"},
		{"{{each a}}", "line 1, column 3: each takes one argument and a block"},
		{"{{lookup a}}", "line 1, column 3: lookup takes two arguments"},
		{"{{#each a as ||}}{{/each}}", "line 1, column 15: expected names between two |"},
		{"{{a/../b}}", `line 1, column 3: ".." may only start a path`},
		{"{{[a}}", "line 1, column 3: this [ is never closed; add ]"},
		{"{{!-- a }}", "line 1, column 1: this comment never ends; close it with --}}"},
		{"{{! a", "line 1, column 1: this comment never ends; close it with }}"},
		{strings.Repeat("{{#a}}", maxDepth+1), "line 1, column 601: blocks and else-ifs nest more than 100 deep"},
		{"{{a " + strings.Repeat("(a ", maxDepth+1), "line 1, column 306: parentheses nest more than 100 deep"},
	} {
		if err := Check(test.template); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("Check(%.40q) = %v; want %s", test.template, err, test.want)
		}
	}
}

func TestValuesThatCannotBeRendered(t *testing.T) {
	cycle := []any{nil}
	cycle[0] = cycle
	half := strings.Repeat("x", maxOutput/2+1)
	for _, test := range []struct {
		template string
		value    any
		want     string
	}{
		{"a {{v}}", make(chan int), "line 1, column 3: a chan int has no JSON form"},
		{"{{#each v}}{{/each}}", []any{func() {}}, "line 1, column 1: a func() has no JSON form"},
		{"{{v}}", cycle, "line 1, column 1: lists nest more than 100 deep"},
		{"{{v}}{{v}}", half, "line 1, column 6: the output passes 16 MiB"},
		{"{{v}}", []string{half, half}, "line 1, column 1: the output passes 16 MiB"},
		{"{{#v}}{{#@root.v}}{{/@root.v}}{{/v}}", make([]any, 3000), "line 1, column 7: rendering takes more than 5000000 steps"},
	} {
		_, err := Render(test.template, map[string]any{"v": test.value})
		if err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("Render(%q) = %v; want %s", test.template, err, test.want)
		}
	}
}

func TestCacheReusesATemplate(t *testing.T) {
	c := cache{maxEntries: 1, maxBytes: 10}
	first, _ := c.parse("{{a}}")
	second, _ := c.parse("{{a}}")
	if &first[0] != &second[0] {
		t.Error("the template was parsed twice")
	}
}

func TestCacheStaysWithinItsBounds(t *testing.T) {
	c := cache{maxEntries: 8, maxBytes: 100}
	var group sync.WaitGroup
	for i := range 200 {
		group.Go(func() {
			source := strings.Repeat("x", i%2*i) + strconv.Itoa(i)
			if body, err := c.parse(source); err != nil || body[0].text != source {
				t.Errorf("parse(%q) = %v, %v", source, body, err)
			}
			c.mu.RLock()
			defer c.mu.RUnlock()
			size := 0
			for source := range c.bodies {
				size += len(source)
			}
			if len(c.bodies) > c.maxEntries || size > c.maxBytes {
				t.Errorf("the cache holds %d templates of %d bytes", len(c.bodies), size)
			}
		})
	}
	group.Wait()
}

func FuzzRender(f *testing.F) {
	recorded := loadRecording(f)
	for _, outputs := range recorded.Topics {
		for template := range outputs {
			f.Add(template)
		}
	}
	located := regexp.MustCompile(`^line \d+, column \d+: `)
	f.Fuzz(func(t *testing.T, template string) {
		output, err := Render(template, recorded.Values)
		switch {
		case err != nil && !located.MatchString(err.Error()):
			t.Errorf("error without a place: %v", err)
		case err == nil && Check(template) != nil:
			t.Error("Check refuses a template that renders")
		case !strings.Contains(template, "{{") && output != template:
			t.Errorf("plain text became %q", output)
		}
		checkRender(t, "{{data}}", map[string]any{"data": template}, template)
	})
}
