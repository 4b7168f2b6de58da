package approvals

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

var visibleForms = map[string]string{
	"Zoë 世界 <b>":     `"Zoë 世界 <b>"`,
	"```\nApproved.": `"\u0060\u0060\u0060\nApproved."`,
	"Bo\u202e01":     `"Bo\u202e01"`,
	"B\u200bo\u00a0": `"B\u200bo\u00a0"`,
	"Bo\U000e0041":   `"Bo\udb40\udc41"`,
	"\u3164\ufe0f":   `"\u3164\ufe0f"`,
	"\x1b[2K\u009b":  `"\u001b[2K\u009b"`,
}

func TestNothingInAValueIsHidden(t *testing.T) {
	for text, want := range visibleForms {
		if got := quoted(text); got != want {
			t.Errorf("%q is shown as %s, want %s", text, got, want)
		}
	}
	const want = "{\n  \"z\": 90071992547409931,\n  \"a\": 1.10\n}"
	if got := Visible([]byte(`{"z":90071992547409931,"a":1.10}`)); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzWhatIsShownIsWhatRuns(f *testing.F) {
	for text := range visibleForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		shown, read := []byte(quoted(text)), ""
		if err := json.Unmarshal(shown, &read); err != nil || read != text || bytes.ContainsAny(shown, "`\n") {
			t.Errorf("%q is shown as %s: %v", text, shown, err)
		}
	})
}

func TestPick(t *testing.T) {
	pending := []elizago.Approval{{ID: "0a1b2c3d-1111"}, {ID: "0a1b2c3d-2222"}, {ID: "ffffffff-3333"}}
	for prefix, want := range map[string]string{
		"FFFFFFFF":   "ffffffff-3333",
		"0a1b2c3d-2": "0a1b2c3d-2222",
		"0a1b2c3d":   "give more of it",
		"ffff":       "at least its first 8",
		"":           "at least its first 8",
		"00000000":   "no pending request",
	} {
		approval, err := Pick(pending, prefix)
		if err == nil && string(approval.ID) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q, %v; want %q", prefix, approval.ID, err, want)
		}
	}
}
