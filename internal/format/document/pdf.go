package document

import (
	"context"

	"github.com/elizago/elizago/internal/format/document/pdf"
)

func readPDF(ctx context.Context, data []byte, images ImageReader, o *outline) error {
	content, err := pdf.Read(ctx, data, pdf.ImageReader(images))
	if err != nil {
		return err
	}
	for i, text := range content.Pages {
		if err := o.page(i+1, text); err != nil {
			return err
		}
	}
	for _, gap := range content.Gaps {
		o.gap(gap)
	}
	return nil
}
