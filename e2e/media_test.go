package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago"
)

var (
	agentUploads   = "/api/media/agents/" + string(elizago.DeriveID("Eliza")) + "/upload-media"
	channelUploads = "/api/messaging/channels/" + string(elizago.DeriveID("lobby")) + "/upload-media"
)

// sendBody is call for any type of body. The response has been read.
func (s *server) sendBody(method, path, mediaType string, body io.Reader) (reply, http.Response) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, body)
	s.check(err)
	request.Header = s.header.Clone()
	request.Header.Set("Content-Type", mediaType)
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	s.check(err)
	return reply{response.StatusCode, string(text)}, *response
}

// fileForm puts the fields, given as names and values, after the file, as the official client does.
func fileForm(name, mediaType, content string, fields ...string) (string, *bytes.Buffer) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {multipart.FileContentDisposition("file", name)}, "Content-Type": {mediaType}})
	_, _ = io.WriteString(file, content)
	for i := 0; i < len(fields); i += 2 {
		_ = form.WriteField(fields[i], fields[i+1])
	}
	_ = form.Close()
	return form.FormDataContentType(), &body
}

func (s *server) uploadFile(path, name, mediaType, content string, fields ...string) reply {
	s.Helper()
	formType, body := fileForm(name, mediaType, content, fields...)
	got, _ := s.sendBody("POST", path, formType, body)
	return got
}

// announceBody posts the headers of a request, and none of its body.
func (s *server) announceBody(path string, size int) reply {
	s.Helper()
	host := strings.TrimPrefix(s.url, "http://")
	connection, err := net.Dial("tcp", host)
	s.check(err)
	defer connection.Close()
	fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: %s\r\nX-Api-Key: %s\r\nContent-Length: %d\r\n\r\n", path, host, s.header.Get("X-Api-Key"), size)
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	s.check(err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, string(text)}
}

func TestUploadsSurviveACrashAndNeedTheToken(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN=open-sesame").start()
	s.want(s.uploadFile(agentUploads, "a.png", "image/png", "0123456789"), 401)
	s.header.Set("X-Api-Key", "open-sesame")
	var links []string
	for path, kind := range map[string]string{
		agentUploads: "image", channelUploads: "image/png", strings.Replace(channelUploads, "messaging", "media", 1): "image/png",
	} {
		got := s.want(s.uploadFile(path, "../../café.png", "image/png", "0123456789"), 200, `"type":"`+kind+`"`, `"originalName":"café.png"`, `"size":10`)
		links = append(links, s.want(got, 200, got.str("data.filename")+`","type"`).str("data.url"))
	}
	s.kill()
	s.start()
	for _, link := range links {
		s.header = http.Header{}
		s.want(s.call("GET", link, nil), 401)
		s.header.Set("X-Api-Key", "open-sesame")
		s.want(s.call("GET", link, nil), 200, "0123456789")
		s.header.Set("Range", "bytes=2-4")
		if got := s.want(s.call("GET", link, nil), 206).text; got != "234" {
			t.Errorf("the range is %q", got)
		}
	}
}

func TestFilesAreNeverActiveContent(t *testing.T) {
	s := newServer(t).start()
	const page = "<html><script>alert(1)</script></html>"
	s.want(s.uploadFile(agentUploads, "a.svg", "image/svg+xml", page), 400, "UNSUPPORTED_MEDIA_TYPE")
	s.want(s.uploadFile(agentUploads, "blob", "application/octet-stream", "\x7fELF\x00"), 400, "UNSUPPORTED_MEDIA_TYPE")

	generated := "/generated/" + string(user)
	s.check(os.MkdirAll(filepath.Join(s.dir, ".elizago", generated), 0o700))
	s.check(os.WriteFile(filepath.Join(s.dir, ".elizago", generated, "a.svg"), []byte(page), 0o600))
	for link, want := range map[string]string{
		s.uploadFile(agentUploads, "a.html", "text/plain", page).str("data.url"):                 "text/plain; charset=utf-8||nosniff|sandbox",
		s.uploadFile(agentUploads, "blob", "application/octet-stream", "GIF89a").str("data.url"): "image/gif||nosniff|sandbox",
		s.uploadFile(agentUploads, "a.html", "text/html", page).str("data.url"):                  "application/octet-stream|attachment|nosniff|sandbox",
		s.uploadFile(agentUploads, "a.js", "text/javascript", page).str("data.url"):              "application/octet-stream|attachment|nosniff|sandbox",
		"/media" + generated + "/a.svg":                                                          "application/octet-stream|attachment|nosniff|sandbox",
	} {
		_, response := s.sendBody("GET", link, "", nil)
		var got []string
		for _, name := range []string{"Content-Type", "Content-Disposition", "X-Content-Type-Options", "Content-Security-Policy"} {
			got = append(got, response.Header.Get(name))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s has the headers %q, want %s", link, got, want)
		}
	}
	s.want(s.call("GET", "/media"+generated+"/..%2F..%2Fsecret.key", nil), 404)
	s.want(s.call("GET", "/media/generated/%2E%2E/secret.key", nil), 400, "INVALID_ID")
}

func TestBadUploadsLeaveNothing(t *testing.T) {
	s := newServer(t, "UPLOAD_SPACE_MB=1").start()
	s.want(s.announceBody(agentUploads, 51<<20), 413, "FILE_TOO_LARGE")
	s.want(s.uploadFile(agentUploads, "a.txt", "text/plain", strings.Repeat("x", 1<<20)), 413, "UPLOAD_SPACE_MB")
	s.want(s.uploadFile(agentUploads, "a.txt", "text/plain", ""), 400, "empty")
	s.want(s.uploadFile(agentUploads, "a.txt", "text/plain", "x", "metadata", strings.Repeat("x", 70_000)), 413, "fields")
	s.want(s.uploadFile("/api/media/agents/"+string(user)+"/upload-media", "a.txt", "text/plain", "x"), 404)
	s.want(s.call("POST", agentUploads, object{"file": "x"}), 400, "multipart/form-data")
	for _, missing := range []int{4, 200} {
		formType, body := fileForm("a.txt", "text/plain", strings.Repeat("x", 2000), "metadata", "{}")
		got, _ := s.sendBody("POST", agentUploads, formType, bytes.NewReader(body.Bytes()[:body.Len()-missing]))
		s.want(got, 400, "did not arrive whole")
	}
	for _, pattern := range []string{"uploads/.arriving/*", "uploads/agents/*/*"} {
		if left, _ := filepath.Glob(filepath.Join(s.dir, ".elizago", pattern)); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}

func TestAnUploadOfUnknownLengthIsLimitedToo(t *testing.T) {
	s := newServer(t).start()
	formType, body := fileForm("a.txt", "text/plain", strings.Repeat("x", 50<<20+1))
	got, _ := s.sendBody("POST", agentUploads, formType, io.MultiReader(body))
	s.want(got, 413, "FILE_TOO_LARGE")
}

// promptWith returns what the model is asked about a message with attachments.
func (s *server) promptWith(links ...string) string {
	s.Helper()
	var attachments []object
	for _, link := range links {
		attachments = append(attachments, object{"url": link})
	}
	s.want(s.call("POST", s.session("Eliza")+"/messages", object{"content": "Look.", "transport": "http", "attachments": attachments}), 201)
	return s.model.lastPrompt()
}

func TestUploadsReachTheAgent(t *testing.T) {
	s := newServer(t, mediaModels...).start()
	prompt := s.promptWith(
		s.uploadFile(channelUploads, "a.png", "image/png", "a heron").str("data.url"),
		s.url+s.uploadFile(agentUploads, "a.webm", "audio/webm", "words in $FILE").str("data.url"),
		s.uploadFile(agentUploads, "a.md", "application/octet-stream", "# The plan").str("data.url"),
		"/media/generated/"+string(user)+"/../../secret.key",
	)
	s.want(reply{200, prompt}, 200, "A picture of a heron", "words in audio.webm", "# The plan")
	if strings.Count(prompt, "# Text of") != 2 {
		t.Errorf("the prompt quotes other than two files:\n%s", prompt)
	}
}

func TestOnlyTheOperatorCanAllowPrivateLinks(t *testing.T) {
	var requests atomic.Int32
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", r.URL.Query().Get("type"))
		fmt.Fprint(w, "an otter")
	}))
	defer files.Close()
	links := []string{files.URL + "/a?type=image/png", files.URL + "/b.txt?type=application/octet-stream", files.URL + "/c.mp4"}

	s := newServer(t, mediaModels...).withCharacter("eliza.json", `{"name": "Eliza",
		"settings": {"FETCH_ALLOWED_NETWORKS": "127.0.0.1"}, "secrets": {"FETCH_ALLOWED_NETWORKS": "127.0.0.0/24"}}`).start()
	if prompt := s.promptWith(links...); requests.Load() > 0 || strings.Contains(prompt, "otter") {
		t.Errorf("%d requests were made for:\n%s", requests.Load(), prompt)
	}
	s.wantInLog("the address is not public")

	s.env = append(s.env, "FETCH_ALLOWED_NETWORKS=127.0.0.1")
	s.want(reply{200, s.start().promptWith(links...)}, 200, "A picture of an otter", "b.txt?type=application/octet-stream\nan otter", "videos are not watched")
	if requests.Load() != 2 {
		t.Errorf("%d requests were made, and the video needs none", requests.Load())
	}
}

func TestDocumentedMediaAndChatCallsRun(t *testing.T) {
	installed(t, "curl")
	installed(t, "jq")
	s := newServer(t).start()
	for page, want := range map[string]string{"../docs/media.md": "Buy oats.\n", "../docs/openai.md": "Eliza\nNo orders.\n"} {
		script := exec.Command("sh", "-ec", strings.ReplaceAll(strings.Join(shellBlocks(t, page), ""), "http://127.0.0.1:3000", s.url))
		script.Dir = s.dir
		if output, err := script.CombinedOutput(); err != nil || string(output) != want {
			t.Errorf("%s gave %v:\n%s", page, err, output)
		}
	}
}
