package elizago

import (
	"net/http"

	"github.com/elizago/elizago/internal/platform/fetch"
)

// DownloadClient returns a client for URLs that a stranger may have chosen, under the rule of the
// agent's own downloads. It connects through [Runtime.DialPublic] and no proxy, and fails
// after five redirects, 30 seconds or 25 MiB.
func DownloadClient(rt Runtime) *http.Client { return fetch.Client(rt.DialPublic) }
