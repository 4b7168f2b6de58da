package api

import (
	"testing"
	"time"
)

func TestRateHasBoundedMemory(t *testing.T) {
	rate := NewRate[int](1, time.Minute)
	for client := range 2 * maxClients {
		rate.Take(client, 1, time.Now())
	}
	if rate.clients.Len() != maxClients {
		t.Errorf("%d clients are remembered", rate.clients.Len())
	}
}
