package docfolder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

func TestWalk(t *testing.T) {
	dir := t.TempDir()
	want := map[string]string{
		"a.md": "", "secrets.md": "", "password-policy.txt": "", "vendor/acme.md": "", "plugins/guide.md": "",
		"photo.png": "not named as a document", ".env": "hidden", "~$report.docx": "lock file", "package-lock.json": "lock file", "pnpm-lock.yaml": "lock file",
		"app.min.js": "minified", "ada.character.json": "character", "passwords.txt": "credentials", "ann_accessKeys.csv": "credentials",
		"Secrets.yaml": "credentials", "credentials.json": "credentials", "client_secret_1.json": "credentials", "prod-service-account.json": "credentials",
		"node_modules/a.md": "dependencies", "go/vendor/modules.txt": "dependencies", "env/pyvenv.cfg": "dependencies",
		"data/elizago.db": "data folder", "node/plugins/" + string(elizago.NewID()) + "/a.md": "data folder",
	}
	for name := range want {
		if file := filepath.Join(dir, name); os.MkdirAll(filepath.Dir(file), 0o700) != nil || os.WriteFile(file, nil, 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	if os.Symlink(dir, filepath.Join(dir, "loop")) != nil || os.Symlink(".env", filepath.Join(dir, "link.txt")) != nil {
		t.Fatal("cannot make links")
	}
	want["link.txt"] = "hidden"

	entries := slices.Collect(new(Walker).Walk(".", dir))
	for name, reason := range want {
		i := slices.IndexFunc(entries, func(e Entry) bool { return strings.HasPrefix(name+"/", e.Name+"/") })
		if i < 0 || (entries[i].PassedOver == "") != (reason == "") || !strings.Contains(entries[i].PassedOver, reason) {
			t.Errorf("%s should have the reason %q", name, reason)
		}
	}
	if t.Failed() || len(entries) != len(want) {
		t.Errorf("got %+v", entries)
	}
}

var screened = []struct{ name, text, reason string }{
	{"ada.json", "// Ada\n" + `{"name": "Ada", "bio": ["Kind"],}`, reasonCharacter},
	{"ada.json", `{"name": "Ada", "secrets": {`, reasonCharacter},
	{"ada.json", "\xff\xfe" + strings.Join(strings.Split(`{"name": "Ada", "system": "x"}`, ""), "\x00"), reasonCharacter},
	{"staff.json", `[{"name": "Ann", "bio": "Keeper"}]`, ""},
	{"ships.json", `{"name": "fleet", "ships": [{"system": "sail"}]}`, ""},
	{"notes.md", "-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat("A", 64), "private key"},
	{"gcp.json", `{"k": "-----BEGIN PRIVATE KEY-----\n` + strings.Repeat("A", 64), "private key"},
	{"howto.md", "It starts with -----BEGIN PRIVATE KEY-----\n...", ""},
	{"gcp.json", `{"type": "service_account"}`, reasonCredentials},
	{"db.yaml", "POSTGRES_PASSWORD: hunter2", reasonCredentials},
	{"app.toml", `apiKey = "abcdefghijkl3"`, reasonCredentials},
	{"k8s.yml", "kind: Secret\ndata: {}", reasonCredentials},
	{"id.json", "[" + strings.Repeat("7,", 63) + "7]", reasonCredentials},
	{"main.py", `KEY = "ghp_` + strings.Repeat("a1", 18), reasonCredentials},
	{"app.yaml", "password: ${PASSWORD1}\napi_key: your-key-goes-here\ntoken: 0xabcdefabcdefabcdef12\nmax_tokens: 5", ""},
	{"app.js", strings.Repeat("a();", 200), reasonMinified},
	{"app.js", strings.Repeat("a();\n", 200), ""},
}

func TestScreen(t *testing.T) {
	for _, test := range screened {
		if got := Screen(test.name, []byte(test.text)); (got == "") != (test.reason == "") || !strings.Contains(got, test.reason) {
			t.Errorf("%s with %q gave %q, want %q", test.name, test.text, got, test.reason)
		}
	}
}

func FuzzScreen(f *testing.F) {
	for _, test := range screened {
		f.Add(test.name, test.text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		data := []byte(text)
		if Screen(name, data); string(data) != text {
			t.Error("the file was changed")
		}
	})
}
