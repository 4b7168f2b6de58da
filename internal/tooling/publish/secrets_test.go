package publish

import (
	"strings"
	"testing"
)

// random stands for the secret part of a credential, so that this file holds none.
func random(length int) string { return strings.Repeat("Q7", length)[:length] }

func TestFindsSecrets(t *testing.T) {
	t.Parallel()
	const pem = "-----BEGIN RSA " + "PRIVATE KEY-----"
	for _, test := range []struct{ name, text, want string }{
		{"a", "\n\n" + pem + "\r\n" + random(64), "a:3 has what looks like a private key"},
		{"a", `{"key": "` + pem + `\n` + random(64), "a private key"},
		{"a", "ghp_" + random(36), "a GitHub token"},
		{"a", "github_pat_" + random(82), "a GitHub token"},
		{".npmrc", "//localhost/:_authToken=" + random(20), "an npm token"},
		{"a", "key = sk-proj-" + random(48), "a model provider's key"},
		{"a", "AKIA" + random(16), "an AWS key"},
		{"a", "AIza" + random(35), "a Google key"},
		{"a", "xoxb-1" + random(30), "a Slack token"},
		{"a", "sk_live_" + random(24), "a Stripe key"},
		{"a", "123456789:AA" + random(33), "a Telegram token"},
		{"a", `{"secrets": {"EVM_PRIVATE_KEY": "0x` + random(64) + `"}}`, "an assignment"},
		{"a", `apiKey := "` + random(32) + `"`, "an assignment"},
		{".env.example", "TIDE_API_KEY=" + random(32) + "\r\n", "an assignment"},
		{"a", "log in with open sesame", "a:1 has the value of TIDE_PASSWORD"},
		{"config/.env.production", "", "a private file"},
		{".elizago/elizago.db", "", "a private file"},
		{"id_ed25519", "", "a private file"},

		{".env.example", "OPENAI_API_KEY=sk-your-key-goes-here-0123456789012345678\nTIDE_API_KEY=\nTIDE_A_VERY_LONG_SETTING_2=", ""},
		{".npmrc", "//localhost/:_authToken=${NPM_TOKEN}", ""},
		{"a", `if key.startsWith("` + pem + `") {`, ""},
		{"a", `const apiKey = "TIDE_SERVICE_ACCOUNT_API_KEY"`, ""},
		{"a", "  apiKey: configuredKeyOfTheService\n", ""},
		{"a", `token: "0x` + random(40) + `"`, ""},
		{"a", "task-" + random(40), ""},
		{"src/.environment.ts", "", ""},
		{"id_rsa.pub", "", ""},
	} {
		got := findSecret(file{test.name, []byte(test.text)}, map[string]string{"TIDE_PASSWORD": "open sesame"})
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s with %q: got %q, want %q", test.name, test.text, got, test.want)
		}
	}
}

func TestKeepsTheAuthorsValuesOut(t *testing.T) {
	a := newAuthor(t)
	a.Env["TIDE_PORT"], a.Env["TIDE_API_KEY"] = "Vestmannaeyjar", "your-key-here"
	a.write("docs/set up.md", "TIDE_API_KEY=your-key-here\nTry Vestmannaeyjar.")
	if shown := a.fails("docs/set up.md:2 has the value of TIDE_PORT"); strings.Contains(shown, "Vestmannaeyjar") {
		t.Errorf("the secret is shown:\n%s", shown)
	}
	a.NotSecret = []string{"./docs/set up.md"}
	a.succeeds()
}

func TestSearchesHistoryThatIsNotPushed(t *testing.T) {
	a := newAuthor(t)
	a.write("my notes", "ghp_"+random(36))
	a.commit()
	a.remove("my notes")
	a.commit()
	a.Repository = a.bare()
	a.fails("my notes:1 has what looks like a GitHub token; that is in an earlier commit")

	a.git(a.Dir, "remote", "add", "origin", a.Repository)
	a.git(a.Dir, "push", "origin", "main")
	a.succeeds()
	a.Repository = a.bare()
	a.fails("an earlier commit")
}
