package secret

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestEveryEscapeIsMaskedWholeAndStreamed(t *testing.T) {
	inJSON := func(text string) string {
		doc, _ := json.Marshal(text)
		return string(doc[1 : len(doc)-1])
	}
	encoders := []func(string) string{
		strings.Clone, url.QueryEscape, url.PathEscape, html.EscapeString, inJSON,
		func(text string) string { return url.QueryEscape(url.PathEscape(text)) },
		func(text string) string { return inJSON(inJSON(text)) },
		func(text string) string { return strings.ToLower(url.QueryEscape(text)) },
		func(text string) string { return strings.ReplaceAll(inJSON(text), "/", `\/`) },
		func(text string) string { return strings.Trim(strconv.QuoteToASCII(text), `"`) },
	}
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("ab1-/+= %\\\"&<é\n")
	for range 200 {
		secret := "k"
		for range 8 {
			secret += string(alphabet[random.IntN(len(alphabet))])
		}
		secret += "k"
		var r Redactor
		r.Add(secret)
		for _, encode := range encoders {
			text, want := "ok "+encode(secret)+", "+encode(secret)+" ok", "ok [redacted], [redacted] ok"
			if got := r.Talk.Text(text); got != want {
				t.Fatalf("%q in %q became %q", secret, text, got)
			}
			shown := ""
			for end := range len(text) + 1 {
				draft := r.Talk.Draft(text[:end])
				if !strings.HasPrefix(draft, shown) || !strings.HasPrefix(want, draft) {
					t.Fatalf("%q in %q showed %q after %q", secret, text[:end], draft, shown)
				}
				shown = draft
			}
		}
	}
}

func TestTalkSparesWhatIsOrdinary(t *testing.T) {
	var r Redactor
	for name, value := range map[string]string{
		"DB_PASSWORD": "postgres", "DEBUG": "true", "TIMEOUT": "120000", "API_URL": "https://api.example.com/v1", "WALLET_PUBLIC_KEY": "9xQeWvG816bUx9EP",
		"HOOK_URL": "https://hooks.example.com/T0/Xy12Zq", "Authorization": "Bearer 0123456789abcdefghijkl", "A": "abc-123", "B": "123-xyz",
	} {
		r.AddNamed(name, value)
	}
	const ordinary = "It is true that postgres waits 120000 ms. See https://api.example.com/v1, or pay 9xQeWvG816bUx9EP."
	for text, want := range map[string]string{
		ordinary: ordinary,
		`postgres://ada:postgres@db password=postgres {"apiKey": "postgres"}`: `postgres://ada:[redacted]@db password=[redacted] {"apiKey": "[redacted]"}`,
		"https://hooks.example.com/T0/Xy12Zq 0123456789abcdefghijkl":          "[redacted] [redacted]",
		"two that overlap: abc-123-xyz":                                       "two that overlap: [redacted]",
	} {
		if got := r.Talk.Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := r.Text("no login with postgres"); got != "no login with [redacted]" {
		t.Errorf("a log would have %q", got)
	}
}

// BenchmarkPrompt masks 32 kB of prose that holds none of ten secrets.
func BenchmarkPrompt(b *testing.B) {
	var r Redactor
	for i := range 10 {
		r.Add("sk-proj-" + strings.Repeat(strconv.Itoa(i), 40))
	}
	prompt := strings.Repeat("The short answer is that it depends on what you ask of it next. ", 512)
	b.SetBytes(int64(len(prompt)))
	for b.Loop() {
		r.Talk.Text(prompt)
	}
}
