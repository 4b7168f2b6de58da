package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

// newPDFServer shares the user's cache, so that PDFium is compiled once and not by every server.
func newPDFServer(t *testing.T) *server {
	return newServer(t, "HOME="+os.Getenv("HOME"), "XDG_CACHE_HOME="+os.Getenv("XDG_CACHE_HOME"))
}

func (s *server) sayWithFile(session, text, name string, content []byte) reply {
	s.Helper()
	link := s.want(s.uploadFile(channelUploads, name, "application/octet-stream", string(content)), 200).str("data.url")
	body := object{"content": text, "transport": "http", "attachments": []object{{"url": link, "title": name}}}
	return s.want(s.call("POST", session+"/messages", body), 201)
}

func TestAnAttachedPDFOutlastsACrash(t *testing.T) {
	pages := make([]string, 40)
	for i := range pages {
		pages[i] = strings.Repeat(fmt.Sprintf("Rule %d keeps the quay clear of ropes and crates.\n", i+101), 30)
	}
	pages[24] = "The crane is inspected every second Tuesday."
	s := newPDFServer(t).start()
	session := s.session("Eliza")
	got := s.sayWithFile(session, "When is the crane inspected? [say:Every second Tuesday.]", "rules.pdf", pdftest.Text(pages...))
	s.want(got, 201, `"sources":[{"title":"rules.pdf","page":25}]`)
	s.want(s.call("GET", session+"/messages", nil), 200, `"sources":[{"title":"rules.pdf","page":25}]`)

	s.kill()
	s.start()
	s.want(s.say(session, "http", `[do:READ_ATTACHMENT:{"page":33}]`), 201)
	s.want(reply{200, s.model.lastPrompt()}, 200, "[page 33]\n> Rule 133")
	s.want(s.say(session, "http", "What is on page 37?"), 201)
	s.want(reply{200, s.model.lastPrompt()}, 200, "[page 37]\n> Rule 137")
	s.want(s.say(s.session("Eliza"), "http", "When is the crane inspected?"), 201)
	if prompt := s.model.lastPrompt(); strings.Contains(prompt, "rules.pdf, passage") {
		t.Errorf("another conversation is shown the file:\n%s", prompt)
	}
}

func TestAScanGoesToTheImageModelOrIsNamed(t *testing.T) {
	s := newPDFServer(t).start()
	got := s.sayWithFile(s.session("Eliza"), "Look.", "scan.pdf", pdftest.Scan())
	if line := got.str("agentResponse.unread.0"); !strings.HasPrefix(line, "scan.pdf: ") || !strings.Contains(line, "scan") {
		t.Errorf("the answer does not name the scan: %s", got.text)
	}
	s.want(reply{200, s.model.lastPrompt()}, 200, "You could not read this")

	s.env = append(s.env, mediaModels...)
	s.startAgain()
	if got := s.sayWithFile(s.session("Eliza"), "Look.", "scan.pdf", pdftest.Scan()); strings.Contains(got.text, `"unread"`) {
		t.Errorf("the scan was not read: %s", got.text)
	}
	s.want(reply{200, s.model.lastPrompt()}, 200, "[page 1]\n> A picture of", "JFIF")
}

func TestChatCompletionsTakeDocuments(t *testing.T) {
	s := newServer(t).start()
	file := func(name string, content []byte) object {
		return object{"type": "file", "file": object{"filename": name, "file_data": base64.StdEncoding.EncodeToString(content)}}
	}
	memo := documenttest.Docx(documenttest.Heading(1, "Fees"), documenttest.Paragraph("A berth costs 140 crowns."))
	first := object{"role": "user", "content": []object{
		{"type": "text", "text": "What does a berth cost? [say:It is 140 crowns.]"}, file("memo.docx", memo), file("empty.txt", []byte(" ")),
	}}
	got := s.want(s.call("POST", "/v1/chat/completions", object{"model": "Eliza", "messages": []object{first}}), 200)
	s.want(got, 200, `(Not read: empty.txt: it has no text)`, `"cited_sources":[{"title":"memo.docx","heading":"Fees"}]`)

	// An edited answer starts a new room, which reads the file again.
	for _, answer := range []string{got.str("choices.0.message.content"), "Edited."} {
		messages := []object{first, {"role": "assistant", "content": answer}, {"role": "user", "content": "Is a berth dear?"}}
		s.want(s.call("POST", "/v1/chat/completions", object{"model": "Eliza", "messages": messages}), 200)
		s.want(reply{200, s.model.lastPrompt()}, 200, "> A berth costs 140 crowns.")
	}
}
