package recall

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/format/words"
)

func FuzzPassage(f *testing.F) {
	f.Add(strings.Repeat("one two ", 40)+"needle"+strings.Repeat(" three", 40), "needle", 80)
	f.Add(strings.Repeat("我家的狗叫小白", 30), "狗", 31)
	f.Add("\x80\x80\x80\x80\x80\x80\x80\x80\x80", "", 0)
	f.Fuzz(func(t *testing.T, text, query string, limit int) {
		got := passage(text, words.Keywords(query), limit)
		part := strings.TrimSuffix(strings.TrimPrefix(got, elision), elision)
		if len(got) > max(limit, 2*len(elision)+piecesPerPassage*utf8.UTFMax) || !strings.Contains(text, part) || utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("got %q", got)
		}
	})
}
