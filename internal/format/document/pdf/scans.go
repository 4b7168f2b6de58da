package pdf

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/elizago/elizago"
)

const (
	scanQuality = 80
	// maxCalls is how many pages of a file are with the image model at once.
	maxCalls = 4
	// maxFailures in a row end the calls.
	maxFailures = 3
	// maxCauseLength bounds what a gap quotes of the model's error.
	maxCauseLength = 200
)

var (
	interrupted = flaw{cause: "not read in time by the image model", remedy: "add the file again, or fewer pages at once", scanned: true}
	wordless    = flaw{cause: "the image model found no text"}
)

// readScans has the image model read the pages that only it can.
func (r *reading) readScans(ctx context.Context, images ImageReader) {
	if images == nil {
		return
	}
	var (
		model  = imageModel{read: images}
		calls  sync.WaitGroup
		places = make(chan struct{}, maxCalls)
		count  int
	)
	defer calls.Wait()
	for i := range r.pages {
		p := &r.pages[i]
		if !p.flaw.scanned {
			continue
		}
		if count++; count > r.scans {
			p.flaw = flaw{cause: fmt.Sprintf("beyond the %d pages of a file that go to the image model", r.scans), remedy: "split the file"}
			continue
		}
		places <- struct{}{}
		var image elizago.Media
		if p.flaw = model.outage(); p.flaw == (flaw{}) {
			image, p.flaw = r.draw(ctx, i)
		}
		if p.flaw != (flaw{}) {
			<-places
			continue
		}
		calls.Go(func() {
			*p = model.complete(ctx, p.text, image)
			<-places
		})
	}
}

// draw returns a picture of a page, or why there is none.
func (r *reading) draw(ctx context.Context, index int) (elizago.Media, flaw) {
	if r.timeLeft <= 0 {
		return elizago.Media{}, tooLong
	}
	image := elizago.Media{Type: "image/jpeg"}
	err := r.withFile(ctx, func(f *file) error {
		return f.step(func() error {
			drawn, err := f.RenderToFile(&requests.RenderToFile{
				RenderPageInPixels: &requests.RenderPageInPixels{
					Page: f.page(index), Width: r.scanPixels, Height: r.scanPixels, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT,
				},
				OutputFormat:  requests.RenderToFileOutputFormatJPG,
				OutputTarget:  requests.RenderToFileOutputTargetBytes,
				OutputQuality: scanQuality,
			})
			if err == nil {
				image.Data = *drawn.ImageBytes
			}
			return err
		})
	})
	switch {
	case ctx.Err() != nil:
		return elizago.Media{}, interrupted
	case err != nil:
		return elizago.Media{}, failure(err)
	}
	return image, flaw{}
}

// imageModel is an [ImageReader] that keeps count of its failures.
type imageModel struct {
	read ImageReader

	mu       sync.Mutex
	failures int  // in a row
	failed   flaw // of the first failure; errors differ in details, and each would be a gap of its own
}

// outage returns why the model is not asked any more, if that is so.
func (m *imageModel) outage() flaw {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failures < maxFailures {
		return flaw{}
	}
	return m.failed
}

// complete returns a page with the text in its picture, and the text that it had.
func (m *imageModel) complete(ctx context.Context, text string, image elizago.Media) page {
	seen, err := m.read(ctx, image)
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case err != nil && ctx.Err() != nil:
		return page{text, interrupted}
	case err != nil:
		if m.failures++; m.failed == (flaw{}) {
			cause := fmt.Sprintf("the image model failed (%.*s)", maxCauseLength, oneLine(err.Error()))
			m.failed = flaw{cause: cause, remedy: "add the file again once it works", scanned: true}
		}
		return page{text, m.failed}
	}
	m.failures = 0
	known := oneLine(seen)
	if known == "" && text == "" {
		return page{flaw: wordless}
	}
	// The model saw the real text too, but may have misread it or passed over it.
	lines := []string{strings.TrimSpace(seen)}
	for line := range strings.Lines(text) {
		if line = oneLine(line); !strings.Contains(known, line) {
			lines = append(lines, line)
		}
	}
	return page{text: strings.TrimSpace(strings.Join(lines, "\n"))}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
