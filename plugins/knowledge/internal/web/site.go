package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/elizago/elizago"
)

// maxSitemaps is how many an index may lead to.
const maxSitemaps = 1000

// Site is all that a sitemap leads to.
type Site struct {
	Pages []Entry
	// Gaps names what is left out on purpose.
	Gaps []elizago.Gap
	// Err is why some pages may be missing.
	Err error
}

// explorer follows an index.
type explorer struct {
	Site
	// named is the first sitemap's address as it was given, and found is where that led.
	named, found *url.URL
	seen         map[string]bool
	sitemaps     []Entry
	foreign      []string
}

// Explore lists the pages of a sitemap that was downloaded from a link. It keeps to that sitemap's host.
func Explore(ctx context.Context, client *http.Client, link string, first Page) (Site, error) {
	sitemap, err := ParseSitemap(first)
	if err != nil {
		return Site{}, err
	}
	named, err := url.Parse(link)
	if err != nil {
		named = first.Address
	}
	e := explorer{named: named, found: first.Address, seen: map[string]bool{link: true}}
	e.take(sitemap)
	for i := 0; i < len(e.sitemaps) && ctx.Err() == nil && !IsBusy(e.Err) && len(e.Gaps) == 0; i++ {
		page, err := Get(ctx, client, e.sitemaps[i].Link, Version{})
		if err == nil {
			sitemap, err = ParseSitemap(page)
		}
		if err != nil {
			e.Err = fmt.Errorf("%s: %w", Public(e.sitemaps[i].Link), err)
			continue
		}
		e.take(sitemap)
	}
	if len(e.foreign) > 0 {
		reason := fmt.Sprintf("what it lists outside its own host is left out: %d in all", len(e.foreign))
		if example := Public(e.foreign[0]); example != "" {
			reason += ", such as " + example
		}
		e.Gaps = append(e.Gaps, elizago.Gap{Reason: reason})
	}
	return e.Site, ctx.Err()
}

func (e *explorer) take(sitemap Sitemap) {
	list, limit := &e.Pages, MaxEntries
	if sitemap.IsIndex {
		list, limit = &e.sitemaps, maxSitemaps
	}
	for _, entry := range sitemap.Entries {
		link, own := e.resolve(entry.Link)
		switch {
		case e.seen[link]:
		case len(*list) == limit, len(e.foreign) == MaxEntries:
			e.Gaps = append(e.Gaps, elizago.Gap{Reason: fmt.Sprintf("it leads to over %d pages or %d sitemaps; name those of its sitemaps that are wanted", MaxEntries, maxSitemaps)})
			return
		case own:
			*list = append(*list, Entry{link, entry.Changed})
		default:
			e.foreign = append(e.foreign, link)
		}
		e.seen[link] = true
	}
}

// resolve gives a link the credentials that the sitemap was named with, if it leads to the same server.
func (e *explorer) resolve(link string) (_ string, own bool) {
	address, ok := bare(link)
	if !ok {
		return link, false
	}
	isNamed := strings.EqualFold(address.Host, e.named.Host)
	if isNamed && address.Scheme == e.named.Scheme {
		address.User = e.named.User
	}
	return address.String(), isNamed || strings.EqualFold(address.Host, e.found.Host)
}
