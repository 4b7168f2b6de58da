package settings

import (
	"maps"
	"slices"
	"strings"
)

// processWide names the variables that Go's libraries, or the tools that we run, read from
// the process. The rest of .env stays out of it, where every install script would see it.
var processWide = strings.Fields(`HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NODE_USE_ENV_PROXY
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO TZ NO_COLOR
	GOPROXY GOPRIVATE GONOPROXY GONOSUMDB NPM_CONFIG_REGISTRY
	PGHOST PGPORT PGDATABASE PGUSER PGPASSWORD PGPASSFILE PGSERVICE PGSERVICEFILE PGAPPNAME PGCONNECT_TIMEOUT
	PGSSLMODE PGSSLCERT PGSSLKEY PGSSLPASSWORD PGSSLROOTCERT`)

// Layer lays the variables of the process over those of a file. It also returns
// those of the file that take effect only once they are set in the process.
func Layer(process, file Environment) (all, forProcess Environment) {
	all, forProcess = Environment{}, Environment{}
	for name, value := range file {
		if upper := strings.ToUpper(name); slices.Contains(processWide, upper) {
			// A proxy has two spellings, and programs differ in which they prefer.
			_, hasUpper := process[upper]
			_, hasLower := process[strings.ToLower(name)]
			if hasUpper || hasLower || value == "" {
				continue
			}
			forProcess[name] = value
		}
		all[name] = value
	}
	maps.Copy(all, process)
	return all, forProcess
}
