package knowledge

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

// site serves pages. A page that is a number is answered with that status, one that is a path redirects, and SITE in one stands for the address.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	pages    map[string]string
	requests []string
	// held, if set, keeps every answer back until it is closed.
	held chan struct{}
}

func (p *project) newSite(pages map[string]string) *site {
	s := &site{pages: pages}
	s.Server = httptest.NewServer(s)
	p.t.Cleanup(s.Close)
	p.settings["FETCH_ALLOWED_NETWORKS"] = "127.0.0.1"
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.held != nil {
		<-s.held
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	text, found := s.pages[r.URL.Path]
	status, err := strconv.Atoi(text)
	etag := fmt.Sprintf(`"%d"`, crc32.ChecksumIEEE([]byte(text)))
	switch {
	case strings.HasPrefix(text, "/"):
		w.Header().Set("Location", text)
		status = http.StatusFound
	case !found:
		status = http.StatusNotFound
	case r.Header.Get("If-None-Match") == etag:
		status = http.StatusNotModified
	case err != nil:
		status = http.StatusOK
	}
	s.requests = append(s.requests, fmt.Sprint(r.URL.Path, " ", status))
	w.Header().Set("ETag", etag)
	w.WriteHeader(status)
	fmt.Fprint(w, strings.ReplaceAll(text, "SITE", s.URL))
}

func (s *site) set(path, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = text
}

// wantRequests checks those since it was last called, each as "path status".
func (s *site) wantRequests(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Sort(s.requests); !slices.Equal(s.requests, want) {
		t.Errorf("got the requests %q, want %q", s.requests, want)
	}
	s.requests = nil
}

// refresh looks at the URLs as if they had all gone stale.
func (p *project) refresh() status {
	p.t.Helper()
	stale := *p.loader.web
	stale.refresh = 0
	_, err := stale.load(p.t.Context())
	must(p.t, err)
	return p.status()
}

func TestURLs(t *testing.T) {
	p := newProject(t)
	s := p.newSite(map[string]string{"/a.php": "<html><h1>Tides</h1>Low at noon.", "/b.md": "# Lamp\nIt turns.", "/c": "Gulls."})
	p.knowledge = []elizago.Knowledge{
		{Text: strings.Replace(s.URL, "//", "//ann:hunter2@", 1) + "/a.php?token=sesame\n"}, {Path: s.URL + "/b.md"}, {URL: s.URL + "/c?page=2"}, {URL: s.URL + "/c?page=2"},
	}
	p.load()
	s.wantRequests(t, "/a.php 200", "/b.md 200", "/c 200")
	p.wantStored(s.URL+"/a.php=Low at noon.", s.URL+"/b.md=It turns.", s.URL+"/c?page=2=Gulls.")
	if source := p.provided("tides").Quotes[0].Source; source.URL != s.URL+"/a.php" || source.Heading != "Tides" {
		t.Errorf("the source is %+v", source)
	}
	wantNoText(t, p.call(http.StatusOK, "GET /documents", "", ""), "hunter2", "sesame")

	p.load()
	s.wantRequests(t)
	s.set("/b.md", "500")
	s.set("/c", "410")
	wantText(t, fmt.Sprint(p.refresh().Failures), "/b.md its server answered 500", "/c?page=2 its server answered 410")
	s.wantRequests(t, "/a.php 304", "/b.md 500", "/c 410")
	p.wantStored(s.URL+"/a.php=Low at noon.", s.URL+"/b.md=It turns.")

	s.set("/b.md", "It stands.")
	p.knowledge = p.knowledge[1:2]
	if got := p.load(); got.Failed != 0 {
		t.Errorf("status %+v", got)
	}
	p.wantStored(s.URL + "/b.md=It stands.")
}

func TestAURLIsRefreshedWhileTheAgentRuns(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSite(map[string]string{"/a": "old"})
	p.knowledge, p.settings[settingRefresh] = []elizago.Knowledge{{URL: s.URL + "/a"}}, "1000"
	p.load()
	s.set("/a", "new")
	awaitLook(p.loader.web.progress, func() bool { return slices.Equal(p.stored(), []string{s.URL + "/a=new"}) })
}

func TestOnlyAllowedAddressesAreFetched(t *testing.T) {
	p := newProject(t)
	s := p.newSite(map[string]string{"/a": "a"})
	p.knowledge, p.settings["FETCH_ALLOWED_NETWORKS"] = []elizago.Knowledge{{URL: s.URL + "/a"}}, ""
	wantText(t, fmt.Sprint(p.load().Failures), "FETCH_ALLOWED_NETWORKS")
	wantText(t, p.call(http.StatusUnprocessableEntity, "POST /documents", jsonType, `{"fileUrl": "`+s.URL+`/a"}`), "FETCH_ALLOWED_NETWORKS")
	s.wantRequests(t)
}

func urlset(entries ...string) string {
	return "<urlset><url>" + strings.Join(entries, "</url><url>") + "</url></urlset>"
}

func TestSitemaps(t *testing.T) {
	p := newProject(t)
	elsewhere := p.newSite(nil)
	dated := func(date string) string { return "<loc>SITE/dated</loc><lastmod>" + date + "</lastmod>" }
	s := p.newSite(map[string]string{
		"/index.xml":   "<sitemapindex><sitemap><loc>SITE/one.xml</loc></sitemap><sitemap><loc>SITE/sitemap.txt</loc></sitemap><sitemap><loc>SITE/index.xml</loc></sitemap></sitemapindex>",
		"/one.xml":     urlset(dated("2020-01-01"), "<loc>SITE/plain</loc>", "<loc>SITE/dead</loc>", "<loc>"+elsewhere.URL+"/x</loc>"),
		"/sitemap.txt": "SITE/listed\nSITE/plain\n", "/dated": "d", "/plain": "p", "/listed": "l",
	})
	p.knowledge = []elizago.Knowledge{{URL: s.URL + "/index.xml"}}
	p.load()
	s.wantRequests(t, "/dated 200", "/dead 404", "/index.xml 200", "/listed 200", "/one.xml 200", "/plain 200", "/sitemap.txt 200")
	wantText(t, fmt.Sprint(p.load().Failures), "/dead its server answered 404", "outside its own host is left out: 1 in all, such as "+elsewhere.URL)
	s.wantRequests(t)
	elsewhere.wantRequests(t)

	s.set("/sitemap.txt", "500")
	wantText(t, fmt.Sprint(p.refresh().Failures), "some of its pages may be missing")
	s.wantRequests(t, "/dead 404", "/index.xml 200", "/one.xml 200", "/plain 304", "/sitemap.txt 500")
	p.wantStored(s.URL+"/dated=d", s.URL+"/plain=p", s.URL+"/listed=l")

	s.set("/index.xml", urlset(dated("2020-01-02")))
	s.set("/dated", "e")
	p.load() // It is not fresh, as it failed in part.
	p.wantStored(s.URL + "/dated=e")

	s.set("/index.xml", "<urlset><url>")
	wantText(t, fmt.Sprint(p.refresh().Failures), "the sitemap cannot be read")
	p.wantStored(s.URL + "/dated=e")
	s.set("/index.xml", "404")
	p.refresh()
	p.wantStored()
}

func TestANoticeOrALoginPageReplacesNothing(t *testing.T) {
	p := newProject(t)
	s := p.newSite(map[string]string{
		"/sitemap.xml": "<urlset><url><loc>SITE/a</loc></url></urlset>", "/a": "Gulls.", "/b": "Terns.", "/c": "Auks.", "/users/sign_in": "Password:", "/blog/login-tips": "Tips.",
	})
	p.knowledge = []elizago.Knowledge{{URL: s.URL + "/sitemap.xml"}, {URL: s.URL + "/b"}, {URL: s.URL + "/c"}}
	p.load()
	s.set("/sitemap.xml", "<html>We will be back soon.")
	s.set("/b", "/users/sign_in?next=/b")
	s.set("/c", "/blog/login-tips")
	wantText(t, fmt.Sprint(p.refresh().Failures), "/sitemap.xml it is no longer a sitemap", "/b its server asked for a login")
	p.wantStored(s.URL+"/a=Gulls.", s.URL+"/b=Terns.", s.URL+"/c=Tips.")
}

func TestABusySiteIsLeftAlone(t *testing.T) {
	p := newProject(t)
	s := p.newSite(map[string]string{})
	var entries []string
	for i := range 10 {
		entries = append(entries, fmt.Sprintf("<loc>SITE/%d</loc>", i))
		s.set(fmt.Sprint("/", i), "429")
	}
	s.set("/map", urlset(entries...))
	p.knowledge = []elizago.Knowledge{{URL: s.URL + "/map"}}
	wantText(t, fmt.Sprint(p.load().Failures), "asked for a pause")
	if s.Close(); len(s.requests) > 1+pagesAtOnce {
		t.Errorf("got the requests %q", s.requests)
	}
}

func TestUploadsByURL(t *testing.T) {
	p := newProject(t)
	s := p.newSite(map[string]string{"/a.md": "old", "/map": urlset("<loc>SITE/a.md</loc>")})
	p.load()
	answer := p.call(http.StatusOK, "POST /documents", jsonType, strings.ReplaceAll(`{"fileUrls": ["SITE/a.md?X-Amz-Signature=1", "SITE/b.md", "SITE/map"]}`, "SITE", s.URL))
	wantText(t, answer, `"status":"success"`, "404 Not Found", "it is a sitemap")
	s.set("/a.md", "new")
	wantText(t, p.call(http.StatusOK, "POST /documents", jsonType, `{"fileUrl": "`+s.URL+`/a.md?X-Amz-Signature=2"}`), `"replaced":true`)
	p.load()
	p.wantStored(s.URL + "/a.md=new")
}

func TestUnfinishedLoadIsAdmitted(t *testing.T) {
	p := newProject(t)
	s := p.newSite(map[string]string{})
	s.held = make(chan struct{})
	defer close(s.held)
	p.knowledge = []elizago.Knowledge{{URL: s.URL}}
	p.start()
	awaitLook(p.loader.files.progress, func() bool { return true })
	if text := p.provided("Hello!").Text; text != "" {
		t.Errorf("small talk got:\n%s", text)
	}
	p.loader.startedAt = time.Now().Add(-maxWait)
	wantText(t, p.provided("When is low tide?").Text, loadingNote)
}
