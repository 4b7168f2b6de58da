package e2e

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

const (
	conversations = 2000
	// timedTurns is enough for a reflection in every conversation.
	timedTurns = 5
	modelDelay = time.Second

	loadReply = "That is a good question, and the short answer is that it depends on what you want to do next."
	// lastWords is answered only once all conversations have said it, so that all
	// are in a model call together, however few a machine's CPUs would get there.
	lastWords = "Thank you, that will be all."
)

// BenchmarkConversations runs the shipped binary with its defaults.
func BenchmarkConversations(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "elizago")
	build := exec.Command("go", "build", "-o", binary, "../cmd/elizago")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	run := func(name, transport string, held bool) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				holdConversations(b, binary, transport, held)
			}
		})
	}
	run("http", "http", false)
	run("sse", "sse", false)
	run("held", "http", true)
}

func holdConversations(b *testing.B, binary, transport string, held bool) {
	model := httptest.NewServer(vendortest.OpenAI.Guard(b, slowModel()))
	defer model.Close()
	var log bytes.Buffer
	process := exec.Command(binary, "start", "--port", "0")
	process.Dir, process.Stderr, process.Env = b.TempDir(), &log, []string{"OPENAI_BASE_URL=" + model.URL, "OPENAI_API_KEY=" + modelKey}
	stdout, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		b.Fatal(err)
	}
	defer func() { _ = process.Process.Kill() }()
	address, _ := bufio.NewReader(stdout).ReadString('\n')

	var mu sync.Mutex
	var openings, turns []time.Duration
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: conversations}, Timeout: 2 * time.Minute}
	defer client.CloseIdleConnections()
	post := func(path string, body object, want string, times *[]time.Duration) []byte {
		data, _ := json.Marshal(body)
		start := time.Now()
		response, err := client.Post(strings.TrimSpace(address)+sessions+path, "application/json", bytes.NewReader(data))
		if err == nil {
			defer response.Body.Close()
			data, err = io.ReadAll(response.Body)
		}
		mu.Lock()
		defer mu.Unlock()
		if *times = append(*times, time.Since(start)); !b.Failed() && (err != nil || response.StatusCode/100 != 2 || !bytes.Contains(data, []byte(want))) {
			b.Errorf("%s failed: %v %s", path, err, data)
			_ = process.Process.Kill() // Or the others would wait for this conversation.
		}
		return data
	}
	var everyone sync.WaitGroup
	for range conversations {
		everyone.Go(func() {
			var session struct{ SessionID string }
			_ = json.Unmarshal(post("", object{"agentId": elizago.DeriveID("Eliza"), "userId": elizago.NewID()}, "sessionId", &openings), &session)
			say := func(text string, times *[]time.Duration) {
				post("/"+session.SessionID+"/messages", object{"content": text, "transport": transport}, `"text":"`+loadReply+`"`, times)
			}
			for turn := range timedTurns {
				say(fmt.Sprintf("Here is question %d about order %d. What would you do in my place, and why?", turn, rand.Uint32()), &turns)
			}
			if held {
				say(lastWords, new([]time.Duration))
			}
		})
	}
	everyone.Wait()

	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Process.Pid))
	_ = process.Process.Signal(syscall.SIGTERM)
	// A provider that was left out, or a retry, is a failure too.
	if err := process.Wait(); err != nil || strings.Contains(log.String(), "level=WARN") || strings.Contains(log.String(), "level=ERROR") {
		b.Fatalf("the server ended with %v, and logged:\n%.3000s", err, &log)
	}
	kibibytes, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	percentile := func(times []time.Duration, p int) float64 {
		slices.Sort(times)
		return times[len(times)*p/100].Seconds()
	}
	b.ReportMetric(kibibytes*1024/1e6, "peak-MB")
	b.ReportMetric(percentile(openings, 99), "open-p99-s")
	b.ReportMetric(percentile(turns, 50), "turn-p50-s")
	b.ReportMetric(percentile(turns, 99), "turn-p99-s")
	b.ReportMetric((process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds(), "server-CPU-s")
}

// slowModel takes its time over text, and embeds at once, as wide as OpenAI does.
func slowModel() http.Handler {
	var leaving atomic.Int32
	allLeaving := make(chan struct{})
	mux := http.NewServeMux()
	mux.HandleFunc("POST /chat/completions", func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		time.Sleep(modelDelay)
		text := loadReply
		if !bytes.Contains(request, []byte(`"tools":`)) {
			text = `{"facts": []}`
		} else if bytes.Contains(request, []byte(lastWords)) {
			if leaving.Add(1) == conversations {
				close(allLeaving)
			}
			select {
			case <-allLeaving:
			case <-r.Context().Done():
			}
		}
		if !bytes.Contains(request, []byte(`"stream":true`)) {
			fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}, "finish_reason": "stop"}]}`, text)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for word := range strings.SplitAfterSeq(text, " ") {
			fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": {\"content\": %q}}]}\n\n", word)
		}
		fmt.Fprint(w, "data: {\"choices\": [{\"delta\": {}, \"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n")
	})

	vector := make([]float32, 1536)
	for i := range vector {
		vector[i] = rand.Float32() - 0.5
	}
	packed, _ := binary.Append(nil, binary.LittleEndian, vector)
	embedding := `{"embedding": "` + base64.StdEncoding.EncodeToString(packed) + `"}`
	mux.HandleFunc("POST /embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(slices.Repeat([]string{embedding}, len(request.Input)), ","))
	})
	return mux
}
