package telemetry

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/elizago/elizago/internal/platform/settings"
)

const maxQueueSize = 1 << 20

// config is what OpenTelemetry's standard variables say.
type config struct {
	collector            *collector
	resource             []attribute
	ratio                float64 // the share of traces that is kept
	queueSize, batchSize int
	delay                time.Duration
}

// variables gathers the faults of all that it reads, which never quote a value.
type variables struct {
	env settings.Environment
	settings.Reader
}

// readConfig returns nil if tracing is off.
func readConfig(env settings.Environment, version string, logger *slog.Logger) (*config, error) {
	v := &variables{env, settings.Reader{Get: env.Get}}
	if env[v.exporter("ENDPOINT")] == "" || env.Get("OTEL_SDK_DISABLED").Bool() || env["OTEL_TRACES_EXPORTER"] == "none" {
		return nil, nil
	}
	c := &config{
		collector: v.collector(version, logger), resource: v.resource(version), ratio: v.ratio(logger),
		queueSize: min(v.Count("OTEL_BSP_MAX_QUEUE_SIZE", 8192), maxQueueSize),
		batchSize: v.Count("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 512),
		delay:     v.Millis("OTEL_BSP_SCHEDULE_DELAY", 5*time.Second),
	}
	if err := v.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

func (v *variables) refuse(name, wanted string) {
	v.Problems = append(v.Problems, fmt.Errorf("%s must be %s", name, wanted))
}

// exporter names the variable for traces if that is set, and the general one otherwise.
func (v *variables) exporter(suffix string) string {
	if name := "OTEL_EXPORTER_OTLP_TRACES_" + suffix; v.env[name] != "" {
		return name
	}
	return "OTEL_EXPORTER_OTLP_" + suffix
}

func (v *variables) pairs(name string) map[string]string {
	pairs := map[string]string{}
	for _, pair := range strings.FieldsFunc(v.env[name], func(r rune) bool { return r == ',' }) {
		key, value, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(value))
		key = strings.TrimSpace(key)
		if !found || key == "" || err != nil {
			v.refuse(name, "a list such as a=1,b=2, with percent-encoded values")
			return nil
		}
		pairs[key] = value
	}
	return pairs
}

func (v *variables) resource(version string) (attributes []attribute) {
	all := map[string]string{"service.name": "elizago", "service.version": version, "telemetry.sdk.language": "go", "telemetry.sdk.name": "elizago"}
	maps.Copy(all, v.pairs("OTEL_RESOURCE_ATTRIBUTES"))
	all["service.name"] = cmp.Or(v.env["OTEL_SERVICE_NAME"], all["service.name"])
	for _, key := range slices.Sorted(maps.Keys(all)) {
		attributes = append(attributes, attribute{key: clip(key), text: strings.ToValidUTF8(all[key], "?")})
	}
	return attributes
}

func (v *variables) ratio(logger *slog.Logger) float64 {
	// A turn has no parent, so a sampler that follows the parent is the plain one.
	switch sampler := strings.TrimPrefix(strings.ToLower(v.env["OTEL_TRACES_SAMPLER"]), "parentbased_"); sampler {
	case "", "always_on":
	case "always_off":
		return 0
	case "traceidratio":
		ratio, err := strconv.ParseFloat(cmp.Or(v.env["OTEL_TRACES_SAMPLER_ARG"], "1"), 64)
		if inRange := ratio >= 0 && ratio <= 1; err != nil || !inRange {
			v.refuse("OTEL_TRACES_SAMPLER_ARG", "a number from 0 to 1")
		}
		return ratio
	default:
		logger.Warn("OTEL_TRACES_SAMPLER is not always_on, always_off or traceidratio, so all traces are kept")
	}
	return 1
}

func (v *variables) collector(version string, logger *slog.Logger) *collector {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSClientConfig: v.tls()}
	c := &collector{
		header:  http.Header{"User-Agent": {"elizago/" + version}},
		gzip:    v.env[v.exporter("COMPRESSION")] == "gzip",
		timeout: v.Millis(v.exporter("TIMEOUT"), 10*time.Second),
		// Following a redirect could hand the headers to another host.
		client: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	switch name := v.exporter("PROTOCOL"); v.env[name] {
	case "", "http/protobuf":
	case "http/json":
		logger.Warn(name + " is http/json, but spans are sent as http/protobuf, which collectors take at the same address")
	case "grpc":
		c.grpc, transport.Protocols = true, new(http.Protocols)
		transport.Protocols.SetHTTP2(true)
		transport.Protocols.SetUnencryptedHTTP2(true)
	default:
		v.refuse(name, "http/protobuf or grpc")
	}
	for key, value := range v.pairs(v.exporter("HEADERS")) {
		c.header.Set(key, value)
		if !httpguts.ValidHeaderFieldName(key) || !httpguts.ValidHeaderFieldValue(value) {
			v.refuse(v.exporter("HEADERS"), "a list of valid HTTP headers")
		}
	}
	c.url = v.endpoint(c.grpc)
	return c
}

func (v *variables) endpoint(grpc bool) *url.URL {
	name := v.exporter("ENDPOINT")
	address := v.env[name]
	if grpc && !strings.Contains(address, "://") {
		address = "https://" + address
		if v.env.Get(v.exporter("INSECURE")).Bool() {
			address = "http://" + v.env[name]
		}
	}
	endpoint, err := url.Parse(address)
	switch {
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https":
		v.refuse(name, "a URL such as http://localhost:4318")
	case grpc:
		endpoint.Path = grpcMethod
	case name == "OTEL_EXPORTER_OTLP_ENDPOINT":
		endpoint = endpoint.JoinPath("v1", "traces")
	}
	return endpoint
}

func (v *variables) tls() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if name := v.exporter("CERTIFICATE"); v.env[name] != "" {
		config.RootCAs = x509.NewCertPool()
		if pem, err := os.ReadFile(v.env[name]); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			v.refuse(name, "a readable PEM file")
		}
	}
	if name, key := v.exporter("CLIENT_CERTIFICATE"), v.exporter("CLIENT_KEY"); v.env[name] != "" {
		certificate, err := tls.LoadX509KeyPair(v.env[name], v.env[key])
		config.Certificates = []tls.Certificate{certificate}
		if err != nil {
			v.refuse(name, "a readable PEM file, whose key is in the file "+key)
		}
	}
	return config
}
