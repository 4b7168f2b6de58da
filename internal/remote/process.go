package remote

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/rpc"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/wire"
)

const (
	// exitGrace is how long a child may take to exit once its connection has closed.
	exitGrace = time.Second
	maxHello  = 4 << 10
)

// process is one run of a child: the operating system's process, and the connection to it.
// When either ends so does the other, with all that the process has started.
type process struct {
	child   *Child
	token   string
	started time.Time
	output  *output
	peer    *rpc.Peer
	// confined is the process with all that it has started.
	confined *sandbox.Process

	// exited is closed when the process has exited with exit, and gone when its
	// connection and all that it had started have ended too.
	exited, gone chan struct{}
	exit         error

	// timedOut says that a call was given up. Unwatched is closed once the supervisor has stopped watching.
	timedOut   chan struct{}
	unwatched  chan struct{}
	supervised atomic.Bool

	lanes     lanes
	bases     bases
	mirroring sync.Mutex
	// outdated belongs to the last mirror that was sent, and is nil before the first.
	outdated <-chan struct{}
	// replayed stands in for the character while a restart repeats the steps.
	replayed *elizago.Character
	port     atomic.Int64 // of its HTTP listener
	runs     sync.Map     // elizago.ID → elizago.Run, while its submit is open
}

func (c *Child) spawn(ctx context.Context) (*process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	p := &process{
		child: c, token: rand.Text(), started: time.Now(), output: newOutput(c.logger), lanes: newLanes(), bases: bases{byRoom: map[elizago.ID]*base{}},
		exited: make(chan struct{}), gone: make(chan struct{}), unwatched: make(chan struct{}), timedOut: make(chan struct{}, 1),
	}
	cmd := exec.Command(c.config.Command[0], c.config.Command[1:]...) //nolint:gosec // The operator named this plugin.
	cmd.Env = slices.Concat(c.config.Env, []string{
		wire.PortVariable + "=" + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), wire.TokenVariable + "=" + p.token,
	})
	// What the child has started may keep its output open.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.output, p.output, exitGrace/10
	p.confined, err = c.config.Sandbox.Start(cmd, c.config.Program)
	if err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // The state says the same, and also of a clean exit.
		p.output.flush()
		p.exit = cmp.Or(p.confined.Exceeded(), fmt.Errorf("it ended with %s", cmd.ProcessState))
		close(p.exited)
	}()

	conn, err := p.accept(ctx, listener)
	if err != nil {
		p.confined.Kill()
		<-p.exited
		return nil, err
	}
	p.peer = rpc.New(conn, p)
	go func() {
		<-p.exited
		p.peer.Close(io.EOF)
	}()
	go func() {
		defer close(p.gone)
		if errors.Is(p.peer.Run(), io.EOF) {
			select {
			case <-p.exited:
			case <-time.After(exitGrace):
			}
		}
		p.confined.Kill()
		<-p.exited
	}()
	return p, nil
}

// handshake is a connection that has shown the token.
type handshake struct {
	conn  io.ReadWriteCloser
	hello wire.Hello
}

// accept waits for the connection that has the token. Anyone on the machine can
// reach the port, so each connection is read on its own goroutine.
func (p *process) accept(ctx context.Context, listener net.Listener) (io.ReadWriteCloser, error) {
	found := make(chan handshake, 1)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.readHello(conn, found)
		}
	}()
	select {
	case g := <-found:
		if g.hello.Protocol != wire.Version {
			return nil, errors.Join(fmt.Errorf("it speaks protocol %d, and this release %d; upgrade the older of the two", g.hello.Protocol, wire.Version), g.conn.Close())
		}
		return g.conn, nil
	case <-p.exited:
		return nil, fmt.Errorf("before it connected, %w (a Go plugin's main must call child.Serve)%s", p.exit, p.output.lastLines())
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *process) readHello(conn net.Conn, found chan<- handshake) {
	_ = conn.SetReadDeadline(time.Now().Add(p.child.config.StartTimeout)) // A TCP connection has deadlines.
	reader := bufio.NewReaderSize(conn, maxHello)
	var first struct{ Params wire.Hello }
	line, err := reader.ReadSlice('\n')
	if err == nil && json.Unmarshal(line, &first) == nil && subtle.ConstantTimeCompare([]byte(first.Params.Token), []byte(p.token)) == 1 {
		_ = conn.SetReadDeadline(time.Time{})
		select {
		case found <- handshake{buffered{reader, conn}, first.Params}:
			return
		default:
		}
	}
	_ = conn.Close()
}

// buffered keeps what was read beyond the hello.
type buffered struct {
	io.Reader
	io.WriteCloser
}

func (p *process) alive() bool { return p.peer.Err() == nil }

func (p *process) call(ctx context.Context, method string, params, result any, onStream func(json.RawMessage)) error {
	if method != "load" { // Until it has loaded, a child has nowhere to keep a mirror.
		p.mirror(ctx)
	}
	if in, ok := params.(wire.Invocation); ok && in.Turn != nil {
		var done func()
		in.Turn, done = p.trim(ctx, in.Turn)
		defer done()
		params = in
	}
	err := p.peer.Call(ctx, method, params, result, onStream)
	if errors.Is(err, rpc.ErrClosed) && method == "act" {
		return fmt.Errorf("plugin process %s: %w, so %w", p.child.config.Name, p.ending(), elizago.ErrUncertain)
	} else if errors.Is(err, rpc.ErrClosed) {
		return fmt.Errorf("plugin process %s: %w", p.child.config.Name, p.ending())
	}
	return wire.Received(err)
}

// ending waits for the end of a process whose connection has closed, and explains it.
func (p *process) ending() error {
	<-p.gone
	if cause := p.peer.Err(); !errors.Is(cause, io.EOF) {
		return cause
	}
	return p.exit
}

// whyEnded returns nil unless the process has ended. Its other connections may break before this one
// tells of that, and a caller that went on at once would find the same process again.
func (p *process) whyEnded(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, exitGrace)
	defer cancel()
	if errors.Is(p.peer.Call(ctx, "ping", nil, nil, nil), rpc.ErrClosed) {
		return p.ending()
	}
	return nil
}

func (p *process) kill(cause error) {
	p.peer.Close(cause)
	<-p.gone
}

// close asks by hanging up, and kills only what is still there after a while.
func (p *process) close() { p.kill(io.EOF) }
