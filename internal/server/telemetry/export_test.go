package telemetry

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	otlp "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var quiet = slog.New(slog.DiscardHandler)

// start gives the handler a loopback server, whose address replaces HOST in the variables.
func start(t *testing.T, variables string, handler http.HandlerFunc) *Telemetry {
	t.Parallel()
	server := httptest.NewUnstartedServer(handler)
	t.Cleanup(server.Close)
	env := settings.Environment{}
	if server.EnableHTTP2 = strings.Contains(variables, "https:"); server.EnableHTTP2 {
		server.StartTLS()
		env["OTEL_EXPORTER_OTLP_CERTIFICATE"] = filepath.Join(t.TempDir(), "root.pem")
		must(0, os.WriteFile(env["OTEL_EXPORTER_OTLP_CERTIFICATE"], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	} else {
		server.Config.Protocols = new(http.Protocols)
		server.Config.Protocols.SetHTTP1(true)
		server.Config.Protocols.SetUnencryptedHTTP2(true)
		server.Start()
	}
	maps.Copy(env, environment(strings.ReplaceAll(variables, "HOST", server.Listener.Addr().String())))
	return must(New(env, "v1", quiet))
}

// environment reads _ENDPOINT as OTEL_EXPORTER_OTLP_ENDPOINT.
func environment(variables string) settings.Environment {
	env := settings.Environment{}
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "_") {
			name = "OTEL_EXPORTER_OTLP" + name
		}
		env[name] = value
	}
	return env
}

// The ids are the bytes 1, 2 and 3, and then zeros.
const exported = `{"resourceSpans": [{
	"resource": {"attributes": [
		{"key": "service.name", "value": {"stringValue": "shop"}},
		{"key": "service.version", "value": {"stringValue": "v1"}},
		{"key": "team", "value": {"stringValue": "a,b+c"}},
		{"key": "telemetry.sdk.language", "value": {"stringValue": "go"}},
		{"key": "telemetry.sdk.name", "value": {"stringValue": "elizago"}}]},
	"scopeSpans": [{"scope": {"name": "github.com/elizago/elizago"}, "spans": [{
		"traceId": "AQAAAAAAAAAAAAAAAAAAAA==", "spanId": "AgAAAAAAAAA=", "parentSpanId": "AwAAAAAAAAA=",
		"name": "chat", "kind": "SPAN_KIND_CLIENT", "startTimeUnixNano": 1000000000, "endTimeUnixNano": 2000000000,
		"attributes": [
			{"key": "gen_ai.usage.input_tokens", "value": {"intValue": 7}},
			{"key": "error.type", "value": {"stringValue": "429"}}],
		"status": {"code": "STATUS_CODE_ERROR"}}]}]}]}`

func TestExportOverEachProtocol(t *testing.T) {
	const common = " OTEL_SERVICE_NAME=shop OTEL_RESOURCE_ATTRIBUTES=service.name=other,team=a%2Cb+c _HEADERS=authorization=Basic%20a2V5=="
	for variables, want := range map[string]string{
		"_ENDPOINT=http://HOST":                                          "HTTP/1.1 /v1/traces application/x-protobuf",
		"_ENDPOINT=https://HOST/base/ _COMPRESSION=gzip":                 "HTTP/2.0 /base/v1/traces application/x-protobuf gzip",
		"_ENDPOINT=http://HOST/other _TRACES_ENDPOINT=http://HOST/own":   "HTTP/1.1 /own application/x-protobuf",
		"_ENDPOINT=HOST _PROTOCOL=grpc _INSECURE=true":                   "HTTP/2.0 " + grpcMethod + " application/grpc",
		"_ENDPOINT=https://HOST _TRACES_PROTOCOL=grpc _COMPRESSION=gzip": "HTTP/2.0 " + grpcMethod + " application/grpc gzip",
	} {
		t.Run(variables, func(t *testing.T) {
			var tries atomic.Int32
			telemetry := start(t, variables+common, func(w http.ResponseWriter, r *http.Request) {
				body, encoding := must(io.ReadAll(r.Body)), r.Header.Get("Content-Encoding")+r.Header.Get("Grpc-Encoding")
				if got := strings.TrimSpace(fmt.Sprint(r.Proto, " ", r.URL, " ", r.Header.Get("Content-Type"), " ", encoding)); got != want || r.Header.Get("Authorization") != "Basic a2V5==" {
					t.Errorf("got %s with %v", got, r.Header)
				}
				busy := tries.Add(1) == 1
				if r.URL.Path == grpcMethod {
					if int(binary.BigEndian.Uint32(body[1:])) != len(body)-5 || (body[0] == 1) != (encoding != "") {
						t.Errorf("the frame starts with %v", body[:5])
					}
					body = body[5:]
					w.Header().Set(http.TrailerPrefix+"Grpc-Status", map[bool]string{true: "14", false: "0"}[busy])
				} else if busy {
					w.WriteHeader(http.StatusServiceUnavailable)
				}
				if encoding != "" {
					body = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(body)))))
				}
				var got, want otlp.ExportTraceServiceRequest
				must(0, proto.Unmarshal(body, &got))
				must(0, protojson.Unmarshal([]byte(exported), &want))
				if diff := cmp.Diff(&want, &got, protocmp.Transform()); diff != "" {
					t.Error(diff)
				}
			})
			telemetry.tracer.add(span{
				traceID: [16]byte{1}, id: [8]byte{2}, parent: [8]byte{3}, name: "chat", client: true,
				start: time.Unix(1, 0), end: time.Unix(2, 0), attributes: tokens(elizago.Usage{Input: 7}), errorType: "429",
			})
			if telemetry.Close(); tries.Load() != 2 || telemetry.tracer.dropped.Get() != 0 {
				t.Errorf("%d tries, and %d dropped", tries.Load(), telemetry.tracer.dropped.Get())
			}
		})
	}
}

func TestAHungCollectorCostsOnlySpans(t *testing.T) {
	telemetry := start(t, "_ENDPOINT=http://HOST _TIMEOUT=100 OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	for range 20_000 {
		telemetry.tracer.add(span{})
	}
	if telemetry.Close(); telemetry.tracer.dropped.Get() != 20_000 {
		t.Errorf("%d were counted as dropped", telemetry.tracer.dropped.Get())
	}
}

func TestSpansAreSentWhileRunning(t *testing.T) {
	sent := make(chan struct{}, 1)
	telemetry := start(t, "_ENDPOINT=http://HOST OTEL_BSP_SCHEDULE_DELAY=1", func(http.ResponseWriter, *http.Request) { sent <- struct{}{} })
	defer telemetry.Close()
	for range 2 {
		telemetry.tracer.add(span{})
		<-sent
	}
}

func TestVariables(t *testing.T) {
	const on = "_ENDPOINT=http://localhost:4318 "
	for _, variables := range []string{"OTEL_SERVICE_NAME=shop", on + "OTEL_SDK_DISABLED=true", on + "OTEL_TRACES_EXPORTER=none"} {
		if config := must(readConfig(environment(variables), "v1", quiet)); config != nil {
			t.Errorf("%s turns tracing on", variables)
		}
	}
	for _, variable := range []string{
		"_ENDPOINT=hidden:4318", "_TRACES_PROTOCOL=hidden", "_HEADERS=hidden", "_HEADERS=a=hidden%0A", "_TIMEOUT=hidden", "_CERTIFICATE=hidden",
		"_CLIENT_CERTIFICATE=hidden", "OTEL_RESOURCE_ATTRIBUTES=a=%hidden", "OTEL_TRACES_SAMPLER_ARG=2 OTEL_TRACES_SAMPLER=traceidratio",
	} {
		name, _, _ := strings.Cut(variable, "=")
		if _, err := readConfig(environment(on+variable), "v1", quiet); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s gave %v", variable, err)
		}
	}
	for sampler, want := range map[string]int{"always_on": 256, "always_off": 0, "parentbased_traceidratio": 64} {
		sampling, kept := tracer{config: must(readConfig(environment(on+"OTEL_TRACES_SAMPLER_ARG=0.25 OTEL_TRACES_SAMPLER="+sampler), "v1", quiet))}, 0
		for i := range 256 {
			if sampling.samples(span{traceID: [16]byte{8: byte(i)}}) {
				kept++
			}
		}
		if kept != want {
			t.Errorf("%s keeps %d of 256", sampler, kept)
		}
	}
}
