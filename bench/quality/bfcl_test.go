package main

import (
	"encoding/json"
	"testing"

	"github.com/elizago/elizago"
)

func TestAccepts(t *testing.T) {
	var c testCase
	if err := json.Unmarshal([]byte(`{"ground_truth": [{"bus.times": {"stop": ["Old Town"], "lines": [[4, 7]], "limit": [3, ""]}}]}`), &c); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]bool{
		`{"stop": "old-town", "lines": [4, 7]}`:             true,
		`{"stop": "Old Town", "lines": [4, 7], "limit": 3}`: true,
		`{"stop": "Old Town", "lines": [4, 7], "limit": 9}`: false,
		`{"stop": "Old Town", "lines": [4, 7], "day": 1}`:   false,
		`{"stop": "Old Town", "lines": [4]}`:                false,
		`{"lines": [4, 7]}`:                                 false,
	} {
		call := elizago.Call{Action: "BUS_TIMES", Args: json.RawMessage(args)}
		if c.accepts([]elizago.Call{call}) != want || c.accepts([]elizago.Call{call, call}) {
			t.Errorf("%s should be accepted: %v, and never twice", args, want)
		}
	}
}
