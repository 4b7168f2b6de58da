package knowledge

import (
	"context"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
)

const (
	// linksAtOnce is how many of the character's URLs are followed together, and pagesAtOnce how many pages of each sitemap.
	linksAtOnce, pagesAtOnce = 4, 2
	// maxRetryWait is the longest that a URL rests after a failure.
	maxRetryWait = time.Hour
)

// webFollower loads the character's URLs, and again when they are no longer fresh.
type webFollower struct {
	loader   *loader
	progress *progress
	client   *http.Client
	links    []string
	refresh  time.Duration
}

func newWebFollower(l *loader) *webFollower {
	w := &webFollower{loader: l, progress: l.board.newProgress(), client: elizago.DownloadClient(l.library.rt), refresh: l.library.settings.refresh}
	for _, entry := range l.character.Knowledge {
		if link := linkOf(entry); link != "" && !slices.Contains(w.links, link) {
			w.links = append(w.links, link)
		}
	}
	return w
}

func (w *webFollower) follow(ctx context.Context) {
	for {
		w.progress.begin()
		wait, err := w.load(ctx)
		w.progress.finish(ctx, err)
		switch {
		case err != nil:
			wait = retryInterval
		case len(w.links) == 0:
			return
		case w.loader.postponed.Load():
			wait = min(wait, lookInterval)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

// load returns how long it is until a URL is due.
func (w *webFollower) load(ctx context.Context) (time.Duration, error) {
	p, err := w.loader.newPass(ctx, w.progress, shelf.FromWeb)
	if err != nil {
		return 0, err
	}
	c := crawl{pass: p, client: w.client, refresh: w.refresh, pagesOf: map[elizago.ID][]shelf.Document{}}
	for _, d := range p.stored {
		c.pagesOf[d.Fetch.Sitemap] = append(c.pagesOf[d.Fetch.Sitemap], d)
	}
	w.progress.expect(ctx, len(w.links))
	if !slices.ContainsFunc(w.links, func(link string) bool { return p.stored[c.document("", link).ID].ID == "" }) {
		w.progress.markLoaded() // No turn should wait for a refresh.
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(linksAtOnce)
	for _, link := range w.links {
		group.Go(func() error { return c.loadLink(groupCtx, link) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	w.progress.settle(findings{})
	if err := p.end(ctx, func(shelf.Document) bool { return false }); err != nil {
		return 0, err
	}
	return w.untilDue(ctx, c)
}

func (w *webFollower) untilDue(ctx context.Context, c crawl) (time.Duration, error) {
	wait := w.refresh
	for _, link := range w.links {
		d, err := c.shelf.Get(ctx, c.document("", link).ID)
		if err != nil {
			return 0, err
		}
		if d.Fetch.CheckedAt.IsZero() {
			wait = min(wait, maxRetryWait)
		} else {
			wait = min(wait, time.Until(d.Fetch.CheckedAt.Add(w.refresh)))
		}
	}
	return max(wait, minRefresh), nil
}
