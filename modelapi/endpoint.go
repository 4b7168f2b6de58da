package modelapi

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/elizago/elizago"
)

// maxResponse is the size of the largest answer that is read, whole or streamed.
const maxResponse = 64 << 20

// lenient is how encoding/json reads, except that it does not scan the text
// twice. Embeddings are most of all the bytes that an agent reads.
var lenient = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

var errTooLarge = fmt.Errorf("the answer is over the limit of %d MiB: ask for less at a time", maxResponse>>20)

// client has no overall timeout, because each call's context carries one.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		// Without pings, one dead HTTP/2 connection would stall every call.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		// With the default of two, a busy agent would dial for most calls.
		MaxIdleConnsPerHost: 2048,
		IdleConnTimeout:     90 * time.Second,
	},
	// Following a redirect could hand the key to another host.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Server is a vendor's API, as [Settings.Server] finds it. Every request carries its Header.
type Server struct {
	URL    *url.URL
	Header http.Header
	// Official says that URL is the vendor's own, or a region of it, and not a gateway or another program.
	Official bool
	// URLSetting and KeySetting are named in errors, as the things to check.
	URLSetting, KeySetting string
}

// Endpoint returns the path below the server's URL that serves the model which
// modelSetting chooses.
func (s Server) Endpoint(path, modelSetting string) *Endpoint {
	return &Endpoint{server: s, url: s.URL.JoinPath(path).String(), modelSetting: modelSetting}
}

// Endpoint is one URL that takes POST requests. Its methods make one attempt, follow no
// redirect, read at most 64 MiB, and report the server's failures as [*elizago.ModelError].
type Endpoint struct {
	server       Server
	url          string
	modelSetting string
}

// Call sends a request as JSON and decodes the answer into reply.
func (e *Endpoint) Call(ctx context.Context, request, reply any) error {
	return e.sendJSON(ctx, request, func(response *http.Response) error { return e.receive(ctx, response, reply) })
}

// Get decodes the JSON at a path below the server's URL into reply.
func (s Server) Get(ctx context.Context, path string, query url.Values, reply any) error {
	address := s.URL.JoinPath(path)
	if len(query) > 0 {
		address.RawQuery = query.Encode()
	}
	e := &Endpoint{server: s, url: address.String()}
	return e.send(ctx, http.MethodGet, "", nil, func(response *http.Response) error { return e.receive(ctx, response, reply) })
}

// Post is for a request or an answer that is not JSON, such as a form or a sound.
func (e *Endpoint) Post(ctx context.Context, contentType string, body []byte) (answer elizago.Media, err error) {
	err = e.send(ctx, http.MethodPost, contentType, body, func(response *http.Response) error {
		answer.Type = response.Header.Get("Content-Type")
		answer.Data, err = e.read(ctx, response, new(bytes.Buffer))
		return err
	})
	return answer, err
}

// answerBuffers spares a batch of embeddings, of unknown length, from growing a buffer of its own.
var answerBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (e *Endpoint) receive(ctx context.Context, response *http.Response, reply any) error {
	// Taken only now, or each of many waiting calls would hold a large one.
	buffer := answerBuffers.Get().(*bytes.Buffer)
	defer answerBuffers.Put(buffer)
	buffer.Reset()
	data, err := e.read(ctx, response, buffer)
	if err != nil {
		return err
	}
	return e.Decode(data, reply)
}

func (e *Endpoint) read(ctx context.Context, response *http.Response, buffer *bytes.Buffer) ([]byte, error) {
	if response.ContentLength > maxResponse {
		return nil, Refused(errTooLarge)
	}
	buffer.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
	if _, err := buffer.ReadFrom(response.Body); err != nil {
		return nil, e.broken(ctx, err)
	}
	return buffer.Bytes(), nil
}

// Decode reads an answer or an event into reply. One with a field "error" is a failure, whatever its status was.
func (e *Endpoint) Decode(data []byte, reply any) error {
	if err := jsonv2.Unmarshal(data, reply, lenient); err != nil {
		return Temporary(fmt.Errorf("%s did not answer with the JSON of this API: %w (check %s)", e.server.URL.Host, err, e.server.URLSetting))
	}
	var found envelope // The search spares most answers a second decoding.
	if bytes.Contains(data, []byte(`"error"`)) && json.Unmarshal(data, &found) == nil && found.Failure != nil {
		return e.classify(found.Failure.impliedStatus(), found.Failure)
	}
	return nil
}

func (e *Endpoint) sendJSON(ctx context.Context, request any, receive func(*http.Response) error) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return Refused(fmt.Errorf("encode the request: %w", err))
	}
	return e.send(ctx, http.MethodPost, "application/json", body.Bytes(), receive)
}

// send passes a response whose status is a success to receive. Its body fails past maxResponse.
func (e *Endpoint) send(ctx context.Context, method, contentType string, body []byte, receive func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, method, e.url, bytes.NewReader(body))
	if err != nil {
		return Refused(err)
	}
	maps.Copy(request.Header, e.server.Header)
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	request.Header.Set("User-Agent", "elizago")

	response, err := client.Do(request)
	if err != nil {
		return e.broken(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return e.rejected(response)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
	return receive(response)
}

// broken explains an exchange that ended before the whole answer had arrived.
func (e *Endpoint) broken(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return Refused(errTooLarge)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // The URL's query may hold a token.
	}
	return Temporary(fmt.Errorf("call %s: %w (check that it is up, and %s)", e.server.URL.Host, err, e.server.URLSetting))
}

// drainTimeout is how long a finished stream may take to close before its
// connection is given up.
const drainTimeout = 100 * time.Millisecond

// Stream sends a request as JSON and passes the data of each server-sent event
// to handle, until handle is done or the stream ends. Only the caller can tell
// whether that end came too soon. The data is valid until handle returns.
//
// If the answer has the Content-Type application/json instead, its body is the one event.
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
