package web

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/net/html/charset"
)

// The limits of one sitemap are the protocol's own.
const (
	MaxEntries      = 50_000
	maxSitemapBytes = 50 << 20
	maxLinkBytes    = 2048
	// headBytes is enough to find the first element in.
	headBytes = 4096
)

// ErrNoSitemap says that a page is something else.
var ErrNoSitemap = errors.New("it is not a sitemap")

// Sitemap is a list of pages, or if it is an index, of other sitemaps.
type Sitemap struct {
	IsIndex bool
	Entries []Entry
}

// Entry is a line of a sitemap.
type Entry struct {
	Link string
	// Changed is a date, perhaps with a time, or empty.
	Changed string
}

// ParseSitemap reads XML or plain text, either of which may be packed with gzip.
func ParseSitemap(page Page) (Sitemap, error) {
	var content io.Reader = bytes.NewReader(page.Data)
	if packed, err := gzip.NewReader(bytes.NewReader(page.Data)); err == nil {
		content = packed
	}
	bounded := &io.LimitedReader{R: content, N: maxSitemapBytes + 1}
	text := bufio.NewReaderSize(bounded, headBytes)
	head, _ := text.Peek(headBytes) // A failure comes again in the reading.

	var sitemap Sitemap
	var err error
	switch root := rootOf(head); {
	case root == "urlset", root == "sitemapindex":
		sitemap.IsIndex = root == "sitemapindex"
		err = sitemap.readXML(text)
	// Any other list of links is a document about them.
	case strings.Contains(strings.ToLower(path.Base(page.Address.Path)), "sitemap") && bytes.HasPrefix(bytes.TrimLeft(head, blank), []byte("http")):
		err = sitemap.readLines(text)
	default:
		return Sitemap{}, ErrNoSitemap
	}
	if bounded.N == 0 {
		err = fmt.Errorf("it is over %d MiB", maxSitemapBytes>>20)
	}
	if err != nil {
		return Sitemap{}, fmt.Errorf("the sitemap cannot be read: %w", err)
	}
	return sitemap, nil
}

// blank has the byte-order mark too.
const blank = "\ufeff \t\r\n"

func newDecoder(text io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(text)
	decoder.Strict = false // Many leave the ampersands of their links as they are.
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

// rootOf returns the name of the first element.
func rootOf(head []byte) string {
	if !bytes.HasPrefix(bytes.TrimLeft(head, blank), []byte("<")) {
		return ""
	}
	for decoder := newDecoder(bytes.NewReader(head)); ; {
		token, err := decoder.Token()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local
		}
	}
}

// maxDepth keeps a nest of elements from costing many times its size.
const maxDepth = 32

func (s *Sitemap) readXML(text io.Reader) error {
	var open []xml.Name // the root, an entry, and a field of that
	var entry Entry
	for decoder := newDecoder(text); len(open) <= maxDepth; {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, token.Name)
		case xml.CharData:
			if len(open) == 3 && open[2].Space == open[0].Space {
				entry.set(open[2].Local, token)
			}
		case xml.EndElement:
			switch open = open[:len(open)-1]; len(open) {
			case 0:
				return nil
			case 1:
				if err := s.add(entry); err != nil {
					return err
				}
				entry = Entry{}
			}
		}
	}
	return errors.New("its elements are nested too deeply")
}

// set adds to a field, whose text may come in pieces.
func (e *Entry) set(field string, text []byte) {
	text = bytes.TrimSpace(text)
	switch {
	case len(e.Link)+len(e.Changed) > maxLinkBytes: // It will be refused as it is.
	case field == "loc":
		e.Link += string(text)
	case field == "lastmod":
		e.Changed += string(text)
	}
}

func (s *Sitemap) readLines(text io.Reader) error {
	lines := bufio.NewScanner(text)
	for lines.Scan() {
		if err := s.add(Entry{Link: strings.Trim(lines.Text(), blank)}); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (s *Sitemap) add(entry Entry) error {
	switch {
	case entry.Link == "":
	case len(entry.Link)+len(entry.Changed) > maxLinkBytes:
		return fmt.Errorf("an entry is over %d bytes", maxLinkBytes)
	case len(s.Entries) == MaxEntries:
		return fmt.Errorf("it has over %d entries", MaxEntries)
	default:
		s.Entries = append(s.Entries, entry)
	}
	return nil
}
