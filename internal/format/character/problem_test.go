package character

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func problemsOf(t *testing.T, source string) []Notice {
	t.Helper()
	_, _, err := Parse([]byte(source))
	invalid, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("Parse(%.60q) gave %v; want an *Error", source, err)
	}
	return invalid.Problems
}

func TestProblems(t *testing.T) {
	for _, test := range []struct{ source, want string }{
		{"", "1:1: the file is empty"},
		{"// soon\n", "2:1: the file is empty"},
		{`{"name": "Ada", "bio": [`, "1:25: bio[0]: the file ends too soon"},
		{`{"name": "Ada"} /* a`, "1:17: the file ends too soon"},
		{"```json\n{}\n```", "1:1: this is a Markdown code fence"},
		{`{"name": “Ada”}`, "1:10: name: this is the wrong kind of quote"},
		{`{'name': 'Ada'}`, "1:2: this is the wrong kind of quote"},
		{`{name: "Ada"}`, "1:2: this is not JSON"},
		{`{"name" "Ada"}`, "1:9: a colon is missing"},
		{"{\"name\": \"é\"\r\n \"bio\": []}", "2:2: name: a comma or a closing bracket is missing"},
		{`{"style": {/* ], */ "all": ["a, [", "é" "c"]}}`, "1:41: style.all[1]: a comma or a closing bracket is missing"},
		{`{"knowledge": ["C:\docs"]}`, "1:16: knowledge[0]: this string holds a line break, a tab or a lone backslash"},
		{"{\"name\": \"Ada\"}\n{}", "2:1: there is more after the character ends"},
		{"{\"name\": \"Ren\xe9e\"}", "1:14: name: this is not UTF-8"},
		{"\ufeff{\"name\": \"Ren\xe9e\"}", "1:14: name: this is not UTF-8"},
		{strings.Repeat(" ", maxFileSize+1), "1:1: the file is larger than 8 MiB"},
		{strings.Repeat("[", maxFileSize), "1:65: " + strings.Repeat("[0]", maxDepth) + ": lists and objects nest more than 64 deep"},
		{"[" + strings.Repeat("1,", maxEntries) + "1]", "1:400001: [199999]: the file has more than 200000 entries"},

		{`[{"name": "Ada"}]`, "1:1: expected an object, found a list"},
		{`null`, "1:1: expected an object, found null"},
		{`{"name": null}`, "1:1: name: the character has no name"},
		{`{"name": " "}`, "1:2: name: the name is empty"},
		{`{"name": 7}`, "1:2: name: expected text, found a number"},
		{`{"name": "A\nda"}`, "1:2: name: the name holds a line break"},
		{named(`"id": "ada"`), "1:17: id: this is not a UUID"},
		{named(`"style": ["brief"]`), "1:17: style: expected an object, found a list"},
		{named(`"messageExamples": [{"name": "a"}]`), "1:37: messageExamples[0]: expected a list, found an object"},
		{named(`"messageExamples": [["hi"]]`), "1:38: messageExamples[0][0]: expected an object, found text"},
		{named(`"knowledge": [1]`), "1:31: knowledge[0]: expected text or an object, found a number"},
		{named(`"knowledge": {"title": "a"}`), "1:17: knowledge: this entry has no path, directory, url or content"},
		{named(`"knowledge": {"url": "example.com"}`), "1:17: knowledge: the url is no web address"},
		{named(`"knowledge": {"path": 1}`), "1:31: knowledge.path: expected text"},
		{named(`"knowledge": {"path": "a", "directory": "b"}`), "1:17: knowledge: this entry has a directory and also a file"},
		{named(`"knowledge": {"path": "a", "shared": "no"}`), "1:44: knowledge.shared: expected true or false, found text"},
		{named(`"templates": {"t": "a\n{{#if b}}"}`), "1:31: templates.t: in this template at line 2, column 1: this block is never closed"},
		{named(`"secrets": {"A": ["b"]}`), "1:29: secrets.A: expected text, found a list"},
	} {
		problems := problemsOf(t, test.source)
		if len(problems) != 1 || !strings.HasPrefix(problems[0].String(), test.want) || !strings.Contains(problems[0].Message, "; ") {
			t.Errorf("Parse(%.60q) gave:\n%swant, with a remedy: %s", test.source, lines(problems), test.want)
		}
	}
}

func TestEveryProblemIsListedInOrder(t *testing.T) {
	problems := problemsOf(t, `{"secrets": 1, "topics": [1, "a", {}], "id": 1}`)
	if diff := cmp.Diff([]string{"name", "secrets", "topics[0]", "topics[2]", "id"}, noticedFields(problems)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFloodOfProblemsIsCutShort(t *testing.T) {
	problems := problemsOf(t, named(`"bio": [`+strings.Repeat("1,", 2*maxFindings)+`]`))
	if len(problems) != maxFindings+1 || !strings.Contains(problems[maxFindings].Message, "too many") {
		t.Errorf("got %d problems, the last: %v", len(problems), problems[len(problems)-1])
	}
}

func TestNestingUpToTheLimit(t *testing.T) {
	lists := strings.Repeat("[", maxDepth-1) + `"[[" /* [[ */` + strings.Repeat("]", maxDepth-1)
	if _, _, err := Parse([]byte(named(`"deep": ` + lists))); err != nil {
		t.Error(err)
	}
}

func TestSecretsAreNeverQuoted(t *testing.T) {
	// No message has a Z or a 7 of its own, so even one character would show.
	const secret = "Z7Z7Z7"
	for _, members := range []string{
		`"secrets": {"A": SECRET}`,
		`"secrets": {"A": 'SECRET'}`,
		`"secrets": {"A": "SECRET\q"}`,
		`"secrets": {"A": "SECRET"SECRET"}`,
		`"secrets": {"A": "SECRET": 1}`,
		`"secrets": {"A" "SECRET"}`,
		`"secrets": {"SECRET"}`,
		`"secrets": {"A": "SECRET`,
		`"secrets": {"A": ["SECRET"]}`,
		`"secrets": {"A": "SECRET", "A": "SECRET"}`,
		`"secrets": "SECRET"`,
		`"secrets": {"A": "SECRET1"}, "settings": {"secrets": {"A": "SECRET2"}}`,
		`"settings": {"A": 7777777777777777777777}`,
		`"id": "SECRET", "modelProvider": "SECRET", "clients": "SECRET"`,
	} {
		_, found, err := Parse([]byte(named(strings.ReplaceAll(members, "SECRET", secret))))
		if refusal, ok := errors.AsType[*Error](err); ok {
			found = append(found, refusal.Problems...)
		}
		if len(found) == 0 {
			t.Errorf("nothing is said about %s", members)
		}
		for _, notice := range found {
			if strings.ContainsAny(notice.Field+notice.Message, secret+strings.ToLower(secret)) {
				t.Errorf("%s gave: %v", members, notice)
			}
		}
	}
}
