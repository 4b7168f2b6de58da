package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	elizagoCall = regexp.MustCompile(`(?m)(?:^|[ /])(?:elizago|examples/dice) ([a-z]+[^#>\n]*)`)
)

func shellBlocks(t *testing.T, page string) []string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var blocks []string
	for _, match := range shellBlock.FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestDocumentedCommandsExist(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../docs/*.md")
	found := 0
	for _, page := range append(pages, "../README.md") {
		for _, call := range elizagoCall.FindAllStringSubmatch(strings.Join(shellBlocks(t, page), ""), -1) {
			found++
			if output, err := exec.Command("sh", "-c", "elizago "+call[1]+" --help").CombinedOutput(); err != nil {
				t.Errorf("%s: elizago %s: %s", page, call[1], output)
			}
		}
	}
	if found == 0 {
		t.Error("the docs show no command")
	}
}

func TestDocumentedAPICallsRun(t *testing.T) {
	installed(t, "curl")
	installed(t, "jq")
	s := newServer(t).start()
	script := strings.ReplaceAll(strings.Join(shellBlocks(t, "../docs/api.md"), ""), "http://127.0.0.1:3000", s.url)
	output, err := exec.Command("sh", "-ec", script).CombinedOutput()
	if err != nil || !strings.HasPrefix(string(output), "No orders.\n") || !strings.Contains(string(output), "event: done") {
		t.Errorf("got %v:\n%s", err, output)
	}
}
