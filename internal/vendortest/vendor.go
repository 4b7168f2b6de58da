// Package vendortest fakes model vendors strictly: a fake refuses what its vendor's
// reference, SDK or source says that the vendor refuses, and fails the test.
//
// [Vendor.Guard] puts a vendor's rules in front of any handler. [NewServer] is a
// whole vendor that answers from a script.
package vendortest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
)

type object = map[string]any

// Vendor is a set of rules and a way of answering. Change a copy to vary one.
type Vendor struct {
	Name string
	// Path is what the vendor's base URL ends with.
	Path string
	// Model is one that the vendor serves. Other names are accepted too.
	Model string
	// Context is how many tokens a prompt may have. A token is four bytes.
	Context int
	// Key is the only key accepted. If it is empty, any key is.
	Key string

	rules []rule
	// apis are those that a [Server] answers.
	apis []API
	// errorBody is the vendor's shape of an error.
	errorBody func(*Refusal) any
	dialect   dialect
	// describe, if set, adds the routes that tell of the server and its models.
	describe func(*Server, *http.ServeMux)
}

// Vendors lists every vendor.
var Vendors = []Vendor{OpenAI, Azure, Anthropic, OpenRouter, Groq, Gemini, DeepSeek, Ollama, LMStudio, VLLM, LlamaCPP}

// A rule is one thing that a vendor refuses.
type rule struct {
	name string
	// source says so: a URL, or a package with its version and file.
	source string
	// on are the APIs that it holds for. None means all.
	on []API
	// status is 400 if unset. With 200, the vendor harms the request and answers it.
	status int
	code   string
	check  check
}

// A check returns nil for a request that it has nothing against.
type check func(*Request) *Refusal

// Refusal is a broken rule.
type Refusal struct {
	Rule, Source string
	Status       int
	// Message, Param and Code go into the vendor's error.
	Message, Param, Code string
}

func (r *Refusal) String() string {
	return fmt.Sprintf("%s\n\trule:   %s\n\tsource: %s", r.Message, r.Rule, r.Source)
}

func refuse(param, format string, args ...any) *Refusal {
	return &Refusal{Param: param, Message: fmt.Sprintf(format, args...)}
}

// Without returns the vendor less the named rules. It panics on a name that the vendor lacks.
func (v Vendor) Without(names ...string) Vendor {
	for _, name := range names {
		before := len(v.rules)
		v.rules = slices.DeleteFunc(slices.Clone(v.rules), func(r rule) bool { return r.name == name })
		if len(v.rules) == before {
			panic(fmt.Sprintf("vendortest: %s has no rule %q", v.Name, name))
		}
	}
	return v
}

// Check returns the first rule that a request breaks, or nil. The body can be read
// again afterwards. The end of the path tells the API, and other requests pass.
func (v Vendor) Check(r *http.Request) *Refusal { return v.judge(parse(r, v, nil)) }

func (v Vendor) judge(request *Request) *Refusal {
	if request.API == "" {
		return nil
	}
	for _, rule := range v.rules {
		if rule.on != nil && !slices.Contains(rule.on, request.API) {
			continue
		}
		if refusal := rule.check(request); refusal != nil {
			refusal.Rule, refusal.Source, refusal.Code = rule.name, rule.source, rule.code
			refusal.Status = cmp.Or(rule.status, http.StatusBadRequest)
			return refusal
		}
	}
	return nil
}

// Guard passes on what the vendor accepts. Anything else fails the test, and gets the vendor's error.
func (v Vendor) Guard(t testing.TB, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := v.Check(r); refusal != nil {
			t.Errorf("%s refuses %s: %s", v.Name, r.URL.Path, refusal)
			if v.turnAway(w, refusal) {
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// turnAway writes the vendor's error, and reports whether it has one for this refusal.
func (v Vendor) turnAway(w http.ResponseWriter, refusal *Refusal) bool {
	if refusal.Status == http.StatusOK {
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Status)
	writeJSON(w, v.errorBody(refusal))
	return true
}

func writeJSON(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

// orNull makes JSON's null of an empty text.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
