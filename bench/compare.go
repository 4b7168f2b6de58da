package main

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	conversations = 32
	soloTurns     = 30
)

const (
	throughput  = "turns a second"
	readyTime   = "time to ready, ms"
	idleMemory  = "idle memory, MB"
	idlePrivate = "of that, private"
	turnTime    = "one turn, ms"
	uncached    = "uncached prompt bytes a turn"
	turnCPU     = "CPU of a turn under load, ms"
	loadMemory  = "memory under load, MB"
)

func compare(ctx context.Context) (table, error) {
	measure := func(program, server string) (map[string]float64, error) {
		return medians(func() (figures map[string]float64, err error) {
			err = withNewDatabase(ctx, server, func(database string) error {
				figures, err = subject{program: program, database: database}.measure(ctx)
				return err
			})
			return figures, err
		})
	}
	ours, err := measure(*elizagoProgram, *postgresURL)
	rows, theirs := table{{"", "Elizago"}}, map[string]float64(nil)
	if err == nil && *elizaOSProgram != "" {
		rows[0] = append(rows[0], "ElizaOS", "times better")
		theirs, err = measure(*elizaOSProgram, os.Getenv("POSTGRES_URL"))
	}
	for _, name := range []string{throughput, readyTime, idleMemory, idlePrivate, turnTime, uncached, turnCPU, loadMemory} {
		switch {
		case theirs == nil:
			rows.add(name, ours[name])
		case name == throughput:
			rows.add(name, ours[name], theirs[name], ours[name]/theirs[name])
		default:
			rows.add(name, ours[name], theirs[name], theirs[name]/ours[name])
		}
	}
	return rows, err
}

func (s subject) measure(ctx context.Context) (figures map[string]float64, err error) {
	err = s.with(ctx, func(s *server) error {
		figures = map[string]float64{readyTime: millis(s.ready)}
		figures[idleMemory], figures[idlePrivate] = s.idleMB()
		all, err := s.open(ctx, 1+conversations)
		if err != nil {
			return err
		}
		s.model.record(true)
		times, err := s.converse(ctx, all[:1], soloTurns)
		if err != nil {
			return err
		}
		s.model.settle()
		figures[turnTime], figures[uncached] = percentile(times, 50), float64(uncachedBytes(s.model.record(false)))/soloTurns

		// Background work that outlasts the replies counts too.
		cpuBefore, _ := s.usage()
		began := time.Now()
		times, err = s.converse(ctx, all[1:], *turns)
		if err != nil {
			return err
		}
		answered := time.Since(began)
		took := max(answered, s.model.settle().Sub(began))
		cpu, resident := s.usage()
		figures[throughput], figures[turnCPU], figures[loadMemory] = float64(len(times))/took.Seconds(), (cpu-cpuBefore)/float64(len(times)), resident
		return nil
	})
	return figures, err
}

// withNewDatabase lends an empty database on the Postgres server of a URL, or none for no URL.
func withNewDatabase(ctx context.Context, server string, use func(url string) error) error {
	if server == "" {
		return use("")
	}
	address, err := url.Parse(server)
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	name := "bench_" + strings.ToLower(rand.Text())
	if _, err := conn.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return err
	}
	address.Path = "/" + name
	err = use(address.String())
	_, dropped := conn.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+name+" WITH (FORCE)")
	return errors.Join(err, dropped)
}
