package document

import (
	"context"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/pdf"
)

func readPDF(ctx context.Context, data []byte, _ ImageReader, o *outline) error {
	pages, err := pdf.Read(ctx, data)
	if err != nil {
		return err
	}
	for i, text := range pages {
		if text == "" {
			o.gap(elizago.Gap{Part: fmt.Sprint("page ", i+1), Reason: "it has no text", Scanned: true})
		} else if err := o.page(i+1, text); err != nil {
			return err
		}
	}
	return nil
}
