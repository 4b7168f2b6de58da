package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/container"
	"github.com/elizago/elizago/internal/format/filetype"
)

// zipped stands for the formats that are archives. What is inside tells them apart.
const zipped = "application/zip"

var (
	errArchive  = errors.New("it is an archive; unpack it and add the files in it")
	errPassword = errors.New("it is protected by a password; save a copy without one")
)

// identify goes by a file's name, then its type, then its first bytes. But the
// signature of a binary format counts most, since names are often wrong.
func identify(file elizago.File) (string, error) {
	data := file.Data
	start := data[:min(len(data), 1024)]
	claimed := cmp.Or(filetype.ByName(file.Name).Type, filetype.ByType(file.Type).Type)
	switch {
	case container.IsArchive(data):
		return zipped, nil
	case bytes.HasPrefix(bytes.TrimSpace(start), []byte("%PDF-")):
		return filetype.PDF, nil
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return "", oldOffice(data)
	case bytes.HasPrefix(data, []byte(`{\rtf`)):
		return "", errors.New("it is in Rich Text Format (.rtf); save it as .docx or PDF")
	}
	sniffed, _, _ := strings.Cut(http.DetectContentType(bytes.TrimPrefix(start, []byte("\ufeff"))), ";")
	if err := refuseBinary(sniffed, start); err != nil && (claimed != filetype.PDF || !bytes.Contains(start, []byte("%PDF-"))) {
		return "", err
	}
	// Many programs export a web page or CSV under the name of an Office file.
	isPage := sniffed == filetype.HTML || sniffed == "text/xml" && bytes.Contains(start, []byte("<html"))
	switch claimed {
	case filetype.Word, filetype.Excel, filetype.PowerPoint, filetype.OpenText, filetype.OpenSheet, filetype.OpenSlides, filetype.EPUB:
		if isPage {
			return filetype.HTML, nil
		}
		if len(data) == 0 {
			return filetype.Text, nil
		}
		return "", fmt.Errorf("it is not the %s file that it claims to be, or it is damaged; save it again, or give it its true extension",
			filetype.ByType(claimed).Extensions[0])
	case "":
	default:
		return claimed, nil
	}
	switch first := bytes.TrimSpace(start); {
	case isPage:
		return filetype.HTML, nil
	case sniffed == "text/xml":
		return filetype.XML, nil
	case strings.EqualFold(path.Ext(file.Name), ".xls"), file.Type == "application/vnd.ms-excel":
		return filetype.CSV, nil
	case bytes.IndexAny(first, "{[") == 0 && json.Valid(data):
		return filetype.JSON, nil
	}
	return filetype.Text, nil
}

// refuseBinary names the common kinds of file that are not documents.
func refuseBinary(sniffed string, start []byte) error {
	// Some signatures are plain letters, as BM is for a bitmap, but text has no control characters.
	if !bytes.ContainsFunc(start, func(r rune) bool { return r < '\t' || r > '\r' && r < '\x1a' }) {
		return nil
	}
	const tarMark = 257
	switch kind, _, _ := strings.Cut(sniffed, "/"); {
	case kind == "image":
		return errors.New("it is a picture; add its text instead, or save it as PDF for an image model to read")
	case kind == "audio", kind == "video", sniffed == "application/ogg":
		return errors.New("it is a recording; add a transcript of it instead")
	case sniffed == "application/x-gzip", sniffed == "application/x-rar-compressed",
		bytes.HasPrefix(start, []byte("PK\x05\x06")), bytes.HasPrefix(start, []byte("PK\x07\x08")), // an empty zip, and one in parts
		bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")), // Zstandard
		bytes.HasPrefix(start, []byte("7z\xbc\xaf")), bytes.HasPrefix(start, []byte("\xfd7zXZ")), bytes.HasPrefix(start, []byte("BZh")),
		len(start) > tarMark && bytes.HasPrefix(start[tarMark:], []byte("ustar")):
		return errArchive
	}
	return nil
}

// oldOffice says what is in a compound file, by the names of its streams.
func oldOffice(data []byte) error {
	has := func(stream string) bool {
		return bytes.Contains(data, []byte(strings.Join(strings.Split(stream, ""), "\x00"))) // in UTF-16
	}
	switch {
	case has("EncryptedPackage"):
		return errPassword
	case has("__substg1.0_"):
		return errors.New("it is an Outlook message (.msg); save it as text or PDF")
	case has("PowerPoint Document"):
		return errors.New("it is in PowerPoint's old format (.ppt); save it as .pptx")
	case has("WordDocument"):
		return errors.New("it is in Word's old format (.doc); save it as .docx")
	case has("Workbook"), has("Book\x00"):
		return errors.New("it is in Excel's old format (.xls); save it as .xlsx")
	}
	return errors.New("it is in an old binary Office format; save it as .docx, .xlsx, .pptx or PDF")
}
