package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

func growth(ctx context.Context) (table, error) {
	dir, err := os.MkdirTemp(".", "bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	installation := subject{program: *elizagoProgram, dir: dir}
	var one []session
	if err := installation.with(ctx, func(s *server) (err error) { one, err = s.open(ctx, 1); return err }); err != nil {
		return nil, err
	}
	var asked int64 // The model answers the highest number that it sees.
	measure := func() (figures map[string]float64, err error) {
		err = installation.with(ctx, func(s *server) error {
			s.questions.Store(asked)
			s.model.settle()
			times, err := s.converse(ctx, one, soloTurns)
			asked = s.questions.Load()
			if err == nil {
				figures = map[string]float64{readyTime: millis(s.ready), turnTime: percentile(times, 50)}
			}
			return err
		})
		return figures, err
	}
	empty, err := medians(measure)
	if err == nil {
		err = fill(ctx, filepath.Join(dir, ".elizago"), one[0])
	}
	if err == nil { // The server embeds them once.
		err = installation.with(ctx, func(s *server) error { time.Sleep(time.Second); s.model.settle(); return nil })
	}
	if err != nil {
		return nil, err
	}
	full, err := medians(measure)
	if err != nil {
		return nil, err
	}
	rows := table{{"", "empty", "grown", "times"}}
	rows.add(fmt.Sprintf("%s, among %d messages", readyTime, *scale), empty[readyTime], full[readyTime], full[readyTime]/empty[readyTime])
	rows.add(fmt.Sprintf("%s, in a room of %d", turnTime, *scale/10), empty[turnTime], full[turnTime], full[turnTime]/empty[turnTime])
	alone, crowded, err := crowd(ctx, *scale/1000)
	rows.add(fmt.Sprintf("%s, with %d agents", idleMemory, *scale/1000), alone, crowded, crowded/alone)
	return rows, err
}

// fill gives the agent a past, of which a tenth is in the room of one session.
func fill(ctx context.Context, dir string, s session) (err error) {
	data, err := engine.OpenInstallation(ctx, dir, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	store, _, err := data.Register(ctx, elizago.Character{Name: agentName})
	began := time.Now().Add(-time.Duration(*scale)*time.Second - time.Hour)
	var batch []elizago.Memory
	for i := 0; i < *scale && err == nil; i++ {
		message := elizago.Memory{
			ID: elizago.NewID(), RoomID: s.Channel, EntityID: s.user, CreatedAt: began.Add(time.Duration(i) * time.Second),
			Content: elizago.Content{Text: fmt.Sprintf("How does berth %d work at low water?", i)},
		}
		if i%10 > 0 {
			message.RoomID = elizago.DeriveID(fmt.Sprint("room ", i%1000))
		}
		batch = append(batch, message)
		if len(batch) == 5000 || i == *scale-1 {
			err, batch = store.PutMemories(ctx, batch...), batch[:0]
		}
	}
	return err
}

// crowd returns the idle memory of a server with one agent, and of its next start with so many.
func crowd(ctx context.Context, agents int) (alone, crowded float64, err error) {
	dir, err := os.MkdirTemp(".", "bench-")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(dir)
	installation := subject{program: *elizagoProgram, dir: dir}
	err = installation.with(ctx, func(s *server) (err error) {
		alone, _ = s.idleMB()
		var c object
		err = json.Unmarshal(character, &c)
		for i := 1; i < agents && err == nil; i++ {
			c["name"] = fmt.Sprint(agentName, i)
			_, err = s.send(ctx, http.MethodPost, "/api/agents", object{"characterJson": c})
			if err == nil {
				_, err = s.send(ctx, http.MethodPost, fmt.Sprintf("/api/agents/%s/start", elizago.DeriveID(fmt.Sprint(agentName, i))), nil)
			}
		}
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	err = installation.with(ctx, func(s *server) error {
		crowded, _ = s.idleMB()
		var health struct{ AgentCount int }
		if err := s.call(ctx, http.MethodGet, "/health", nil, &health); err != nil || health.AgentCount == agents {
			return err
		}
		return fmt.Errorf("%d of %d agents run", health.AgentCount, agents)
	})
	return alone, crowded, err
}
