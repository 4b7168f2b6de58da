package document

import (
	"context"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
	"github.com/elizago/elizago/internal/format/document/pdf"
	"github.com/elizago/elizago/internal/format/filetype"
)

func readPDF(ctx context.Context, data []byte, images ImageReader) (elizago.Document, error) {
	content, err := pdf.Read(ctx, data, pdf.ImageReader(images))
	if err != nil {
		return elizago.Document{}, err
	}
	// If ctx has ended among the scans, the other pages are still worth having.
	w := passage.NewWriter(context.WithoutCancel(ctx), passage.MaxTextBytes)
	for i, text := range content.Pages {
		w.At(elizago.Place{Page: i + 1})
		for line := range strings.SplitSeq(strings.TrimSpace(lineEnds.Replace(text)), "\n") {
			w.Line(line)
		}
	}
	for _, gap := range content.Gaps {
		w.Gap(gap)
	}
	return w.Finish(filetype.PDF)
}
