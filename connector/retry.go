package connector

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"
)

const (
	firstPause   = 200 * time.Millisecond
	longestPause = 2 * time.Minute

	// attemptTimeout is longer than a long poll. An upload gets more, at slowestUpload bytes a second.
	attemptTimeout = 75 * time.Second
	slowestUpload  = 100 << 10
	maxAnswerBytes = 32 << 20
)

// Backoff pauses for twice as long each time, from 200 ms to two minutes. The zero value starts over.
type Backoff struct{ last time.Duration }

// Wait returns early, with its error, if ctx ends.
func (b *Backoff) Wait(ctx context.Context) error {
	b.last = min(max(2*b.last, firstPause), longestPause)
	return Sleep(ctx, b.last)
}

// Sleep returns early, with its error, if ctx ends.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}

// Retrier repeats a request through rate limits, server faults and broken
// connections, for as long as its context lasts.
type Retrier struct {
	// Client defaults to [http.DefaultClient], and Logger to [slog.Default].
	Client *http.Client
	Logger *slog.Logger
	// RetryAfter, if set, reads the seconds that a refusal's body asks to wait. With 0, the header counts.
	RetryAfter func(body []byte) (seconds float64)
}

// Do returns the first response that is neither a 429 nor a 5xx, with its body, of at most
// 32 MiB, read into memory. An attempt has 75 seconds, and more for an upload.
// A request's body that cannot be read again is first read into memory too.
func (r Retrier) Do(request *http.Request) (*http.Response, error) {
	ctx, logger := request.Context(), cmp.Or(r.Logger, slog.Default())
	request, err := repeatable(request)
	if err != nil {
		return nil, err
	}
	var backoff Backoff
	for {
		response, body, err := r.attempt(request)
		var asked time.Duration
		switch _, tooLong := errors.AsType[*http.MaxBytesError](err); {
		case tooLong:
			return nil, fmt.Errorf("the answer has more than %d bytes", maxAnswerBytes)
		case err != nil && ctx.Err() != nil:
			return nil, err
		case err != nil:
		case response.StatusCode == http.StatusTooManyRequests, response.StatusCode >= http.StatusInternalServerError:
			asked, err = r.retryAfter(response.Header, body), errors.New(response.Status)
		default:
			return response, nil
		}

		if asked > 0 {
			logger.Info("waiting out a rate limit", "host", request.URL.Host, "wait", asked)
			_ = Sleep(ctx, asked)
		} else {
			logger.Warn("a request failed, and will be repeated", "host", request.URL.Host, "error", err)
			_ = backoff.Wait(ctx)
		}
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%w, after %w", ctx.Err(), err)
		}
	}
}

// repeatable returns a request whose body, if it has one, comes from GetBody.
func repeatable(request *http.Request) (*http.Request, error) {
	if request.Body == nil || request.Body == http.NoBody || request.GetBody != nil {
		return request, nil
	}
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	request = request.Clone(request.Context())
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.ContentLength = int64(len(body))
	return request, err
}

func (r Retrier) attempt(request *http.Request) (response *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeout(request.Context(), attemptTimeout+time.Duration(request.ContentLength/slowestUpload)*time.Second)
	defer cancel()
	request = request.Clone(ctx)
	if request.GetBody != nil {
		request.Body, err = request.GetBody()
		if err != nil {
			return nil, nil, err
		}
	}
	response, err = cmp.Or(r.Client, http.DefaultClient).Do(request) //nolint:gosec // The operator chose the address.
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, err
}

func (r Retrier) retryAfter(header http.Header, body []byte) time.Duration {
	seconds, _ := strconv.ParseFloat(header.Get("Retry-After"), 64) // What is no number asks for nothing.
	if r.RetryAfter != nil {
		seconds = cmp.Or(r.RetryAfter(body), seconds)
	}
	return time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
}
