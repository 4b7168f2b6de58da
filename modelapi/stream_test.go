package modelapi

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func collect(t *testing.T, stream io.Reader) []string {
	t.Helper()
	var all []string
	for data, err := range events(stream) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, string(data))
	}
	return all
}

var streams = map[string][]string{
	"":                                  nil,
	"data: a\n\ndata:b\n\n":             {"a", "b"},
	"data: a\r\n\r\ndata: b\r\n\r\n":    {"a", "b"},
	"\uFEFFdata: a\n\n":                 {"a"},
	"data: a\ndata: b\n\n":              {"a\nb"},
	": ping\n\nevent: x\ndata: a\n\n\n": {"a"},
	"data:\n\ndata: a":                  {"a"},
}

func TestEvents(t *testing.T) {
	for stream, want := range streams {
		if got := collect(t, strings.NewReader(stream)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", stream, got, want)
		}
	}
	long := strings.Repeat("x", 1<<20)
	if got := collect(t, strings.NewReader("data: "+long+"\n\n")); !slices.Equal(got, []string{long}) {
		t.Error("a long line was not read whole")
	}
}

func FuzzEvents(f *testing.F) {
	for stream := range streams {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		whole := collect(t, strings.NewReader(stream))
		if slices.Contains(whole, "") {
			t.Errorf("an event is empty: %q", whole)
		}
		if dripped := collect(t, iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(dripped, whole) {
			t.Errorf("read by the byte: %q, and at once: %q", dripped, whole)
		}
	})
}
