package connector

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func postTo(t *testing.T, body io.Reader, serve http.HandlerFunc) (string, error) {
	t.Helper()
	server := httptest.NewServer(serve)
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, body)
	if err != nil {
		t.Fatal(err)
	}
	response, err := Retrier{Logger: slog.New(slog.DiscardHandler)}.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}

func TestRetrierRepeatsABodyThatIsAStream(t *testing.T) {
	var attempts atomic.Int32
	got, err := postTo(t, io.MultiReader(strings.NewReader("a file")), func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if attempts.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = w.Write(body)
	})
	if got != "a file" || err != nil {
		t.Errorf("the second attempt sent %q, with the error %v", got, err)
	}
}

func TestRetrierGivesUpOnALongAnswer(t *testing.T) {
	_, err := postTo(t, nil, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxAnswerBytes+1)) })
	if err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("the error is %v", err)
	}
}
