package modelapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/elizago/elizago"
)

// Complaint is a server's refusal of the form of a request.
type Complaint struct {
	// Status is the HTTP status.
	Status int
	// Text is all that the server said: its code, the field at fault and the message.
	Text string

	fault elizago.ModelFault
	// reason is the message as it is logged.
	reason string
}

// A server that fails while it prepares a grammar or a template may answer with a 500.
var requestAtFault = lazyPattern(`(?i)schema|grammar|failed to parse`)

// complaintOf returns the complaint in an error, if another form of the request could succeed.
func complaintOf(err error) (Complaint, bool) {
	refusal, isRefusal := errors.AsType[*elizago.ModelError](err)
	cause, isFailure := errors.AsType[*failure](err)
	if !isRefusal || !isFailure {
		return Complaint{}, false
	}
	c := Complaint{Status: refusal.Status, Text: cause.Code + " " + cause.Param + " " + cause.Message, fault: refusal.Fault, reason: cause.Error()}
	switch refusal.Status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusUnprocessableEntity, http.StatusNotImplemented:
		return c, refusal.Fault == elizago.FaultRefused || refusal.Fault == elizago.FaultNoTools
	case http.StatusInternalServerError:
		return c, refusal.Fault == elizago.FaultTemporary && requestAtFault().MatchString(c.Text)
	}
	return Complaint{}, false
}

// Quirks is a set of ways in which one model's requests differ from the common form. Each vendor defines its own bits.
type Quirks uint32

// Has reports whether any of some are in the set.
func (q Quirks) Has(some Quirks) bool { return q&some != 0 }

// Negotiator finds the form of request that one model takes. No list of models stays true for long,
// so it learns from the server's complaints, and no tool can fail a request for good.
// The zero value is ready, and it is safe for concurrent use.
type Negotiator struct {
	// Dialect is what the tools' schemas are fitted to.
	Dialect Dialect
	// MaxTools is the most tools in a request, or 0 for any number.
	MaxTools int
	// Learn, if set, returns the quirks that would answer a complaint, given those already allowed for.
	Learn func(c Complaint, request elizago.ModelRequest, known Quirks) Quirks
	// Transient are the quirks that one request's content calls for, which are not remembered.
	Transient Quirks
	// Logger defaults to [slog.Default].
	Logger *slog.Logger

	known atomic.Uint32
	tools toolbox
}

// Assume adds quirks that are known in advance.
func (n *Negotiator) Assume(quirks Quirks) { n.known.Or(uint32(quirks)) }

// Send calls attempt, and calls it again while each complaint teaches something: a quirk, or a
// tool to leave out. A quirk is remembered once it has led to an answer. In the request that
// attempt is given, the tools are fitted to the dialect and the arguments of each call are a JSON object.
// The Usage that it returns, beside an error too, is that of all attempts.
func (n *Negotiator) Send(request elizago.ModelRequest, attempt func(elizago.ModelRequest, Quirks) (elizago.ModelResponse, error)) (elizago.ModelResponse, error) {
	var streamed bool
	if onText := request.OnText; onText != nil {
		request.OnText = func(piece string) { streamed = true; onText(piece) }
	}
	request.Messages = withValidArguments(request.Messages)
	known := Quirks(n.known.Load())
	var used elizago.Usage
	send := func(request elizago.ModelRequest, tools []elizago.Tool) (elizago.ModelResponse, error) {
		request.Tools = tools
		response, err := attempt(request, known)
		used = used.Plus(response.Usage)
		response.Usage = used
		return response, err
	}
	var reasons []string
	for {
		offer := n.offer(request.Tools)
		response, err := send(request, offer)
		if err == nil {
			n.remember(known, reasons)
			n.restoreArguments(request.Tools, response.ToolCalls)
			return response, nil
		}
		complaint, ok := complaintOf(err)
		if !ok || streamed {
			return elizago.ModelResponse{Usage: used}, err
		}
		if n.Learn != nil {
			if found := n.Learn(complaint, request, known) &^ known; found != 0 {
				known, reasons = known|found, append(reasons, complaint.reason)
				continue
			}
		}
		try := func(some []elizago.Tool) error {
			_, err := send(trial, some)
			return err
		}
		if !n.leaveOut(offer, complaint, try) {
			return elizago.ModelResponse{Usage: used}, err
		}
	}
}

// trial is the cheapest request that shows whether a server takes some tools.
var trial = elizago.ModelRequest{Prompt: "Say OK.", Sampling: elizago.Sampling{MaxTokens: 16}}

func (n *Negotiator) remember(quirks Quirks, reasons []string) {
	lasting := uint32(quirks &^ n.Transient)
	if len(reasons) == 0 || lasting&^n.known.Or(lasting) == 0 {
		return
	}
	for _, reason := range reasons {
		n.warn("the model refused part of a request, which later requests will avoid", "reason", reason)
	}
}

func (n *Negotiator) warn(message string, args ...any) {
	cmp.Or(n.Logger, slog.Default()).Warn(message, args...)
}

// withValidArguments empties the arguments that are no JSON object. Servers refuse a whole conversation over one.
func withValidArguments(messages []elizago.ChatMessage) []elizago.ChatMessage {
	messages = slices.Clone(messages)
	for i := range messages {
		calls := slices.Clone(messages[i].ToolCalls)
		for j, call := range calls {
			if !strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") || !json.Valid([]byte(call.Arguments)) {
				calls[j].Arguments = "{}"
			}
		}
		messages[i].ToolCalls = calls
	}
	return messages
}
