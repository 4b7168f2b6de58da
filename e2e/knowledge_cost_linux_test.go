package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

var libraryDocuments = flag.Int("documents", 0, "how many documents TestKnowledgeCost measures with")

// TestKnowledgeCost gives the figures of docs/knowledge.md. It fails only if the answers are not found.
func TestKnowledgeCost(t *testing.T) {
	if *libraryDocuments == 0 {
		t.Skip("it is a measurement; give -documents 10000")
	}
	program, folder := filepath.Join(t.TempDir(), "elizago"), t.TempDir()
	if output, err := exec.Command("go", "build", "-o", program, "../cmd/elizago").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	text := newProse()
	for i := range *libraryDocuments {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("note-%d.md", i)), text.document(i), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	embedder := httptest.NewServer(http.HandlerFunc(embedWords))
	defer embedder.Close()
	for _, model := range []string{"none", "words"} {
		t.Run("embedder="+model, func(t *testing.T) {
			s := serverFor(t, newModel(t), "KNOWLEDGE_PATH="+folder, "CONVERSATION_SUMMARY=false", "OPENAI_EMBEDDING_MODEL="+model, "OPENAI_EMBEDDING_URL="+embedder.URL)
			s.program = program
			s.withCharacter("ada.json", `{"name": "Ada"}`).measureKnowledge(text)
		})
	}
}

func (s *server) measureKnowledge(text prose) {
	began := time.Now()
	s.start()
	status := s.call("GET", adasKnowledge+"/status", nil)
	for ; status.get("data.loading") == true; time.Sleep(250 * time.Millisecond) { // Asking more often would slow it.
		status = s.call("GET", adasKnowledge+"/status", nil)
	}
	s.Logf("the first start loads %v passages in %v", status.get("data.fragments"), time.Since(began).Round(time.Millisecond))
	s.Logf("until it is idle it uses %v of CPU", s.cpuWhenIdle())
	s.stop()

	s.start()
	began = time.Now()
	s.askAbout(s.session("Ada"), text, 0)
	s.Logf("a question at the moment of a restart is answered in %v", time.Since(began).Round(time.Millisecond))
	s.Logf("until it is idle a restart uses %v of CPU", s.cpuWhenIdle())
	s.stop()

	const turns = 200
	session := s.start().session("Ada")
	measure := func(what string, times int, turn func(i int)) {
		before, began := s.cpuWhenIdle(), time.Now()
		for i := range times {
			turn(i)
		}
		wall := time.Since(began)
		s.Logf("%s: %v of CPU, %v on the clock", what, (s.cpuWhenIdle()-before)/time.Duration(times), wall/time.Duration(times))
	}
	measure("the first turn after that", 1, func(int) { s.askAbout(session, text, 1) })
	measure("a question", turns, func(i int) { s.askAbout(session, text, i*47%*libraryDocuments) })
	measure("a follow-up", turns/2, func(int) { s.want(s.say(session, "http", "and does it "+text.word()+"?"), 201) })
}

func (s *server) askAbout(session string, text prose, document int) {
	s.want(s.say(session, "http", fmt.Sprintf("What is the %s of the %s for order K%d?", text.word(), text.word(), document)), 201)
	if want := fmt.Sprintf("Order K%d ", document); !strings.Contains(s.model.lastPrompt(), want) {
		s.Errorf("the prompt lacks %q", want)
	}
}

// cpuWhenIdle returns the CPU time of the server's process, once that has all but stopped growing.
func (s *server) cpuWhenIdle() time.Duration {
	clock := int32(^s.process.Process.Pid<<3 | 2) // as clock_getcpuclockid makes it
	for last := -time.Hour; ; time.Sleep(time.Second) {
		var now unix.Timespec
		s.check(unix.ClockGettime(clock, &now))
		used := time.Duration(now.Nano())
		if used-last < 5*time.Millisecond {
			return used
		}
		last = used
	}
}

// prose makes up text in which, as in English, a few words are everywhere and most are rare.
type prose struct {
	random *rand.Rand
	rank   *rand.Zipf
}

func newProse() prose {
	random := rand.New(rand.NewPCG(1, 2))
	return prose{random, rand.NewZipf(random, 1.1, 20, 50_000)}
}

func (p prose) word() (word string) {
	syllables := strings.Fields("ba con de fer gal hi in jo ker lo man nu or pre qui ra ster tu ver wil")
	for rank := p.rank.Uint64() + 20; rank > 0; rank /= 20 {
		word += syllables[rank%20]
	}
	return word + []string{"", "s", "ing", "ed"}[p.random.IntN(4)]
}

// document has about 4 kB under four headings.
func (p prose) document(number int) []byte {
	small := strings.Fields("the of and to a in is that for it with as on be")
	text := fmt.Appendf(nil, "# %s %s\nOrder K%d is described here.\n", p.word(), p.word(), number)
	for section := range 4 {
		if section > 0 {
			text = fmt.Appendf(text, "\n\n## %s %s\n", p.word(), p.word())
		}
		for range 9 {
			for range 4 {
				text = fmt.Appendf(text, "%s %s %s ", small[p.random.IntN(len(small))], p.word(), p.word())
			}
			text = append(text[:len(text)-1], ". "...)
		}
	}
	return text
}

// embedWords counts a text's words in 384 buckets.
func embedWords(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	var data []object
	for i, text := range request.Input {
		vector := make([]float32, 384)
		for word := range strings.FieldsSeq(text) {
			vector[crc32.ChecksumIEEE([]byte(word))%384]++
		}
		data = append(data, object{"index": i, "embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(object{"data": data})
}
