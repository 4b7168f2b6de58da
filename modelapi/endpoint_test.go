package modelapi_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/modelapi"
)

func endpointAt(t *testing.T, address string) *modelapi.Endpoint {
	t.Helper()
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return modelapi.Server{URL: base, URLSetting: "THE_URL", KeySetting: "THE_KEY"}.Endpoint("chat", "THE_MODEL")
}

func untilDone(data []byte) (bool, error) { return string(data) == "done", nil }

func TestCallKeepsTheQueryAndDoesNotEscapeHTML(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Vendor{}, vendortest.JSON(`{"error":null}`))
	if err := endpointAt(t, server.URL+"/v1?version=2").Call(t.Context(), "<b>&", &struct{}{}); err != nil {
		t.Fatal(err)
	}
	vendortest.Equal(t, server.Last().URI, "/v1/chat?version=2")
	vendortest.Equal(t, string(server.Last().Body), "\"<b>&\"\n")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := vendortest.NewCanned(t, vendortest.Vendor{}, vendortest.JSON(`{}`))
	server := vendortest.NewCanned(t, vendortest.Vendor{}, vendortest.Reply(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL))
	err := endpointAt(t, server.URL).Call(t.Context(), "hi", &struct{}{})
	vendortest.WantFault(t, err, elizago.FaultRefused, "set THE_URL")
	vendortest.Equal(t, len(elsewhere.Requests()), 0)
}

func TestLostConnectionIsTemporaryAndHidesTheQuery(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Vendor{}, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	err := endpointAt(t, server.URL+"?token=hunter2").Call(t.Context(), "hi", &struct{}{})
	vendortest.WantFault(t, err, elizago.FaultTemporary, "THE_URL")
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error shows the query: %v", err)
	}
}

func TestCancellationIsNoFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := vendortest.NewCanned(t, vendortest.Vendor{}, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	err := endpointAt(t, server.URL).Call(ctx, "hi", &struct{}{})
	if _, isFault := errors.AsType[*elizago.ModelError](err); isFault || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a plain cancellation", err)
	}
}

func TestAnswersHaveASizeLimit(t *testing.T) {
	announced := vendortest.Reply(http.StatusOK, "", "Content-Length", strconv.Itoa(64<<20+1))
	err := endpointAt(t, vendortest.NewCanned(t, vendortest.Vendor{}, announced).URL).Call(t.Context(), "hi", &struct{}{})
	vendortest.WantFault(t, err, elizago.FaultRefused, "64 MiB")

	endless := func(w http.ResponseWriter, _ *http.Request) {
		for comment := ":" + strings.Repeat("x", 32<<10) + "\n"; ; {
			if _, err := io.WriteString(w, comment); err != nil {
				return
			}
		}
	}
	err = endpointAt(t, vendortest.NewCanned(t, vendortest.Vendor{}, endless).URL).Stream(t.Context(), "hi", untilDone)
	vendortest.WantFault(t, err, elizago.FaultRefused, "64 MiB")
}

func TestConnectionIsUsedAgain(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Vendor{},
		vendortest.JSON(`{}`),
		vendortest.Reply(http.StatusServiceUnavailable, "busy"),
		vendortest.Reply(http.StatusOK, "data: done\n\n", "Content-Type", "text/event-stream"),
	)
	endpoint := endpointAt(t, server.URL)
	vendortest.Equal(t, endpoint.Call(t.Context(), "hi", &struct{}{}), nil)
	vendortest.WantFault(t, endpoint.Call(t.Context(), "hi", &struct{}{}), elizago.FaultTemporary, "busy")
	vendortest.Equal(t, endpoint.Stream(t.Context(), "hi", untilDone), nil)
	vendortest.Equal(t, endpoint.Stream(t.Context(), "hi", untilDone), nil)
	for _, request := range server.Requests() {
		vendortest.Equal(t, request.Client, server.Last().Client)
	}
}

func TestStreamEndsThoughTheServerStaysOn(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Vendor{}, func(w http.ResponseWriter, r *http.Request) {
		vendortest.Events("done")(w, r)
		<-r.Context().Done()
	})
	vendortest.Equal(t, endpointAt(t, server.URL).Stream(t.Context(), "hi", untilDone), nil)
}

func TestBrokenStreamIsTemporary(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Vendor{}, func(w http.ResponseWriter, r *http.Request) {
		vendortest.Events("some")(w, r)
		panic(http.ErrAbortHandler)
	})
	err := endpointAt(t, server.URL).Stream(t.Context(), "hi", untilDone)
	vendortest.WantFault(t, err, elizago.FaultTemporary, "unexpected EOF")
}
