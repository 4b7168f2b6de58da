package main

import (
	"context"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

const soakStages = 10

func soak(ctx context.Context) (table, error) {
	rows := table{{"turns", "a second", "median ms", "99% ms", "resident MB", "goroutines"}}
	err := withNewDatabase(ctx, *postgresURL, func(database string) error {
		return subject{program: *elizagoProgram, database: database}.with(ctx, func(s *server) error {
			all, err := s.open(ctx, conversations)
			for stage, done := 0, 0; stage < soakStages && err == nil; stage++ {
				var times []float64
				began := time.Now()
				times, err = s.converse(ctx, all, max(1, *soakTurns/soakStages/conversations))
				if err != nil {
					break
				}
				took := time.Since(began)
				_, resident := s.usage()
				s.model.settle()
				var metrics []byte
				metrics, err = s.send(ctx, http.MethodGet, "/metrics", nil)
				done += len(times)
				rows.add(strconv.Itoa(done), float64(len(times))/took.Seconds(), percentile(times, 50), percentile(times, 99), resident, gauge(metrics, "go_goroutines"))
			}
			return err
		})
	})
	return rows, err
}

func gauge(metrics []byte, name string) (value float64) {
	if match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(metrics); match != nil {
		value, _ = strconv.ParseFloat(string(match[1]), 64)
	}
	return value
}
