// Package modelapi holds what the model plugins share: their settings, one
// attempt at an HTTP call, event streams, and the meaning of a vendor's failure.
package modelapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// MaxResponse is the size of the largest answer that is read, whole or streamed.
const MaxResponse = 64 << 20

// lenient is how encoding/json reads, except that it does not scan the text
// twice. Embeddings are most of all the bytes that an agent reads.
var lenient = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

var errTooLarge = fmt.Errorf("the answer is over the limit of %d MiB: ask for less at a time", MaxResponse>>20)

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

// Server is a vendor's API.
type Server struct {
	URL    *url.URL
	Header http.Header
	// URLSetting and KeySetting are named in errors, as the things to check.
	URLSetting, KeySetting string
}

// Endpoint returns the path below the server's URL that serves the model which
// modelSetting chooses.
func (s Server) Endpoint(path, modelSetting string) *Endpoint {
	return &Endpoint{server: s, url: s.URL.JoinPath(path).String(), modelSetting: modelSetting}
}

// Endpoint is one URL that takes POST requests. Its methods make one attempt,
// and report the server's failures as [*elizago.ModelError].
type Endpoint struct {
	server       Server
	url          string
	modelSetting string
}

// Body is the content of a request or a response.
type Body struct {
	Type string
	Data []byte
}

// JSON encodes the body of a request.
func JSON(request any) (Body, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return Body{}, Refused(fmt.Errorf("encode the request: %w", err))
	}
	return Body{Type: "application/json", Data: buffer.Bytes()}, nil
}

// Call sends a request as JSON and decodes the answer into reply.
func (e *Endpoint) Call(ctx context.Context, request any, reply Reply) error {
	body, err := JSON(request)
	if err != nil {
		return err
	}
	response, err := e.send(ctx, http.MethodPost, body)
	if err != nil {
		return err
	}
	// Taken only now, or each of many waiting calls would hold a large one.
	buffer := answerBuffers.Get().(*bytes.Buffer)
	defer answerBuffers.Put(buffer)
	buffer.Reset()
	answer, err := e.read(ctx, response, buffer)
	if err != nil {
		return err
	}
	return e.Decode(answer.Data, reply)
}

// answerBuffers spares a batch of embeddings, of unknown length, from growing a buffer of its own.
var answerBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Post sends a body and returns the whole answer.
func (e *Endpoint) Post(ctx context.Context, body Body) (Body, error) {
	response, err := e.send(ctx, http.MethodPost, body)
	if err != nil {
		return Body{}, err
	}
	return e.read(ctx, response, new(bytes.Buffer))
}

func (e *Endpoint) read(ctx context.Context, response *http.Response, buffer *bytes.Buffer) (Body, error) {
	defer response.Body.Close()
	data, err := readAll(response, buffer)
	if err != nil {
		return Body{}, e.broken(ctx, err)
	}
	return Body{Type: response.Header.Get("Content-Type"), Data: data}, nil
}

// Decode reads an answer or an event into reply, unless it holds a failure.
func (e *Endpoint) Decode(data []byte, reply Reply) error {
	if err := jsonv2.Unmarshal(data, reply, lenient); err != nil {
		return Temporary(fmt.Errorf("%s did not answer with the JSON of this API: %w (check %s)", e.server.URL.Host, err, e.server.URLSetting))
	}
	if failure := reply.failure(); failure != nil {
		return e.Fail(failure)
	}
	return nil
}

// send returns a response whose status is a success.
func (e *Endpoint) send(ctx context.Context, method string, body Body) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, e.url, bytes.NewReader(body.Data))
	if err != nil {
		return nil, Refused(err)
	}
	maps.Copy(request.Header, e.server.Header)
	if body.Type != "" {
		request.Header.Set("Content-Type", body.Type)
	}
	request.Header.Set("User-Agent", "elizago")

	response, err := client.Do(request)
	if err != nil {
		return nil, e.broken(ctx, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, e.rejected(response)
	}
	return response, nil
}

// broken explains an exchange that ended before the whole answer had arrived.
func (e *Endpoint) broken(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if errors.Is(err, errTooLarge) {
		return Refused(err)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // The URL's query may hold a token.
	}
	return Temporary(fmt.Errorf("call %s: %w (check that it is up, and %s)", e.server.URL.Host, err, e.server.URLSetting))
}

func readAll(response *http.Response, buffer *bytes.Buffer) ([]byte, error) {
	if response.ContentLength > MaxResponse {
		return nil, errTooLarge
	}
	buffer.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
	_, err := buffer.ReadFrom(&cappedReader{response.Body, MaxResponse})
	return buffer.Bytes(), err
}

// cappedReader fails past its limit, where an [io.LimitedReader] would seem to end.
type cappedReader struct {
	source io.Reader
	left   int
}

func (r *cappedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if r.left -= n; r.left < 0 {
		return 0, errTooLarge
	}
	return n, err
}
