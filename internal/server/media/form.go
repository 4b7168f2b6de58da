package media

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store/uploads"
)

const (
	// maxRestBytes is for all of a form but its file.
	maxRestBytes = 64 << 10
	maxNameBytes = 255
	sniffBytes   = 512
)

var errTooLarge = api.Errorf(http.StatusRequestEntityTooLarge, "FILE_TOO_LARGE", "the file is over the limit of %d bytes", api.MaxUploadBytes)

// form is a multipart form, read as far as the start of the field "file". Reading
// gives that file, and only errors that the client may see.
type form struct {
	// Name is the client's name for the file. It is only ever a label.
	Name string
	// Type is a type that [uploads.Accepted] returned.
	Type string

	parts      *multipart.Reader
	file       *bufio.Reader
	size       int
	fields     map[string]string
	fieldBytes int
}

// isForm reports whether a request holds a multipart form.
func isForm(r *http.Request) bool {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return mediaType == "multipart/form-data"
}

// openForm refuses a file of the wrong type, or one that is announced as too large, before it arrives.
func openForm(w http.ResponseWriter, r *http.Request) (*form, error) {
	const limit = api.MaxUploadBytes + maxRestBytes
	if r.ContentLength > limit {
		return nil, errTooLarge
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, api.Errorf(http.StatusBadRequest, "INVALID_CONTENT_TYPE", `send multipart/form-data, with the file in the field "file"`)
	}
	f := &form{parts: parts, fields: map[string]string{}}
	part, err := f.nextFile()
	if err != nil {
		return nil, err
	} else if part == nil {
		return nil, api.Errorf(http.StatusBadRequest, "INVALID_REQUEST", `the form has no file in the field "file"`)
	}
	f.Name, f.file = part.FileName(), bufio.NewReader(part)
	head, err := f.file.Peek(sniffBytes)
	switch {
	case err != nil && err != io.EOF: //nolint:errorlint // A wrapped EOF is a form that broke off.
		return nil, explain(err)
	case len(head) == 0:
		return nil, api.Invalid("the file is empty")
	case len(f.Name) > maxNameBytes:
		return nil, api.Invalid("a file's name has at most %d bytes", maxNameBytes)
	}
	declared := cmp.Or(f.fields["contentType"], part.Header.Get("Content-Type"))
	f.Type = cmp.Or(uploads.Accepted(declared), uploads.TypeOf(f.Name))
	if f.Type == "" && (declared == "" || declared == "application/octet-stream") {
		f.Type = uploads.Accepted(http.DetectContentType(head))
	}
	if f.Type == "" {
		return nil, api.Errorf(http.StatusBadRequest, "UNSUPPORTED_MEDIA_TYPE", "the type %.100q is not accepted; send %s", declared, uploads.AcceptedInWords)
	}
	return f, nil
}

// Read reports the file's end only once the rest of the form has arrived whole.
func (f *form) Read(buffer []byte) (int, error) {
	n, err := f.file.Read(buffer)
	f.size += n
	if f.size > api.MaxUploadBytes {
		return 0, errTooLarge
	}
	if err != io.EOF {
		return n, explain(err)
	}
	if another, err := f.nextFile(); err != nil {
		return n, err
	} else if another != nil {
		return n, api.Invalid("the form has several files; send one in each request")
	}
	return n, io.EOF
}

// Field returns another field. One that follows the file is known once that has been read.
func (f *form) Field(name string) string { return f.fields[name] }

// nextFile notes the fields on its way, and returns nil at the end of the form.
func (f *form) nextFile() (*multipart.Part, error) {
	for {
		part, err := f.parts.NextPart()
		if err == io.EOF { //nolint:errorlint // As in openForm.
			return nil, nil
		} else if err != nil {
			return nil, explain(err)
		}
		if part.FormName() == "file" && (part.FileName() != "" || part.Header.Get("Content-Type") != "") {
			return part, nil
		} else if part.FileName() != "" {
			return nil, api.Invalid(`the file belongs in the field "file", not %.100q`, part.FormName())
		}
		value, err := io.ReadAll(io.LimitReader(part, maxRestBytes+1))
		f.fieldBytes += len(part.FormName()) + len(value)
		if f.fieldBytes > maxRestBytes {
			return nil, api.Errorf(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE", "the fields beside the file are over the limit of %d bytes", maxRestBytes)
		} else if err != nil {
			return nil, explain(err)
		}
		f.fields[part.FormName()] = string(value)
	}
}

func explain(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	} else if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal
	} else if err != nil {
		return api.Invalid("the form did not arrive whole: %v", err)
	}
	return nil
}
