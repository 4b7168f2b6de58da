//go:build long

package faults

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Each engine here is built with one line changed, which breaks one promise.
func TestTheCheckerFindsABrokenEngine(t *testing.T) {
	for want, change := range map[string]struct{ file, right, wrong string }{
		"lost":         {"schedule/local.go", "range left {", "range left[:0] {"},
		"doubled":      {"act.go", "t.save(ctx, !isReply)", "t.save(ctx, false)"},
		"out of order": {"schedule/local.go", "l.submit(r, r.Room.ID,", "l.submit(r, r.ID,"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			original, err := filepath.Abs(filepath.Join("../../internal/engine", change.file))
			check(t, err)
			source, err := os.ReadFile(original)
			check(t, err)
			if strings.Count(string(source), change.right) != 1 {
				t.Fatalf("%s no longer has one %q; break it in another way", change.file, change.right)
			}
			broken, overlay := filepath.Join(t.TempDir(), "broken.go"), filepath.Join(t.TempDir(), "overlay.json")
			check(t, os.WriteFile(broken, []byte(strings.Replace(string(source), change.right, change.wrong, 1)), 0o600))
			doc, _ := json.Marshal(object{"Replace": object{original: broken}})
			check(t, os.WriteFile(overlay, doc, 0o600))

			r := newTrial(t, buildLedger(t, "-overlay", overlay), []string{t.TempDir()})
			r.stalled = 10 * time.Second
			found := r.onSQLite(8, withFailingWrites).violations()
			at := slices.IndexFunc(found, func(violation string) bool { return strings.HasPrefix(violation, want) })
			if at < 0 {
				t.Fatalf("the checker found only %q", found)
			}
			t.Logf("%d violations, such as: %s", len(found), found[at])
		})
	}
}
