//go:build unix

package access

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// newSite lays out a user's home with a project in it, and enters the project. A content that begins with > is a link.
func newSite(t *testing.T) Site {
	home := Real(t.TempDir())
	for name, content := range map[string]string{
		"diary.txt": "", ".ssh/id": "", "maps/tide.txt": "", "maps/.env": "", "vault/production": "",
		"tools/lib/index.js": "", "tools/package.json": "{}", "tools/.npmrc": "",
		"project/notes/tide.txt": "", "project/notes/.env.local": "", "project/prod.env": "", "project/.git/config": "", "project/elizago.lock": "",
		"project/.env": ">../vault/production", "project/ada.json": "{}", "project/characters/bob.json": "{}", "project/character.json~": "",
		"project/old/cy.json": `{"name": "Cy", "bio": "A sailor.", "topics": ["tides"]}`, "project/old/torn.json": `{"name": "Di", "secrets": {"KEY": "`,
		"project/.env.example": "KEY=", "project/user.json": `{"name": "Bob", "bio": ["A sailor."]}`, "project/monday.bak": backup(),
		"project/.npmrc": "//npm.example/:_authToken=x", "project/notes/.npmrc": "engine-strict=true", "project/.elizago-plugins/tide/index.js": "", "project/own/.env": "",
		"bin/tool": "", "bin/.env": "", "bin/bot/notes.txt": "", "lib/notes.txt": "", ".local/bin/tool": "", ".local/lib/tool.so": "", ".local/share/notes.txt": "",
		"project/people.json": `{"name": "Staff", "list": [{"bio": "A sailor."}]}`, "project/package.json": `{"name": "x", "settings": {"a": 1}}`,
		"project/data/secret.key": "", "project/data/uploads/a.png": "", "project/copy/elizago.db": "", "project/copy/uploads/a.png": "",
		"project/node_modules/tide/.internal/a.js": "", "project/node_modules/linked": ">../../tools", "project/node_modules/trap": ">../../.ssh",
	} {
		path := filepath.Join(home, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(content, ">"); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(home, "project"))
	return Site{Project: ".", Home: home, Data: "data", Characters: []string{"ada.json"}, Plugins: []string{"own"}}
}

func backup() string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	database, _ := archive.CreateHeader(&zip.FileHeader{Name: databaseName})
	_, _ = database.Write(make([]byte, minBackup))
	_ = archive.Close()
	return packed.String()
}

func TestPolicies(t *testing.T) {
	const secrets = ".env notes/.env.local prod.env ada.json characters/bob.json characters/new.json character.json~ old/cy.json old/torn.json " +
		"elizago.lock data/secret.key data/uploads/a.png copy/uploads/a.png ../maps/.env monday.bak own/.env ../bin/.env"
	for name, c := range map[string]struct {
		wants             Wants
		none, read, write string
	}{
		"by default": {
			none: secrets + " .git/config ../diary.txt ../.ssh/id ../maps/tide.txt ../tools/.npmrc",
			read: "notes/tide.txt later.txt user.json people.json package.json node_modules/tide/.internal/a.js ../tools/lib/index.js /usr/bin", write: "/dev/null",
		},
		"its own folder": {wants: Wants{Own: Paths{Write: []string{"data/plugins/a"}}}, none: secrets + " data/plugins/b", write: "data/plugins/a/.env"},
		"a grant of the home": {
			wants: Wants{Granted: Paths{Write: []string{".."}}}, none: secrets + " ../.ssh/id ../.bashrc", write: "../diary.txt notes/tide.txt",
		},
		"a server at the project": {
			wants: Wants{Asked: Paths{Write: []string{"."}}}, none: secrets + " .npmrc", write: ".env.example notes/.npmrc .git/index",
			read: ".elizago-plugins/tide/index.js node_modules/tide/index.js package.json own/index.js .git/config .git/hooks/pre-commit",
		},
		"grants by name": {wants: Wants{Asked: Paths{Read: []string{"../.ssh"}, Write: []string{"node_modules"}}}, read: "../.ssh/id", write: "node_modules/tide/index.js"},
		"folders of PATH": {
			wants: Wants{Programs: []string{"../bin", "../.local/bin"}}, read: "../bin/tool ../.local/bin/tool ../.local/lib/tool.so",
			none: secrets + " ../bin/bot/notes.txt ../lib/notes.txt ../.local/share/notes.txt",
		},
		"a grant of a secret":   {wants: Wants{Granted: Paths{Read: []string{"prod.env"}}}, none: ".env", read: "prod.env"},
		"a request for secrets": {wants: Wants{Asked: Paths{Write: strings.Fields(secrets + " data")}, Code: strings.Fields(secrets)}, none: secrets},
		"a database":            {wants: Wants{Asked: Paths{Write: []string{"shop.db"}}}, read: "other.db", write: "shop.db shop.db-wal"},
		"a script in the home":  {wants: Wants{Code: []string{"../diary.txt", ".."}}, none: "../maps/tide.txt ../.ssh/id", read: "../diary.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t)
			policy := site.Policy(c.wants)
			for want, paths := range map[Mode]string{None: c.none, Read: c.read, Write: c.write} {
				for path := range strings.FieldsSeq(paths) {
					if got := policy.Mode(Real(path)); got != want {
						t.Errorf("%s has %v, want %v", path, got, want)
					}
				}
			}
			wantRulesToAgree(t, policy, site.Home)
		})
	}
}

// The kernel is given the rules, and the supervisor asks the policy.
func wantRulesToAgree(t *testing.T, policy *Policy, root string) {
	rules := slices.DeleteFunc(policy.Rules(), func(rule Rule) bool { return rule.Split })
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		byRules := None
		for _, rule := range rules {
			if Within(path, rule.Path) {
				byRules = max(byRules, rule.Mode)
			}
		}
		if want := policy.Mode(path); entry.Type().IsRegular() && byRules != want {
			t.Errorf("the rules give %s %v, and the policy %v", path, byRules, want)
		}
		return nil
	})
}

func TestAGrantOfEverythingLeavesOutSecretsAndDevices(t *testing.T) {
	policy := newSite(t).Policy(Wants{Granted: Paths{Write: []string{"/"}}})
	for path, want := range map[string]Mode{"../diary.txt": Write, ".env": None, "data/secret.key": None, "/dev/sda": None, "/sys/power/state": Read} {
		if got := policy.Mode(Real(path)); got != want {
			t.Errorf("%s has %v, want %v", path, got, want)
		}
	}
}

func TestALinkToCodeCannotBeReplaced(t *testing.T) {
	site := newSite(t)
	if err := os.Symlink("../tools", "linked"); err != nil {
		t.Fatal(err)
	}
	site.Plugins = []string{"linked"}
	if got := site.Policy(Wants{Granted: Paths{Write: []string{"."}}}).Mode(absolute("linked")); got != Read {
		t.Errorf("the link has %v", got)
	}
}

func TestAFolderWithASecretCannotBeMoved(t *testing.T) {
	policy := newSite(t).Policy(Wants{Granted: Paths{Write: []string{"."}}})
	for path, want := range map[string]bool{"node_modules": false, ".git": false, "new": true, "notes": false, "old": false, "characters": false, "data": false} {
		if policy.Movable(Real(path)) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
