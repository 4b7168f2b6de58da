package knowledge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/web"
)

const (
	maxUploadFiles, maxUploadLinks = 1000, 100
	maxFieldBytes                  = 256

	uploadForms = `send files as multipart/form-data, or JSON such as {"filename": "notes.md", "content": "..."} or {"fileUrl": "https://..."}`
)

// delivery is what a request to upload holds.
type delivery struct {
	uploads []upload
	// options are those of the query, and over them those of the body.
	options url.Values
}

// upload is a file, or a link to one. Its name is only ever a label.
type upload struct {
	elizago.File
	link string
	err  error
}

func (l *library) receive(r *http.Request) (delivery, error) {
	d := delivery{options: r.URL.Query()}
	if form, err := r.MultipartReader(); err == nil {
		err = d.readForm(form, l.settings)
		return d, err
	}
	var err error
	// Insisting on these types keeps other sites' pages from posting here unasked.
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "application/json":
		err = d.readJSON(r.Body, l.settings)
	case "application/octet-stream":
		err = d.readFile(elizago.File{Name: d.options.Get("filename")}, r.Body, l.settings)
	default:
		err = fmt.Errorf("the Content-Type is %q", mediaType)
	}
	return d, err
}

// readFile fails if the request does. A fault of the file alone is kept for its receipt.
func (d *delivery) readFile(file elizago.File, content io.Reader, limits settings) error {
	if file.Name == "" {
		return errors.New("filename is missing")
	}
	u := upload{File: file}
	if u.Data, u.err = limits.readAll(content); u.err != nil && !errors.Is(u.err, errTooLarge) {
		return u.err
	}
	if slices.ContainsFunc(d.uploads, func(earlier upload) bool { return earlier.Name == u.Name }) {
		u.err = errSameName
	}
	d.uploads = append(d.uploads, u)
	return nil
}

func (d *delivery) readJSON(text io.Reader, limits settings) error {
	var body struct {
		Filename    string   `json:"filename"`
		ContentType string   `json:"contentType"`
		Content     string   `json:"content"`
		FileURL     string   `json:"fileUrl"`
		FileURLs    []string `json:"fileUrls"`
	}
	var members map[string]json.RawMessage
	data, err := io.ReadAll(text)
	if err := cmp.Or(err, json.Unmarshal(data, &body), json.Unmarshal(data, &members)); err != nil {
		return err
	}
	for name, value := range members {
		d.setOption(name, strings.Trim(strings.TrimPrefix(string(value), "null"), `"`))
	}
	if body.FileURL != "" && !slices.Contains(body.FileURLs, body.FileURL) {
		body.FileURLs = append(body.FileURLs, body.FileURL)
	}
	if len(body.FileURLs) == 0 || body.Content != "" {
		return d.readFile(elizago.File{Name: body.Filename, Type: body.ContentType}, strings.NewReader(body.Content), limits)
	}
	if len(body.FileURLs) > maxUploadLinks {
		return fmt.Errorf("there are over %d URLs", maxUploadLinks)
	}
	for i, link := range body.FileURLs {
		if !web.IsURL(link) {
			return fmt.Errorf("URL %d is no http or https address", i+1)
		}
		d.uploads = append(d.uploads, upload{File: elizago.File{Name: web.Public(link)}, link: link})
	}
	return nil
}

// readForm streams the parts, where ParseMultipartForm would spill them to disk.
func (d *delivery) readForm(form *multipart.Reader, limits settings) error {
	for {
		part, err := form.NextPart()
		switch {
		case errors.Is(err, io.EOF) && len(d.uploads) > 0:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("the form has no file")
		case err != nil:
		case part.FileName() == "":
			err = d.readField(part)
		case len(d.uploads) == maxUploadFiles:
			err = fmt.Errorf("the form has over %d files", maxUploadFiles)
		default:
			err = d.readFile(elizago.File{Name: part.FileName(), Type: part.Header.Get("Content-Type")}, part, limits)
		}
		if err != nil {
			return err
		}
	}
}

func (d *delivery) readField(part *multipart.Part) error {
	value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes))
	d.setOption(part.FormName(), string(value))
	return err
}

// limitName matches entityId and roomId, and what people write when they mean those.
var limitName = regexp.MustCompile(`(?i)^(entity|room|user|person|channel|session)[_-]?(id)?$`)

// setOption ignores the fields that are none.
func (d *delivery) setOption(name, value string) {
	if name == "replace" && value != "" || limitName.MatchString(name) {
		d.options.Set(name, value)
	}
}

// checkLimits refuses a limit that would have no effect, and so make a private document public.
func (d *delivery) checkLimits() error {
	for name := range d.options {
		switch {
		case !limitName.MatchString(name):
		case name != "entityId" && name != "roomId":
			return badRequest("%s is unknown; limit a document with entityId or roomId", name)
		case d.options.Get(name) == "":
			return badRequest("%s is empty; give an id, or leave it out to share the document with everyone", name)
		}
	}
	return nil
}
