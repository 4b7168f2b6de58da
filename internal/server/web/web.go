// Package web serves the console. Its source is in src, and its build is
// committed in dist so that go build needs no Node.
package web

import (
	"embed"
	"net/http"
	"strings"
)

// Files is the path of all but the page itself. No plugin's name starts so.
const Files = "/_console/"

//go:embed dist
var built embed.FS

// policy lets the page reach its own server and nothing else, and makes the browser
// refuse to turn any string into markup or code.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; " +
	"img-src 'self' blob: data:; media-src blob: data:; frame-src 'self' http://*.localhost:*; base-uri 'none'; form-action 'none'; " +
	"frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Serve answers for / and for one name under [Files]. They hold no data, and so need no token.
func Serve(w http.ResponseWriter, r *http.Request) {
	name, caching := strings.TrimPrefix(r.URL.Path, Files), "max-age=31536000, immutable" // A name has a hash of the content.
	switch name {
	case "/":
		name, caching = "index.html", "no-cache"
	case "licenses.txt":
		caching = "no-cache"
	}
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Cache-Control", caching)
	http.ServeFileFS(w, r, built, "dist/"+name)
}
