// Package pdf reads the text of PDFs with PDFium, which runs as WebAssembly.
//
// PDFium sees only the PDF, and nothing is compiled or allocated for it until
// the first one is read. A page that it cannot read is a gap, and the pages
// after it are still read.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/elizago/elizago"
)

// limits bound the reading of one file.
type limits struct {
	pageCount   int
	textBytes   int
	memoryBytes uint64
	// textTime and drawTime are how long a file may use an engine to read its text, and to
	// draw its scans. Waiting for an engine or for the image model does not count.
	textTime, drawTime time.Duration
	// stepTime is how long it may take to open the file, or to read or draw one page.
	stepTime time.Duration
	// turnTime is how long a file goes on to further pages before it lets others have the engine.
	turnTime time.Duration
	// scans is how many pages go to the image model.
	scans int
	// scanPixels is the longer side of a page's picture.
	scanPixels int
}

var standard = limits{
	pageCount:   10_000,
	textBytes:   32 << 20,
	memoryBytes: 256 << 20,
	textTime:    40 * time.Second,
	drawTime:    3 * time.Minute,
	stepTime:    10 * time.Second,
	turnTime:    2 * time.Second,
	scans:       100,
	scanPixels:  1600, // about 140 to the inch for A4; models shrink what is larger
}

// ImageReader returns the text in a picture of a page.
type ImageReader func(ctx context.Context, image elizago.Media) (string, error)

// Content is what a PDF says.
type Content struct {
	// Pages has the text of each page, which may be empty.
	Pages []string
	Gaps  []elizago.Gap
}

// Read returns the text of a PDF. Pages that are scans go to images, or are gaps if that is nil.
// If ctx ends once only scans are left, they are gaps too.
func Read(ctx context.Context, data []byte, images ImageReader) (Content, error) {
	return standard.read(ctx, data, images)
}

// reading is the work on one file.
type reading struct {
	limits
	data     []byte
	timeLeft time.Duration

	pages     []page
	next      int // index in pages
	bytesRead int
	fileGaps  []elizago.Gap
}

func (l limits) read(ctx context.Context, data []byte, images ImageReader) (Content, error) {
	r := &reading{limits: l, data: data, timeLeft: l.textTime}
	if err := r.readText(ctx); err != nil {
		return Content{}, err
	}
	r.timeLeft = l.drawTime
	r.readScans(ctx, images)

	content := Content{Gaps: append(r.fileGaps, pageGaps(r.pages)...)}
	for _, p := range r.pages {
		content.Pages = append(content.Pages, p.text)
	}
	return content, nil
}

// readText reads the pages in as many turns as that takes.
func (r *reading) readText(ctx context.Context) error {
	for {
		err := r.withFile(ctx, r.takeTurn)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil && r.next == 0:
			return err
		case r.next == len(r.pages):
			return nil
		case err != nil, r.timeLeft <= 0, r.bytesRead > r.textBytes:
			for i := r.next; i < len(r.pages); i++ {
				r.pages[i].flaw = tooLong
			}
			return nil
		}
	}
}

// begin looks at the file as a whole.
func (r *reading) begin(f *file) error {
	var count int
	err := f.step(func() error {
		count, r.fileGaps = f.countPages(), f.gaps()
		return nil
	})
	switch {
	case err != nil:
		return refusal(err)
	case count <= 0:
		return errDamaged
	case count > r.pageCount:
		return fmt.Errorf("it has %d pages, and the limit is %d; split it", count, r.pageCount)
	}
	r.pages = make([]page, count)
	return nil
}

// takeTurn reads pages until the turn is over or one of them fails.
func (r *reading) takeTurn(f *file) error {
	if r.pages == nil {
		if err := r.begin(f); err != nil {
			return err
		}
	}
	first, end := r.next, time.Now().Add(min(r.turnTime, r.timeLeft))
	for r.next < len(r.pages) && r.bytesRead <= r.textBytes {
		var p page
		err := f.step(func() (err error) {
			p, err = f.readPage(r.next)
			return err
		})
		if errors.Is(err, errMemory) && r.next > first {
			break // The pages before it may have used the memory up, and the next turn starts with none used.
		}
		if err != nil {
			p = page{flaw: failure(err)}
		}
		r.pages[r.next] = p
		r.next++
		r.bytesRead += len(p.text)
		if err != nil || !time.Now().Before(end) {
			break
		}
	}
	return nil
}

// withFile waits for an engine, and opens the file in it for the time of use.
func (r *reading) withFile(ctx context.Context, use func(*file) error) error {
	e, err := engines.borrow(ctx)
	if err != nil {
		return err
	}
	defer engines.giveBack(e)
	defer func(start time.Time) { r.timeLeft -= time.Since(start) }(time.Now())

	data := bytes.NewReader(r.data)
	defer data.Reset(nil) // go-pdfium keeps the reader of an interrupted instance for ever.
	return e.run(ctx, r.limits, func(in *instance) error {
		f, err := open(in, data)
		if err != nil {
			return err
		}
		defer f.closeForm()
		return use(f)
	})
}
