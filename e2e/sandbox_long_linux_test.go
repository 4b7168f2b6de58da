//go:build long

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFilesystemServerAtTheProjectKeepsItsSecrets(t *testing.T) {
	needsSandbox(t)
	s, _ := withReferenceServers(t)
	s.onlyOnSQLite().atHome().withCharacter("ada.json", `{"name": "Ada", "settings": {"mcpServers": {"files": {"command": "mcp-server-filesystem", "args": ["."]}}}}`).start()
	use := func(tool, path, want string) {
		t.Helper()
		path = filepath.Join(s.dir, path)
		s.wantToolResult("Ada", "FILES_"+tool, fmt.Sprintf(`{"path": %q, "content": "Buy oars.", "source": %[1]q, "destination": %q}`, path, filepath.Join(s.dir, "moved")), want)
	}
	use("LIST_DIRECTORY", ".", "notes")
	use("READ_TEXT_FILE", "notes/tide.txt", "High at noon.")
	for range 2 { // The second time it writes a draft, and renames that.
		use("WRITE_FILE", "list.txt", "Successfully")
	}
	use("READ_TEXT_FILE", "list.txt", "Buy oars.")
	use("CREATE_DIRECTORY", "boats/old", "Successfully")
	for _, secret := range []string{".env", "ada.json", ".elizago/secret.key", ".elizago/elizago.db"} {
		for _, tool := range []string{"READ_TEXT_FILE", "WRITE_FILE", "MOVE_FILE"} {
			use(tool, secret, "EACCES")
		}
	}
	use("MOVE_FILE", ".elizago", "EACCES")
	use("DIRECTORY_TREE", ".", "tide.txt")
	if strings.Contains(s.model.received(), "elizago.db-wal") {
		t.Error("the data folder was listed")
	}
	use("WRITE_FILE", "package.json", "EACCES")
	use("CREATE_DIRECTORY", ".elizago-plugins", "EACCES")
	use("WRITE_FILE", "character.json", "EACCES")
	use("MOVE_FILE", "boats", "Successfully")
	if text, err := os.ReadFile(filepath.Join(s.dir, ".env")); string(text) != "OTHER_KEY=withheld-1\n" {
		t.Errorf(".env has %q: %v", text, err)
	}
	s.wantInLog("program=mcp-files path=" + s.dir + "/.env")
}
