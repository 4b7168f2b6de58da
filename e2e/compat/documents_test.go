//go:build long

package compat

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"path/filepath"
	"testing"
)

func TestKnowledge(t *testing.T) {
	a := newAgent(t, core172, "knowledge")
	a.write("notes/lighthouse.txt", []byte("The lighthouse keeper is called Marit."))
	a.settings["KNOWLEDGE_PATH"], a.settings["LOAD_DOCS_ON_STARTUP"] = filepath.Join(a.dir, "notes"), "true"
	a.start()

	a.awaitLog("Loaded 1 documents")
	a.wantIn(a.runtime("getMemories", object{"tableName": "documents"}), "lighthouse.txt")
	a.wantIn(a.provider("KNOWLEDGE", "Who is the lighthouse keeper?"), "called Marit")

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {`form-data; name="files"; filename="ferry.txt"`},
		"Content-Type":        {"text/plain"},
	})
	a.check(err)
	fmt.Fprint(file, "The ferry leaves at noon.")
	a.check(form.WriteField("agentId", string(agentID)))
	a.check(form.Close())
	a.wantIn(a.post("/knowledge/documents", form.FormDataContentType(), &body), `"status":"success"`)
	a.wantIn(a.provider("KNOWLEDGE", "When does the ferry leave?"), "leaves at noon")
}

func TestPDF(t *testing.T) {
	a := newAgent(t, core172, "pdf")
	a.start()
	a.wantIn(a.service("pdf", "convertPdfToText", object{"base64": onePagePDF("Tides turn twice a day")}), "Tides turn twice a day")
}

func onePagePDF(text string) []byte {
	page := fmt.Sprintf("BT /F1 12 Tf 20 100 Td (%s) Tj ET", text)
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(page), page),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
	}
	file := []byte("%PDF-1.4\n")
	index := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, body := range objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, body)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, len(file))
}
