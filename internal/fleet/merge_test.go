package fleet

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

func TestMerge(t *testing.T) {
	read := func(fields string) (c elizago.Character) {
		if fields == "none" {
			return c
		}
		if err := json.Unmarshal([]byte(`{"name": "Ada", `+strings.ReplaceAll(fields, "'", `"`)+`}`), &c); err != nil {
			t.Fatal(err)
		}
		c.ID = c.AgentID()
		return c
	}
	for name, test := range map[string]struct{ base, stored, file, want, overruled string }{
		"other keys":          {`'settings': {'A': 1, 'B': 1}`, `'settings': {'A': 2, 'B': 1, 'C': 1}`, `'settings': {'A': 1, 'D': 1}`, `'settings': {'A': 2, 'C': 1, 'D': 1}`, ""},
		"the same key":        {`'settings': {'A': 1}`, `'settings': {'A': 2}`, `'settings': {'A': 3}`, `'settings': {'A': 3}`, "settings.A"},
		"the same change":     {`'system': 'a'`, `'system': 'b'`, `'system': 'b'`, `'system': 'b'`, ""},
		"a removal holds":     {`'system': 'a', 'bio': ['a']`, `'bio': ['a']`, `'system': 'a', 'bio': ['b']`, `'bio': ['b']`, ""},
		"an object that goes": {`'secrets': {'A': 'a'}`, `'secrets': {'A': 'a', 'B': 'b'}`, `'bio': []`, `'secrets': {'B': 'b'}`, ""},
		"other entries":       {`'bio': ['a', 'b', 'c']`, `'bio': ['x', 'a', 'B']`, `'bio': ['A', 'b', 'c', 'd']`, `'bio': ['x', 'A', 'B', 'd']`, ""},
		"the same entry":      {`'bio': ['a']`, `'bio': ['api', 'x']`, `'bio': ['file']`, `'bio': ['file', 'x']`, "bio"},
		"the same addition":   {`'bio': ['a']`, `'bio': ['a', 'x', 'y']`, `'bio': ['a', 'x']`, `'bio': ['a', 'y', 'x']`, ""},
		"plugins":             {`'plugins': ['a']`, `'plugins': ['b']`, `'plugins': ['c']`, `'plugins': ['b', 'c']`, ""},
		"a first file":        {"none", `'bio': ['a'], 'secrets': {'A': 'a'}`, `'bio': ['b']`, `'bio': ['b'], 'secrets': {'A': 'a'}`, "bio"},
	} {
		got, overruled, err := merge(read(test.base), read(test.stored), read(test.file))
		if err != nil || !jsonx.Same(got, read(test.want)) || strings.Join(overruled, " ") != test.overruled {
			t.Errorf("%s: got %+v, overruled at %q, %v", name, got, overruled, err)
		}
	}
}
