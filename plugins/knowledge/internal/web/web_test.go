package web

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

func TestPublicAndIdentity(t *testing.T) {
	const page = "https://example.com/a"
	for link, want := range map[string][2]string{
		"https://ann:pw@example.com/a#top":        {page, page},
		page + "?id=7&lang=en":                    {page + "?id=7&lang=en", page + "?id=7&lang=en"},
		page + "?v=2&access_token=x":              {page, page + "?v=2&access_token=x"},
		page + "?id=1aB2cD3eF4gH5":                {page, page + "?id=1aB2cD3eF4gH5"},
		page + "?X-Amz-Date=1&X-Amz-Signature=ab": {page, page},
		page + "?sv=1&se=2&sig=ab&version=3":      {page, page + "?version=3"},
		"javascript:alert(1)":                     {"", "javascript:alert(1)"},
	} {
		if got := [2]string{Public(link), Identity(link)}; got != want {
			t.Errorf("%s gave %q, want %q", link, got, want)
		}
	}
}

func pageOf(name, text string) Page {
	return Page{File: elizago.File{Data: []byte(text)}, Address: &url.URL{Path: name}}
}

func packed(text string) string {
	var buffer bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return buffer.String()
}

const sitemap = "\ufeff" + `<?xml version="1.0" encoding="ISO-8859-1"?><!-- made by hand -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:images">
  <url><loc> http://a/?x=1&amp;y=2&z=3 </loc><lastmod>2024-05-06</lastmod><image:loc>http://a/1.png</image:loc></url>
  <url><image:image><image:loc>http://a/2.png</image:loc></image:image><loc><![CDATA[http://a/b]]></loc></url>
</urlset>`

func TestParseSitemap(t *testing.T) {
	const both = "{false [{http://a/?x=1&y=2&z=3 2024-05-06} {http://a/b }]}"
	for i, test := range []struct{ name, text, want string }{
		{"map", sitemap, both},
		{"map.gz", packed(sitemap), both},
		{"map", "<sitemapindex><sitemap><loc>http://a/1</loc></sitemap></sitemapindex>", "{true [{http://a/1 }]}"},
		{"Sitemap.txt", "\ufeffhttp://a/1\r\n\r\nhttp://a/2", "{false [{http://a/1 } {http://a/2 }]}"},
		{"links.txt", "http://a/1", "not a sitemap"},
		{"sitemap", "<html><urlset>", "not a sitemap"},
		{"map", sitemap[:len(sitemap)-20], "cannot be read"},
		{"map.gz", packed(sitemap)[:150], "sitemap"},
		{"map", "<urlset>" + strings.Repeat("<a>", 100), "too deeply"},
		{"map", "<urlset><url><loc>" + strings.Repeat("a", 3000) + "</loc></url></urlset>", "over 2048 bytes"},
		{"sitemap", strings.Repeat("http://a\n", MaxEntries+1), "over 50000 entries"},
	} {
		got, err := ParseSitemap(pageOf(test.name, test.text))
		if text := fmt.Sprint(got, err); !strings.Contains(text, test.want) {
			t.Errorf("case %d gave %.200s, want %s", i, text, test.want)
		}
	}
}

func TestASitemapIsNotInflatedWithoutEnd(t *testing.T) {
	// Members of a gzip file follow one another.
	lines := packed(strings.Repeat(strings.Repeat(" ", 1<<15-1)+"\n", 32))
	if _, err := ParseSitemap(pageOf("sitemap.gz", packed("http://a\n")+strings.Repeat(lines, 51))); !strings.Contains(fmt.Sprint(err), "over 50 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestCredentialsGoOnlyToTheirOwnServer(t *testing.T) {
	first := pageOf("sitemap", "https://a/1\nhttp://a/2\nhttps://www.a/3\nhttps://a:8/4")
	first.Address.Host = "www.a"
	site, err := Explore(t.Context(), nil, "https://ann:pw@a/sitemap", first)
	if got := fmt.Sprint(site.Pages); err != nil || got != "[{https://ann:pw@a/1 } {http://a/2 } {https://www.a/3 }]" || len(site.Gaps) != 1 {
		t.Errorf("got %+v, %v", site, err)
	}
}

func FuzzParseSitemap(f *testing.F) {
	for _, seed := range []string{sitemap, packed(sitemap), "http://a/1\nhttp://a/2", "<sitemapindex></a></sitemapindex>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseSitemap(pageOf("sitemap", text))
		if err != nil && (len(got.Entries) > 0 || errors.Is(err, ErrNoSitemap) && strings.HasPrefix(text, "<urlset>")) {
			t.Errorf("got %v with %v", got, err)
		}
		for _, entry := range got.Entries {
			if address, err := url.Parse(Public(entry.Link)); entry.Link == "" || len(entry.Link) > maxLinkBytes || err == nil && address.User != nil {
				t.Errorf("got %q", entry.Link)
			}
		}
	})
}
