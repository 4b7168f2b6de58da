package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

const (
	// exitGrace is how long a program has to exit, after its input has closed.
	exitGrace      = time.Second
	lastWordsBytes = 1 << 10
)

// inherited names the variables that a program gets unasked. The agent's keys are not among them.
var inherited = strings.Fields(`PATH USER LOGNAME SHELL TERM LANG LC_ALL TZ
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	NODE_USE_ENV_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
	NPM_CONFIG_REGISTRY npm_config_registry UV_DEFAULT_INDEX PIP_INDEX_URL
	APPDATA LOCALAPPDATA USERNAME SYSTEMDRIVE SYSTEMROOT PROGRAMFILES COMSPEC PATHEXT`)

// startProgram runs the server's command. Release ends it, with all that it has
// started, and adds its exit status and last words to the cause.
func (s *server) startProgram() (_ sdk.Transport, release func(cause error) error, err error) {
	cmd := s.command()
	remarks := &remarks{server: s}
	output, outputEnd := io.Pipe()
	cmd.Stdout, cmd.Stderr = outputEnd, remarks
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	program := elizago.Program{Name: "mcp-" + s.name, Cmd: cmd}
	program.Code, program.Paths = s.paths()
	life, end := context.WithCancel(context.Background())
	var exit error
	exited := make(chan struct{})
	go func() {
		exit = s.rt.RunProgram(life, program)
		close(exited)
		_, _ = input.Close(), outputEnd.Close()
	}()
	messages, messagesEnd := io.Pipe()
	go func() {
		err := sift(output, messagesEnd, remarks)
		_, _ = output.CloseWithError(err), messagesEnd.CloseWithError(err)
	}()

	release = func(cause error) error {
		_, _ = input.Close(), messages.Close()
		within(exitGrace, exited)
		end()
		<-exited
		switch {
		case exit == nil || errors.Is(exit, context.Canceled):
		case cmd.ProcessState == nil || errors.Is(exit, fs.ErrNotExist):
			cause = fmt.Errorf("%w; check its command and cwd", exit)
		default:
			cause = fmt.Errorf("it ended: %w", exit)
		}
		return remarks.explain(cause)
	}
	return &sdk.IOTransport{Reader: messages, Writer: input, MaxLineLength: maxMessageBytes}, release, nil
}

func (s *server) command() *exec.Cmd {
	cmd := exec.Command(s.Command) //nolint:gosec // The operator named it.
	cmd.Dir = s.Cwd
	for _, arg := range s.Args {
		cmd.Args = append(cmd.Args, string(arg))
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+string(value))
	}
	return cmd
}

func within(limit time.Duration, done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}

// sift keeps the banners and logs that many servers print from breaking the connection.
func sift(output io.Reader, messages, others io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() {
		var message struct{ JSONRPC string }
		into := messages
		if json.Unmarshal(lines.Bytes(), &message) != nil || message.JSONRPC == "" {
			into = others
		}
		if _, err := fmt.Fprintf(into, "%s\n", bytes.TrimSpace(lines.Bytes())); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("it sent a message over the limit of %d bytes", maxMessageBytes)
	}
	return lines.Err()
}

// remarks logs what a program prints besides the protocol, and keeps the end of it.
type remarks struct {
	server *server
	mu     sync.Mutex
	last   []byte
}

func (r *remarks) Write(data []byte) (int, error) {
	r.server.log.Debug("an MCP server printed", "text", clip(string(bytes.TrimSpace(data)), maxDescriptionBytes))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last = append(r.last, data[max(len(data)-lastWordsBytes, 0):]...)
	r.last = r.last[max(len(r.last)-lastWordsBytes, 0):]
	return len(data), nil
}

func (r *remarks) explain(cause error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if words := strings.TrimSpace(strings.ToValidUTF8(string(r.last), "")); words != "" {
		return fmt.Errorf("%w; it last printed: %s", cause, words)
	}
	return cause
}
