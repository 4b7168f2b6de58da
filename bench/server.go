package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed character.json
var character []byte

const (
	agentName    = "Maren"
	startTimeout = 2 * time.Minute
)

// subject is a program that serves ElizaOS's API.
type subject struct {
	program string
	// database is a Postgres URL, or empty for the program's own.
	database string
	// dir is its working folder, which is new if this is empty.
	dir string
}

// server is a subject that runs.
type server struct {
	client
	model    *model
	process  *exec.Cmd
	log      bytes.Buffer
	ended    chan struct{}
	launched time.Time
	// ready is the time from its launch until it listed an agent as active.
	ready time.Duration
}

// with runs use against a new server, and adds the server's log to a failure.
func (s subject) with(ctx context.Context, use func(*server) error) error {
	// It lies in the working folder, where ElizaOS finds node_modules above it.
	work, err := os.MkdirTemp(".", "bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if s.dir == "" {
		s.dir = work
	}
	running := &server{model: newModel(), ended: make(chan struct{})}
	defer running.model.Close()
	if err := running.launch(s); err != nil {
		return err
	}
	err = running.awaitReady(ctx)
	if err == nil {
		err = use(running)
	}
	for _, pid := range family(running.process.Process.Pid) {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill() // It may have ended.
		}
	}
	<-running.ended
	if log := running.log.Bytes(); err != nil {
		return fmt.Errorf("%s: %w\n%s", s.program, err, log[max(0, len(log)-2000):])
	}
	return nil
}

func (s *server) launch(of subject) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := listener.Addr().(*net.TCPAddr)
	if err := errors.Join(listener.Close(), os.WriteFile(filepath.Join(of.dir, "maren.json"), character, 0o600)); err != nil {
		return err
	}
	s.url, s.http = "http://"+address.String(), &http.Client{Timeout: startTimeout, Transport: &http.Transport{MaxIdleConnsPerHost: conversations}}
	s.process = exec.Command(of.program, "start", "--character", "maren.json", "--port", strconv.Itoa(address.Port)) //nolint:gosec // The user names it.
	s.process.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "POSTGRES_URL=") })
	s.process.Env = append(s.process.Env, "OPENAI_API_KEY=scripted", "OPENAI_BASE_URL="+s.model.URL, "OPENAI_EMBEDDING_MODEL=text-embedding-3-small")
	if of.database != "" {
		s.process.Env = append(s.process.Env, "POSTGRES_URL="+of.database, "SECRET_SALT=the-salt-of-the-benchmark")
	}
	s.process.Dir, s.process.Stdout, s.process.Stderr = of.dir, &s.log, &s.log
	s.launched = time.Now()
	if err := s.process.Start(); err != nil {
		return err
	}
	go func() {
		_ = s.process.Wait() // It is killed.
		close(s.ended)
	}()
	return nil
}

func (s *server) awaitReady(ctx context.Context) error {
	for !s.findAgent(ctx) {
		select {
		case <-s.ended:
			return errors.New("it ended before it was ready")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond + time.Since(s.launched)/50):
		}
		if time.Since(s.launched) > startTimeout {
			return errors.New("no agent became active")
		}
	}
	s.ready = time.Since(s.launched)
	return nil
}

// family lists a process and its descendants.
func family(pid int) []int {
	pids := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			pids = append(pids, family(id)...)
		}
	}
	return pids
}

// usage sums the CPU time and the resident memory of the server and its descendants.
func (s *server) usage() (cpuMillis, residentMB float64) {
	const userTicks, systemTicks, residentPages, millisPerTick = 11, 12, 21, 10 // As proc(5) has them, after the name.
	for _, pid := range family(s.process.Process.Pid) {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > residentPages {
			number := func(i int) float64 { n, _ := strconv.ParseFloat(fields[i], 64); return n }
			cpuMillis += (number(userTicks) + number(systemTicks)) * millisPerTick
			residentMB += megabytes(number(residentPages))
		}
	}
	return cpuMillis, residentMB
}

// idleMB returns the resident memory, and the part of it that is not a copy of a file, such as the program's.
func (s *server) idleMB() (resident, private float64) {
	time.Sleep(time.Second)
	for _, pid := range family(s.process.Process.Pid) {
		var size, pages, shared float64
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		_, _ = fmt.Sscan(string(statm), &size, &pages, &shared) // A process that has ended counts as none.
		resident, private = resident+megabytes(pages), private+megabytes(pages-shared)
	}
	return resident, private
}

func megabytes(pages float64) float64 { return pages * float64(os.Getpagesize()) / (1 << 20) }
