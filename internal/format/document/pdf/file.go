package pdf

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/elizago/elizago"
)

var (
	errPassword  = errors.New("it needs a password; save a copy without one")
	errProtected = errors.New("it is protected by a certificate or by rights management; save a copy without that")
	errDamaged   = errors.New("it is damaged, or is not a PDF; download or export it again")
)

// file is an open PDF.
type file struct {
	*instance
	document references.FPDF_DOCUMENT
	form     references.FPDF_FORMHANDLE // set by the first field
}

func open(in *instance, data *bytes.Reader) (*file, error) {
	f := &file{instance: in}
	err := in.step(func() error {
		// With a reader, the data need not be copied into PDFium's memory.
		opened, err := in.OpenDocument(&requests.OpenDocument{FileReader: data, FileReaderSize: data.Size()})
		f.document = optional(opened, err).Document
		return err
	})
	return f, refusal(err)
}

// refusal puts the failure of a whole file into words.
func refusal(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pdfiumerrors.ErrPassword):
		return errPassword
	case errors.Is(err, pdfiumerrors.ErrSecurity):
		return errProtected
	case errors.Is(err, errMemory), errors.Is(err, errSlow):
		return fmt.Errorf("%w; split it, or print it to a new PDF", err)
	}
	return errDamaged
}

func (f *file) countPages() int {
	return optional(f.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.document})).PageCount
}

// page names a page. PDFium keeps it loaded until another is named.
func (f *file) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}}
}

// wasRepaired reports whether PDFium had to search the file for its parts, as when the end is cut off.
func (f *file) wasRepaired() bool {
	request := &requests.FPDF_DocumentHasValidCrossReferenceTable{Document: f.document}
	return !optional(f.FPDF_DocumentHasValidCrossReferenceTable(request)).DocumentHasValidCrossReferenceTable
}

// gaps names what the file holds beside its pages.
func (f *file) gaps() []elizago.Gap {
	var gaps []elizago.Gap
	if optional(f.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: f.document})).FormType == enums.FPDF_FORMTYPE_XFA_FULL {
		gaps = append(gaps, elizago.Gap{Reason: "it is an XFA form, whose content is not in its pages; print it to a new PDF from Adobe Reader"})
	}
	if names := f.embeddedFiles(); names != "" {
		gaps = append(gaps, elizago.Gap{Part: "embedded files (" + names + ")", Reason: "files inside a PDF are not read; save them from it and add them separately"})
	}
	return gaps
}

func (f *file) embeddedFiles() string {
	const maxNames, maxNameLength = 5, 60
	count := optional(f.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: f.document})).AttachmentCount
	var names []string
	for i := range min(count, maxNames) {
		embedded := optional(f.FPDFDoc_GetAttachment(&requests.FPDFDoc_GetAttachment{Document: f.document, Index: i})).Attachment
		name := optional(f.FPDFAttachment_GetName(&requests.FPDFAttachment_GetName{Attachment: embedded})).Name
		names = append(names, fmt.Sprintf("%.*q", maxNameLength, name))
	}
	if count > maxNames {
		names = append(names, fmt.Sprintf("and %d more", count-maxNames))
	}
	return strings.Join(names, ", ")
}
