package server

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/elizago/elizago/internal/platform/settings"
)

func TestTheDocumentIsValidAndHoldsToTheRoutes(t *testing.T) {
	f := start(t, settings.Environment{"ELIZA_SERVER_AUTH_TOKEN": token}, nil)
	document, err := openapi3.NewLoader().LoadFromData([]byte(f.call("GET /api/openapi.json", "X-API-KEY: "+token).body))
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}

	undocumented := map[string]bool{}
	routes, router := f.patterns(), f.newRouter(f.sockets)
	for pattern := range routes {
		undocumented[fill(pattern)] = true
	}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			line := fill(method + " " + path)
			delete(undocumented, line)

			// The router says which route it took, and without the token none of them runs.
			recorder := httptest.NewRecorder()
			served := &exchange{ResponseWriter: recorder, controller: http.NewResponseController(recorder)}
			router.ServeHTTP(served, httptest.NewRequest(method, strings.TrimPrefix(line, method+" "), nil))
			route, declared := routes[served.route]
			switch {
			case slices.Contains(operation.Tags, "plugins") && served.route == "plugin":
			case !declared || route.Summary != operation.Summary || route.Summary == "":
				t.Errorf("%s %s (%q) is served by %s", method, path, operation.Summary, served.route)
			case (operation.Security == nil || route.People) != (recorder.Code == http.StatusUnauthorized):
				t.Errorf("%s %s gives %d without the token, and its security is %v", method, path, recorder.Code, operation.Security)
			}
		}
	}
	for line := range undocumented {
		t.Errorf("the document lacks %s", line)
	}
}
