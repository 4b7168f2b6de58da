package remote

import (
	"strings"
	"testing"
)

func TestWhatAChildLeavesWithTheServerIsLimited(t *testing.T) {
	var f footprint
	third := strings.Repeat("a", maxFootprint/3)
	for _, step := range []struct {
		key   string
		value any
		fits  bool
	}{{"a", third, true}, {"b", third, true}, {"b", third, true}, {"c", third, false}, {"a", nil, true}, {"c", third, true}} {
		if err := f.note(step.key, step.value); (err == nil) != step.fits {
			t.Fatalf("%s, with %d bytes kept, gave %v", step.key, f.total, err)
		}
	}
}
