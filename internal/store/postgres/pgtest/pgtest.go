// Package pgtest runs real Postgres servers for tests.
package pgtest

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Server is a Postgres server on loopback, with a folder of its own.
type Server struct {
	dir     string
	port    int
	options []string
	process *exec.Cmd
	ended   chan struct{}
}

var shared struct {
	sync.Once
	server *Server
	err    error
}

// Database returns the URL of a new database, on a server that a package's tests share. See [Suite].
func Database(t testing.TB) string {
	t.Helper()
	require(t)
	shared.Do(func() { shared.server, shared.err = create("-F") }) // Nothing crashes it, so it need not sync.
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.server.Database(t)
}

// Suite is a package's tests. It stops their shared server when they have run.
type Suite struct{ *testing.M }

// Run runs the tests.
func (s Suite) Run() int {
	defer func() {
		if shared.server != nil {
			shared.server.remove()
		}
	}()
	return s.M.Run()
}

// NewServer starts a server for one test to break.
func NewServer(t testing.TB) *Server {
	t.Helper()
	require(t)
	s, err := create()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.remove)
	return s
}

var hasPgvector = sync.OnceValue(func() bool {
	share, _ := exec.Command("pg_config", "--sharedir").Output() // Without it, the file is not found.
	_, err := os.Stat(filepath.Join(string(bytes.TrimSpace(share)), "extension", "vector.control"))
	return err == nil
})

func require(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests that need Postgres")
	}
	const remedy = "install Postgres with pgvector, and put its initdb and pg_config on the PATH, to run this test"
	if _, err := exec.LookPath("initdb"); err == nil && hasPgvector() {
		return
	} else if os.Getenv("CI") == "" {
		t.Skip(remedy)
	}
	t.Fatal(remedy)
}

func create(options ...string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, port: listener.Addr().(*net.TCPAddr).Port}
	s.dir, err = os.MkdirTemp("", "pgtest")
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	output, err := s.command("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err := errors.Join(err, listener.Close()); err != nil {
		return nil, errors.Join(fmt.Errorf("initdb: %w\n%s", err, output), os.RemoveAll(s.dir))
	}
	return s, s.Start()
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, append([]string{"-D", s.dir}, args...)...) //nolint:gosec // The names are ours.
	cmd.SysProcAttr = confined()
	return cmd
}

// Start returns once the server takes connections. It does nothing to one that runs.
func (s *Server) Start() error {
	var log bytes.Buffer
	if !s.running() {
		options := append([]string{"-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "", "-N", "500"}, s.options...)
		process := s.command("postgres", options...)
		process.Stderr = &log
		ended, err := launch(process)
		if err != nil {
			return err
		}
		s.process, s.ended = process, ended
	}
	for Exec(s.url("postgres"), "SELECT") != nil {
		select {
		case <-s.ended:
			return fmt.Errorf("postgres has ended:\n%s", &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// launch starts a program from a thread that is kept for it. Linux ends a confined
// program with the thread that started it, and another test may end a shared one.
func launch(process *exec.Cmd) (ended chan struct{}, err error) {
	ended, started := make(chan struct{}), make(chan error)
	go func() {
		defer close(ended)
		runtime.LockOSThread()
		err := process.Start()
		if started <- err; err == nil {
			_ = process.Wait() // The caller reports an early end.
		}
	}()
	return ended, <-started
}

func (s *Server) running() bool {
	select {
	case <-s.ended:
		return false
	default:
		return s.process != nil
	}
}

// Crash ends the server without a checkpoint, so that its next start has to recover.
func (s *Server) Crash() {
	if s.running() {
		_ = s.process.Process.Signal(syscall.SIGQUIT) // It may just have ended.
		<-s.ended
	}
}

// PID is that of the parent of the server's processes.
func (s *Server) PID() int { return s.process.Process.Pid }

func (s *Server) remove() {
	s.Crash()
	_ = os.RemoveAll(s.dir) // It is a temporary folder.
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

// Database returns the URL of a new database.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	if err := Exec(s.url("postgres"), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return s.url(name)
}

// Exec runs a script, on a connection of its own.
func Exec(url, script string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, script)
	return errors.Join(err, conn.Close(ctx))
}

// Value returns the one value that a query selects.
func Value[T any](t testing.TB, url, query string) (value T) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err == nil {
		err = errors.Join(conn.QueryRow(t.Context(), query).Scan(&value), conn.Close(t.Context()))
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// Pooler starts PgBouncer in front of a database of [Database], with lines for its configuration. It returns the URL that leads through it.
func Pooler(t testing.TB, database string, settings ...string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	const remedy = "install PgBouncer to run this test"
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(remedy)
	} else if err != nil {
		t.Fatal(remedy)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port, path := listener.Addr().(*net.TCPAddr).Port, filepath.Join(t.TempDir(), "pgbouncer.ini")
	config := fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%d user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\n%s\n",
		shared.server.port, port, strings.Join(settings, "\n"))
	process := exec.CommandContext(t.Context(), program, path) //nolint:gosec // The names are ours.
	process.SysProcAttr = confined()
	log, err := process.StderrPipe()
	if err := errors.Join(err, listener.Close(), os.WriteFile(path, []byte(config), 0o600)); err != nil {
		t.Fatal(err)
	}
	ended, err := launch(process)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { <-ended }) // The end of the test has killed it.
	var said strings.Builder
	for lines := bufio.NewScanner(log); !strings.Contains(said.String(), "process up"); said.WriteString(lines.Text() + "\n") {
		if !lines.Scan() {
			t.Fatalf("PgBouncer has ended:\n%s", &said)
		}
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // It ends with the process.
	return strings.Replace(database, fmt.Sprintf(":%d/", shared.server.port), fmt.Sprintf(":%d/", port), 1)
}
