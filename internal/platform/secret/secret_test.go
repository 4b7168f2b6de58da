package secret

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func keyring(t *testing.T, dir, salt string) *Keyring {
	t.Helper()
	ring, err := OpenKeyring(dir, salt)
	if err != nil {
		t.Fatal(err)
	}
	return ring
}

func TestKeyring(t *testing.T) {
	dir := t.TempDir()
	byFile := keyring(t, dir, "").Seal([]byte("hunter2"), "ada")
	bySalt := keyring(t, dir, "salt").Seal([]byte("hunter2"), "ada")
	for name, test := range map[string]struct {
		ring   *Keyring
		sealed []byte
		owner  string
		opens  bool
	}{
		"after a restart":         {keyring(t, dir, ""), byFile, "ada", true},
		"after setting a salt":    {keyring(t, dir, "salt"), byFile, "ada", true},
		"elsewhere with the salt": {keyring(t, t.TempDir(), "salt"), bySalt, "ada", true},
		"another installation":    {keyring(t, t.TempDir(), ""), byFile, "ada", false},
		"another salt":            {keyring(t, dir, "pepper"), bySalt, "ada", false},
		"another owner":           {keyring(t, dir, ""), byFile, "eve", false},
	} {
		if data, err := test.ring.Open(test.sealed, test.owner); (string(data) == "hunter2") != test.opens {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
}

func TestRedactor(t *testing.T) {
	var r Redactor
	for _, secret := range []string{"true", "12345678", `pa"ss/word`} {
		r.Add(secret)
	}
	if got := r.Text(`true pa"ss/word ?k=pa%22ss%2Fword`); got != "true [redacted] ?k=[redacted]" {
		t.Errorf("Text: %s", got)
	}
	if got := r.JSON([]byte(`{"n":12345678,"s":"a pa\"ss/word"}`)); string(got) != `{"n":12345678,"s":"a [redacted]"}` {
		t.Errorf("JSON: %s", got)
	}
	if err := r.Error(fmt.Errorf("12345678: %w", io.EOF)); err.Error() != "[redacted]: EOF" || !errors.Is(err, io.EOF) {
		t.Errorf("Error: %v", err)
	}

	var out bytes.Buffer
	slog.New(r.Handler(slog.NewJSONHandler(&out, nil))).With("a", "12345678").WithGroup("g").Info("12345678",
		"b", errors.New("12345678"), slog.Group("c", "d", []byte("12345678")), "e", struct{ Key string }{"12345678"})
	if got := strings.Count(out.String(), Mask); got != 5 {
		t.Errorf("%d masks in %s", got, &out)
	}
}
