package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
	"github.com/elizago/elizago/plugins/knowledge/internal/web"
)

// crawl is a pass over URLs. A sitemap is a document without passages, and its pages name it.
type crawl struct {
	*pass
	client  *http.Client
	refresh time.Duration
	// pagesOf has the stored pages of each sitemap.
	pagesOf map[elizago.ID][]shelf.Document
}

// document describes a link that a sitemap lists, or else the character. It is unchecked until its server has answered.
func (c crawl) document(sitemap elizago.ID, link string) shelf.Document {
	public := web.Public(link)
	d := c.shelf.New(shelf.FromWeb, c.shelf.Everyone(), string(sitemap)+web.Identity(link), cmp.Or(public, "a url entry"))
	old := c.stored[d.ID].Fetch
	d.URL, d.Fetch = public, shelf.Fetch{ETag: old.ETag, LastModified: old.LastModified, Sitemap: sitemap}
	return d
}

// mustRead reports whether a stored document has to be read again even if it is unchanged.
func (c crawl) mustRead(d shelf.Document) bool {
	return d.CutOff() || cmp.Or(d.Refused, d.Hash).Outdated() || c.canFill(d)
}

func (c crawl) isFresh(d shelf.Document) bool {
	return !c.mustRead(d) && time.Since(d.Fetch.CheckedAt) < c.refresh
}

// leave keeps stored documents as they are.
func (c crawl) leave(documents ...shelf.Document) {
	for _, d := range documents {
		if c.claim(d.ID) {
			c.progress.mention(d.Name, d.Problem())
		}
	}
}

// loadLink follows one of the character's URLs.
func (c crawl) loadLink(ctx context.Context, link string) error {
	defer c.progress.advance()
	d := c.document("", link)
	old, pages := c.stored[d.ID], c.pagesOf[d.ID]
	if c.isFresh(old) && !slices.ContainsFunc(pages, c.mustRead) {
		c.leave(old)
		c.leave(pages...)
		return nil
	}
	page, err := c.get(ctx, d, link)
	if err == nil {
		var site web.Site
		if site, err = web.Explore(ctx, c.client, link, page); err == nil {
			d.Hash, d.Size = shelf.HashOf(page.Data), len(page.Data)
			return c.loadSite(ctx, d, site)
		} else if errors.Is(err, web.ErrNoSitemap) && len(pages) > 0 {
			err = errors.New("it is no longer a sitemap, perhaps during maintenance; its stored pages stay in use")
		} else if errors.Is(err, web.ErrNoSitemap) {
			err = nil
		}
	}
	if err != nil && !web.IsGone(err) {
		c.leave(pages...)
	}
	return c.store(ctx, d, page, err)
}

// loadSite writes the sitemap's own record last, so that a crawl that is cut off goes on at the next start.
func (c crawl) loadSite(ctx context.Context, d shelf.Document, site web.Site) error {
	c.progress.expect(ctx, len(site.Pages))
	var failed, busy atomic.Bool
	busy.Store(web.IsBusy(site.Err))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	for _, entry := range site.Pages {
		group.Go(func() error {
			defer c.progress.advance()
			listed := c.document(d.ID, entry.Link)
			if old := c.stored[listed.ID]; busy.Load() || groupCtx.Err() != nil || c.isCurrent(old, entry) {
				c.leave(old)
				return groupCtx.Err()
			}
			page, err := c.get(groupCtx, listed, entry.Link)
			if web.IsBusy(err) {
				busy.Store(true)
			}
			if err != nil && !errors.Is(err, web.ErrUnchanged) && !web.IsGone(err) {
				failed.Store(true)
			}
			listed.Fetch.Listed = entry.Changed
			return c.store(groupCtx, listed, page, err)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// It keeps no version, as its links are needed whenever it is due.
	d.Type, d.Gaps, d.Fetch = "application/xml", site.Gaps, shelf.Fetch{}
	switch {
	case site.Err != nil:
		c.leave(c.pagesOf[d.ID]...)
		d.Reason = fmt.Sprintf("some of its pages may be missing: %v", site.Err)
	case busy.Load():
		d.Reason = "its server asked for a pause, so some of its pages are left for later"
	case !failed.Load():
		d.Fetch.CheckedAt = time.Now()
	}
	if len(site.Pages) == 0 && d.Problem() == "" {
		d.Gaps = []elizago.Gap{{Reason: "it lists no pages"}}
	}
	return c.put(ctx, shelf.Draft{Document: d})
}

// isCurrent reports whether a stored page needs no request. A date without a time may be that of a second change.
func (c crawl) isCurrent(d shelf.Document, entry web.Entry) bool {
	if entry.Changed == "" || entry.Changed != d.Fetch.Listed {
		return entry.Changed == "" && c.isFresh(d)
	}
	dayBefore := d.Fetch.CheckedAt.AddDate(0, 0, -1).Format(time.DateOnly)
	return c.isFresh(d) || d.Reason == "" && !c.mustRead(d) && (len(entry.Changed) > len(time.DateOnly) || dayBefore > entry.Changed)
}

func (c crawl) get(ctx context.Context, d shelf.Document, link string) (web.Page, error) {
	known := web.Version{ETag: d.Fetch.ETag, LastModified: d.Fetch.LastModified}
	if old := c.stored[d.ID]; c.mustRead(old) || old.Reason != "" && old.Refused == "" {
		known = web.Version{}
	}
	page, err := web.Get(ctx, c.client, link, known)
	return page, cmp.Or(err, c.loader.library.settings.checkSize(int64(len(page.Data))))
}

// store deals with the outcome of a download.
func (c crawl) store(ctx context.Context, d shelf.Document, page web.Page, err error) error {
	switch old := c.stored[d.ID]; {
	case err == nil:
		d.Hash = shelf.HashOf(page.Data)
		d.Fetch.CheckedAt, d.Fetch.ETag, d.Fetch.LastModified = time.Now(), page.ETag, page.LastModified
		return c.take(ctx, d, page.File)
	case errors.Is(err, web.ErrUnchanged):
		d.Hash, d.Fetch.CheckedAt = cmp.Or(old.Refused, old.Hash), time.Now()
		return c.keep(ctx, d)
	case web.IsGone(err):
		// Sitemaps often list dead pages, whereas a URL of the character's own is worth trying again soon.
		if d.Reason = err.Error(); d.Fetch.Sitemap != "" {
			d.Fetch.CheckedAt = time.Now()
		}
		return c.put(ctx, shelf.Draft{Document: d})
	}
	return c.fail(ctx, d, err)
}
