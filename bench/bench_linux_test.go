package main

import (
	"testing"
)

func TestOnlyWhatDiffersFromEveryEarlierRequestIsUncached(t *testing.T) {
	requests := [][]byte{[]byte(`{"input":"abc"}`), []byte(`{"input":"xyz"}`), []byte(`{"input":"abcd"}`)}
	if got := uncachedBytes(requests); got != len(`"abc"`+`xyz"`+`d"`) {
		t.Errorf("got %d", got)
	}
}
