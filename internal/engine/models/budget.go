package models

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

const (
	// budgetKey is where the day's count outlasts a restart, in the agent's cache.
	budgetKey   = "elizago:tokens-today"
	saveTimeout = 10 * time.Second
)

// budget caps the tokens of one day, in UTC. No call waits for the disk: what is spent
// counts here at once, and is added to the stored count, which all nodes share, in the
// background. Calls that are under way when the cap is reached still finish.
type budget struct {
	limit   int64 // 0 for none
	runtime elizago.Runtime

	mu             sync.Mutex
	saved, unsaved dailyTokens
	// saving is closed when the goroutine that saves has ended, and nil while there is none.
	saving chan struct{}
}

type dailyTokens struct {
	Day    string `json:"day"`
	Tokens int64  `json:"tokens"`
}

// plus adds tokens to today's count. That of an earlier day is dropped.
func (d dailyTokens) plus(tokens int64) dailyTokens {
	if day := time.Now().UTC().Format(time.DateOnly); day != d.Day {
		return dailyTokens{day, tokens}
	}
	return dailyTokens{d.Day, d.Tokens + tokens}
}

func (d dailyTokens) today() int64 { return d.plus(0).Tokens }

func (b *budget) load(ctx context.Context) error {
	if b.limit == 0 {
		return nil
	}
	doc, err := b.runtime.Store().Cache(ctx, budgetKey)
	if errors.Is(err, elizago.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return json.Unmarshal(doc, &b.saved)
}

func (b *budget) check() error {
	if b.limit == 0 {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if used := b.saved.today() + b.unsaved.today(); used >= b.limit {
		return fmt.Errorf("%w (%d of %d); wait for midnight UTC, or raise DAILY_TOKEN_LIMIT", elizago.ErrTokenLimit, used, b.limit)
	}
	return nil
}

func (b *budget) spend(request elizago.ModelRequest, response elizago.ModelResponse) {
	if b.limit == 0 {
		return
	}
	tokens := response.Usage.Input + response.Usage.Output
	if tokens == 0 { // A server that reports nothing must not be free.
		size := planner.Size(request) + len(response.Text)
		for _, input := range request.Inputs {
			size += len(input)
		}
		tokens = size / bytesPerToken
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unsaved = b.unsaved.plus(int64(tokens))
	b.beginSaving()
}

func (b *budget) beginSaving() {
	// There is no store yet while a plugin opens its own.
	if data, ok := b.runtime.Store().(elizago.AtomicStore); ok && b.saving == nil && b.unsaved.today() > 0 {
		b.saving = make(chan struct{})
		go b.save(data)
	}
}

// save runs until nothing is unsaved. After a failure, the next spend or flush tries again.
func (b *budget) save(data elizago.AtomicStore) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.unsaved.today() > 0 {
		spent := b.unsaved
		b.mu.Unlock()
		total, err := addToStored(data, spent)
		b.mu.Lock()
		if err != nil {
			b.runtime.Logger().Warn("the day's token count could not be saved", "error", err)
			break
		}
		b.saved, b.unsaved = total, b.unsaved.plus(-spent.today())
	}
	close(b.saving)
	b.saving = nil
}

func addToStored(data elizago.AtomicStore, spent dailyTokens) (total dailyTokens, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), saveTimeout)
	defer cancel()
	err = data.UpdateCache(ctx, budgetKey, func(doc *json.RawMessage, found bool) (err error) {
		var stored dailyTokens
		if found {
			if err := json.Unmarshal(*doc, &stored); err != nil {
				return err
			}
		}
		total = stored.plus(spent.today())
		*doc, err = json.Marshal(total)
		return err
	})
	return total, err
}

func (b *budget) flush() {
	b.mu.Lock()
	b.beginSaving()
	saving := b.saving
	b.mu.Unlock()
	if saving != nil {
		<-saving
	}
}
