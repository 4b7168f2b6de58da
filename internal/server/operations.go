package server

import (
	"bytes"
	"net/http"
	"sync"

	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/openapi"
	"github.com/elizago/elizago/internal/server/telemetry"
)

const operationsGroup = "operations"

// operations are the routes that are about the server itself.
func (s *Server) operations() api.Group {
	document := sync.OnceValues(func() ([]byte, error) { return openapi.Generate(s.host.Version, s.routes) })
	return api.Group{Name: operationsGroup, Routes: []api.Route{
		api.Raw[api.Object]("GET /api/openapi.json", "Describe this API", func(w http.ResponseWriter, _ *http.Request, _ api.None) error {
			data, err := document()
			if err == nil {
				w.Header().Set("Content-Type", "application/json")
				api.Write(w, data)
			}
			return err
		}),
		api.Raw[api.None]("GET /metrics", "Report metrics to Prometheus", func(w http.ResponseWriter, _ *http.Request, _ api.None) error {
			var text bytes.Buffer
			s.telemetry.Write(&text, s.host.Fleet.Running())
			w.Header().Set("Content-Type", telemetry.MetricsType)
			api.Write(w, text.Bytes())
			return nil
		}).Sending("text/plain"),
	}}
}
