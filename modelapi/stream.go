package modelapi

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"
)

// drainTimeout is how long a finished stream may take to close before its
// connection is given up.
const drainTimeout = 100 * time.Millisecond

// Stream sends a request as JSON and passes the data of each server-sent event
// to handle, until handle is done or the stream ends. Only the caller can tell
// whether that end came too soon. The data is valid until handle returns.
//
// If the server answers with plain JSON instead, that is the one event.
func (e *Endpoint) Stream(ctx context.Context, request any, handle func(data []byte) (done bool, err error)) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	return e.sendJSON(ctx, request, func(response *http.Response) error {
		if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
			data, err := e.read(ctx, response, new(bytes.Buffer))
			if err == nil {
				_, err = handle(data)
			}
			return err
		}
		for data, err := range events(response.Body) {
			if err != nil {
				return e.broken(ctx, err)
			}
			done, err := handle(data)
			if err != nil {
				return err
			}
			if done {
				break
			}
		}
		// Only a connection that was read to its end is used again.
		defer time.AfterFunc(drainTimeout, hangUp).Stop()
		_, _ = io.Copy(io.Discard, response.Body)
		return nil
	})
}

// events yields the data of each event in a text/event-stream, in a buffer that
// it reuses. Unlike a browser, it accepts a last event with no blank line after it.
func events(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, 2*maxResponse) // The stream's own limit comes first.
		var data []byte
		for lines.Scan() {
			line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
			if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				if len(data) > 0 {
					data = append(data, '\n')
				}
				data = append(data, bytes.TrimSpace(value)...)
			} else if len(line) == 0 && len(data) > 0 {
				if !yield(data, nil) {
					return
				}
				data = data[:0]
			}
		}
		if err := lines.Err(); err != nil {
			yield(nil, err)
		} else if len(data) > 0 {
			yield(data, nil)
		}
	}
}
