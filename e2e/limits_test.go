package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
)

func TestAPersonOverALimitGets429AndTheModelIsNotCalled(t *testing.T) {
	s := newServer(t, "PERSON_MESSAGE_BURST=2", "PERSON_MESSAGES_PER_MINUTE=1", "ADMINS=bo", "REFLECTION_INTERVAL=0").start()
	ann, bo := s.asPerson("ann"), s.asPerson("bo")
	session, _ := ann.ownSession()
	ann.want(ann.say(session, "http", "One"), 201)
	ann.want(ann.say(session, "http", "Two"), 201)
	calls := s.model.calls()
	ann.want(ann.say(session, "http", "Three"), 429, "RATE_LIMIT_EXCEEDED", "wait a minute")
	ann.want(ann.say(session, "sse", "Four"), 429)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/v1/chat/completions",
		strings.NewReader(`{"model": "Eliza", "messages": [{"role": "user", "content": "Five"}, {"role": "user", "content": "Six"}]}`))
	s.check(err)
	request.Header = ann.header
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	if wait, _ := strconv.Atoi(response.Header.Get("Retry-After")); response.StatusCode != http.StatusTooManyRequests || wait < 2 || wait > 60 {
		t.Errorf("/v1 gave %d, to retry after %d s", response.StatusCode, wait)
	}
	if more := s.model.calls() - calls; more > 0 {
		t.Errorf("the model was called %d times", more)
	}
	ann.wantHistory(session, "One", "No orders.", "Two", "No orders.")

	own, _ := bo.ownSession()
	for _, text := range []string{"One", "Two", "Three"} {
		bo.want(bo.say(own, "http", text), 201)
	}
	s.want(s.say(session, "http", "From the operator"), 201)
}
