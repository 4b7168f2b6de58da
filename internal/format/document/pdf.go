package document

import (
	"context"
	"errors"
)

func readPDF(context.Context, []byte, ImageReader, *outline) error {
	return errors.New("PDFs are not read; save it as text")
}
