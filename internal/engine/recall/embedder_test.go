package recall

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/elizago/elizago"
)

const day = 24 * time.Hour

func failure(fault elizago.ModelFault, status int) error {
	return &elizago.ModelError{Fault: fault, Status: status, Err: errors.New("no")}
}

func TestMemoriesAreEmbeddedOnceAndTogether(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		f.Start()
		f.remember("dog")
		f.remember(" ", "car")
		if calls := f.pass(day); len(calls) != 1 || !slices.Equal(calls[0], []string{"dog", "car"}) {
			t.Errorf("calls: %q", calls)
		}
		f.wantEvents(2, 2, 0)

		f.Stop()
		f.remember("tea")
		f.Index = New(f, f.store)
		f.Start()
		if calls := f.pass(day); len(calls) != 1 || !slices.Equal(calls[0], []string{"tea"}) {
			t.Errorf("calls after a restart: %q", calls)
		}
	})
}

func TestASlowNetworkDoesNotLimitThroughput(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		const perSecond, seconds = 2000, 2
		f.width, f.latency = 4, 250*time.Millisecond
		f.remember(slices.Repeat([]string{"dog"}, perSecond*seconds)...)
		f.Start()
		const rampUp = time.Second
		for _, call := range f.pass(rampUp + seconds*time.Second) {
			if len(call) > batchSize {
				t.Fatalf("a batch of %d", len(call))
			}
		}
		f.wantEvents(perSecond*seconds, perSecond*seconds, 0)
	})
}

func TestAModelMayArriveLater(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		f.name = ""
		f.Start()
		f.remember("dog barks")
		f.wantFound("barking", "dog barks")
		if calls := f.pass(day); len(calls) > 0 {
			t.Errorf("calls without a model: %q", calls)
		}
		f.wantLogged("INFO", 1)

		f.with(func() { f.name = "first" })
		f.Wake()
		f.pass(time.Second)
		f.wantFound("puppy", "dog barks")
	})
}

func TestARefusedTextSparesTheRest(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		f.fail = func(text string) error {
			switch {
			case len(text) > maxTextBytes || !utf8.ValidString(text):
				t.Errorf("a text of %d bytes was clipped badly", len(text))
			case text == "poison":
				return failure(elizago.FaultRefused, http.StatusBadRequest)
			case len(text) > 1000:
				return failure(elizago.FaultTemporary, http.StatusInternalServerError)
			}
			return nil
		}
		long := "car " + strings.Repeat("語", 5000)
		f.remember("tea", "poison", "dog", long, "milk")
		f.Start()
		f.pass(day)
		f.wantEvents(5, 4, 1)
		f.wantFound("puppy", "dog")
		f.wantFound("automobile", long)
		f.wantFound("poison", "poison")
	})
}

func TestAnOutageBacksOffAndLosesNothing(t *testing.T) {
	for _, err := range []error{
		failure(elizago.FaultRefused, http.StatusNotImplemented),
		failure(elizago.FaultTemporary, http.StatusTooManyRequests),
		errors.New("a plugin's own error"),
	} {
		run(t, func(t *testing.T, f *fixture) {
			f.fail = func(string) error { return err }
			f.Start()
			f.remember("dog", "car")
			early := len(f.pass(time.Minute))
			f.pass(time.Hour)
			f.remember("tea")
			if late := len(f.pass(time.Minute)); early < 2 || late > 2 {
				t.Errorf("%v: %d calls in the first minute, and %d in one an hour on", err, early, late)
			}
			f.wantLogged("WARN", 1)

			f.with(func() { f.fail = nil })
			f.pass(maxBackoff)
			f.wantFound("puppy", "dog")
		})
	}
}

func TestAChangedModelEmbedsAgain(t *testing.T) {
	run(t, func(_ *testing.T, f *fixture) {
		f.Start()
		f.remember("dog barks")
		for _, change := range []func(){
			func() {},
			func() { f.width = 256 },
			func() { f.name = "second" },
		} {
			f.with(change)
			f.wantFound("barks", "dog barks")
			f.pass(time.Second)
			f.wantFound("puppy", "dog barks")
			f.pass(time.Second)
		}
		f.wantEvents(3, 3, 0)
	})
}

func TestStopInterruptsTheModel(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		f.latency = day
		f.Start()
		f.remember("dog")
		f.pass(time.Second)
		start := time.Now()
		f.Stop()
		if waited := time.Since(start); waited > 0 {
			t.Errorf("Stop took %v", waited)
		}
		f.wantLogged("WARN", 0)
	})
}
