//go:build long

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func needVerdaccio(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("tools/node_modules/verdaccio"); err != nil && os.Getenv("CI") == "" {
		t.Skip("run npm ci in e2e/tools to run this test")
	}
}

// startVerdaccio runs an npm registry on loopback. Packages that nobody has
// published there come from the registry that npm is configured for.
//
// It returns the address, with a final slash, and the path of a configuration
// for NPM_CONFIG_USERCONFIG that uses the registry and is logged in.
func startVerdaccio(t *testing.T) (url, npmrc string) {
	t.Helper()
	needVerdaccio(t)
	uplink, err := exec.Command(installed(t, "npm"), "config", "get", "registry").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	registry := exec.Command(installed(t, "node"), "tools/verdaccio.mjs", dir, strings.TrimSpace(string(uplink)))
	registry.Stderr = t.Output()
	stdin, _ := registry.StdinPipe()
	stdout, _ := registry.StdoutPipe()
	if err := registry.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = stdin.Close(), registry.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("Verdaccio did not start: %v", err)
	}
	address = "//" + strings.TrimSpace(address) + "/"
	url, npmrc = "http:"+address, filepath.Join(dir, "npmrc")
	config := fmt.Sprintf("registry=%s\n%s:_authToken=%s\nupdate-notifier=false\naudit=false\nfund=false\n", url, address, npmSignUp(t, url))
	if err := os.WriteFile(npmrc, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return url, npmrc
}

func npmSignUp(t *testing.T, url string) (token string) {
	t.Helper()
	request, _ := http.NewRequest(http.MethodPut, url+"-/user/org.couchdb.user:author", strings.NewReader(`{"name": "author", "password": "only-for-tests"}`))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var account struct{ Token string }
	if body, _ := io.ReadAll(response.Body); json.Unmarshal(body, &account) != nil || account.Token == "" {
		t.Fatalf("signing up at Verdaccio: %s: %s", response.Status, body)
	}
	return account.Token
}
