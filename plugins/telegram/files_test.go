package telegram

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	ct "github.com/elizago/elizago/connector/connectortest"
)

func TestFilesOfALocalServer(t *testing.T) {
	api, agent := prepare(t)
	dir := t.TempDir()
	own := filepath.Join(dir, strings.ReplaceAll(token, ":", "~"))
	err := os.CopyFS(dir, fstest.MapFS{
		"secret.key":                          {Data: []byte("leaked")},
		"43~other/documents/a.txt":            {Data: []byte("leaked")},
		"42~fake-secret/td.binlog":            {Data: []byte("leaked")},
		"42~fake-secret/documents/file_0.txt": {Data: []byte("Buy oats.")},
		"42~fake-secret/documents/huge.txt":   {},
	})
	err = errors.Join(err, os.Symlink(filepath.Join(dir, "secret.key"), own+"/documents/link"), os.Truncate(own+"/documents/huge.txt", maxDownload+1))
	if err != nil {
		t.Fatal(err)
	}
	const refused = "it could not be downloaded; send it again"
	files := [][3]string{
		{"good", own + "/documents/file_0.txt"},
		{"ours", dir + "/secret.key", refused},
		{"other", dir + "/43~other/documents/a.txt", refused},
		{"database", own + "/td.binlog", refused},
		{"climbing", own + "/documents/../../secret.key", refused},
		{"link", own + "/documents/link", refused},
		{"gone", own + "/documents/gone.txt", refused},
		{"huge", own + "/documents/huge.txt", errTooLarge.Error()},
	}
	api.local = map[string]string{}
	for _, f := range files {
		api.local[f[0]] = f[1]
	}
	h := agent.Start()
	for _, f := range files {
		api.write(ct.Direct, ct.Ann, object{"document": object{"file_id": f[0], "file_name": f[0], "mime_type": "text/plain"}})
		if f[2] == "" {
			api.Expect(t, "OK.")
			wantIn(t, h.Prompt(), "Buy oats.")
		} else {
			api.Expect(t, "OK.\n\n(Not read: "+f[0]+": "+f[2]+")")
		}
	}
}
