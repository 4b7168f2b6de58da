//go:build long

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/tooling/github/githubtest"
)

var tutorialBlock = regexp.MustCompile("(?s)```(sh|text)\n(?:# (Go|TypeScript)\n)?(.*?)```")

// TestTutorial types each block of the page into a shell, and looks for the output that the page shows after it.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := tutorialBlock.FindAllStringSubmatch(strings.ReplaceAll(string(page), "YOU", githubtest.Login), -1)
	for _, language := range []string{"Go", "TypeScript"} {
		t.Run(language, func(t *testing.T) {
			if language == "TypeScript" {
				needVerdaccio(t)
			}
			a := newAuthor(t)
			root := a.dir
			var output, install, npmrc string
			var runs bool
			for _, block := range blocks {
				switch kind, only, text := block[1], block[2], block[3]; {
				case kind == "sh":
					if runs = only == "" || only == language; !runs {
						continue
					}
					// Verdaccio is the only server for what publishes. Dependencies come quicker from npm's cache.
					usual := slices.Clone(a.env)
					if strings.Contains(text, "--npm") {
						npmrc = "@" + githubtest.Login + ":registry=" + a.useVerdaccio()
					}
					output = a.succeeds(text)
					a.env = usual
				case !runs:
				case !strings.Contains(output, strings.TrimSpace(text)):
					t.Fatalf("the page shows %q, but the output is:\n%s", text, output)
				case strings.HasPrefix(text, "elizago plugins add"):
					install = text
				}
			}

			model := newModel(t)
			a.env = append(a.env, "OPENAI_BASE_URL="+model.URL+"/v1", "OPENAI_EMBEDDING_MODEL=none", "REFLECTION_INTERVAL=0")
			const request = `elizago chat --conversation model --message 'Greet Linus [do:GREET:{"name": "Linus"}]'`
			a.dir = filepath.Join(root, "reception")
			a.succeeds(request, "Welcome, Linus!")

			// The last that was shared is on GitHub for Go, and on npm for TypeScript.
			a.dir = root
			a.succeeds(fmt.Sprintf("elizago create lobby --type project --yes\ncd lobby\necho '%s' >.npmrc\n%s%s", npmrc, install, request), "Hello, Linus!")
		})
	}
}
