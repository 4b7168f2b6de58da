package web

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func get(path string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	Serve(recorder, httptest.NewRequest(http.MethodGet, path, nil))
	return recorder
}

func TestTheWholeBuildIsSmall(t *testing.T) {
	const limit = 150_000
	names, err := fs.Glob(built, "dist/*")
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	var packed bytes.Buffer
	for _, name := range names {
		content, err := built.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		// Each file travels on its own. A buffer takes every write.
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(content)
		_ = packer.Close()
	}
	if t.Logf("%d bytes gzipped", packed.Len()); packed.Len() >= limit {
		t.Errorf("the limit is %d", limit)
	}
}

func TestThePageIsFreshAndItsFilesLast(t *testing.T) {
	page := get("/")
	if page.Code != http.StatusOK || page.Header().Get("Cache-Control") != "no-cache" {
		t.Fatalf("the page came with %d and %v", page.Code, page.Header())
	}
	// Plugins' panels have hosts of their own.
	policy := strings.Replace(page.Header().Get("Content-Security-Policy"), "frame-src 'self' http://*.localhost:*;", "", 1)
	if !strings.HasPrefix(policy, "default-src 'none';") || regexp.MustCompile(`unsafe|http|\*`).MatchString(policy) {
		t.Errorf("the policy is not strict: %q", policy)
	}
	files := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(files) == 0 {
		t.Fatalf("the page loads nothing:\n%s", page.Body)
	}
	for _, file := range files {
		if got := get(file[1]); got.Code != http.StatusOK || !strings.Contains(got.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s came with %d and %v", file[1], got.Code, got.Header())
		}
	}
	if got := get(Files + "index-of-another-release.js"); got.Code != http.StatusNotFound || got.Header().Get("Cache-Control") != "" {
		t.Errorf("a missing file came with %d and %v", got.Code, got.Header())
	}
}
