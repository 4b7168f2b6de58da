//go:build long

package faults

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elizago/elizago/internal/vendortest"
)

type object = map[string]any

// key names a message: its room, and its number there.
type key struct{ room, n int }

func (k key) String() string { return fmt.Sprintf("r%dn%d", k.room, k.n) }

var keyPattern = regexp.MustCompile(`\br(\d+)n(\d+)\b`)

func lastKeyIn(text string) (k key, found bool) {
	for _, match := range keyPattern.FindAllStringSubmatch(text, -1) {
		k.room, _ = strconv.Atoi(match[1])
		k.n, _ = strconv.Atoi(match[2])
		found = true
	}
	return k, found
}

type effect struct {
	action string
	key
}

var actions = []string{"DEBIT", "CREDIT"}

// witness is the outside world. As a model it asks for both actions and then replies, and it records their effects.
type witness struct {
	*httptest.Server
	failing atomic.Bool
	// child is the process that ran CREDIT last.
	child atomic.Int64
	// flooders is for the test to receive from: the next child that runs CREDIT is sent on it, and told to flood.
	flooders chan int

	mu      sync.Mutex
	effects []effect
}

func newWitness(t *testing.T) *witness {
	w, mux := &witness{flooders: make(chan int)}, http.NewServeMux()
	mux.HandleFunc("POST /chat/completions", w.plan)
	mux.HandleFunc("POST /effects/{action}/{key}/{pid}", func(out http.ResponseWriter, r *http.Request) {
		k, _ := lastKeyIn(r.PathValue("key"))
		w.mu.Lock()
		w.effects = append(w.effects, effect{r.PathValue("action"), k})
		w.mu.Unlock()
		if pid, _ := strconv.ParseInt(r.PathValue("pid"), 10, 64); r.PathValue("action") == "CREDIT" {
			w.child.Store(pid)
			select {
			case w.flooders <- int(pid):
				out.Header().Set("Flood", "now")
			default:
			}
		}
		dawdle()
	})
	w.Server = httptest.NewServer(vendortest.OpenAI.Guard(t, mux))
	t.Cleanup(w.Close)
	return w
}

// dawdle widens the windows in which a fault can strike.
func dawdle() { time.Sleep(rand.N(20 * time.Millisecond)) }

func (w *witness) plan(out http.ResponseWriter, r *http.Request) {
	var request struct {
		Stream   bool
		Messages []struct{ Role, Content string }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || w.failing.Load() {
		http.Error(out, "the model is down", http.StatusServiceUnavailable)
		return
	}
	dawdle()
	var (
		asked key
		done  int
	)
	for _, message := range request.Messages {
		if k, found := lastKeyIn(message.Content); found && message.Role == "user" {
			asked = k
		} else if message.Role == "tool" {
			done++
		}
	}
	answer := object{"content": "Done " + asked.String()}
	if done < len(actions) {
		function := object{"name": actions[done], "arguments": fmt.Sprintf(`{"key":%q}`, asked)}
		answer = object{"tool_calls": []object{{"index": 0, "id": fmt.Sprint("c", done), "type": "function", "function": function}}}
	}
	doc, _ := json.Marshal(object{"choices": []object{{"message": answer, "delta": answer, "finish_reason": "stop"}}})
	if request.Stream {
		out.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(out, "data: %s\n\ndata: [DONE]\n\n", doc)
	} else {
		_, _ = out.Write(doc)
	}
}
