package modelapi

import (
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/elizago/elizago"
)

// Complaint is a server's refusal of the form of a request.
type Complaint struct {
	Status int
	// Text is all that the server said: its code, the field at fault and the message.
	Text string
}

// A server that fails while it prepares a grammar or a template may answer with a 500.
var requestAtFault = LazyPattern(`(?i)schema|grammar|failed to parse`)

// ComplaintOf returns the complaint in an error, if another form of the request could succeed.
func ComplaintOf(err error) (Complaint, bool) {
	refusal, isRefusal := errors.AsType[*elizago.ModelError](err)
	failure, isFailure := errors.AsType[*Failure](err)
	if !isRefusal || !isFailure {
		return Complaint{}, false
	}
	c := Complaint{Status: refusal.Status, Text: failure.Code + " " + failure.Param + " " + failure.Message}
	switch refusal.Status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusUnprocessableEntity, http.StatusNotImplemented:
		return c, refusal.Fault == elizago.FaultRefused || refusal.Fault == elizago.FaultNoTools
	case http.StatusInternalServerError:
		return c, refusal.Fault == elizago.FaultTemporary && requestAtFault().MatchString(c.Text)
	}
	return Complaint{}, false
}

// Quirks is a set of ways in which one model's requests differ from the common form.
// No list of models stays true for long, so they are learned from the server's complaints.
type Quirks[Q ~uint32] struct {
	// Find returns the quirks that would answer a complaint, given those already allowed for.
	Find func(c Complaint, request elizago.ModelRequest, known Q) Q
	// Passing are those that one request's content calls for, and are not remembered.
	Passing Q
	Logger  *slog.Logger

	known atomic.Uint32
}

// Assume adds quirks that are known in advance.
func (q *Quirks[Q]) Assume(quirks Q) { q.known.Or(uint32(quirks)) }

// Mend makes a request, and makes it again while each complaint teaches something:
// a quirk, or a tool to leave out. A quirk is remembered once it has led to an answer.
func (q *Quirks[Q]) Mend(request elizago.ModelRequest, tools *Toolbox, attempt Attempt[Q]) (elizago.ModelResponse, error) {
	var streamed bool
	if onText := request.OnText; onText != nil {
		request.OnText = func(piece string) { streamed = true; onText(piece) }
	}
	known := Q(q.known.Load())
	var reasons []error
	for {
		offer := tools.offer(request.Tools)
		response, err := attempt(request, offer, known)
		if err == nil {
			q.remember(known, reasons)
			restoreArguments(offer, response.ToolCalls)
			return response, nil
		}
		complaint, ok := ComplaintOf(err)
		if !ok || streamed {
			return elizago.ModelResponse{}, err
		}
		if found := q.Find(complaint, request, known) &^ known; found != 0 {
			known, reasons = known|found, append(reasons, err)
			continue
		}
		try := func(some []Tool) error {
			_, err := attempt(trial, some, known)
			return err
		}
		if !tools.leaveOut(offer, err, try) {
			return elizago.ModelResponse{}, err
		}
	}
}

// Attempt sends a request once, with the given tools in the place of its own.
type Attempt[Q ~uint32] func(request elizago.ModelRequest, tools []Tool, quirks Q) (elizago.ModelResponse, error)

// trial is the cheapest request that shows whether a server takes some tools.
var trial = elizago.ModelRequest{Prompt: "Say OK.", Sampling: elizago.Sampling{MaxTokens: 16}}

func (q *Quirks[Q]) remember(quirks Q, reasons []error) {
	if len(reasons) == 0 {
		return
	}
	lasting := uint32(quirks &^ q.Passing)
	if lasting&^q.known.Or(lasting) == 0 {
		return
	}
	for _, err := range reasons {
		failure, _ := errors.AsType[*Failure](err)
		q.Logger.Warn("the model refused part of a request, which later requests will avoid", "reason", failure.Error())
	}
}
