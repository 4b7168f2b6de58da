package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elizago/elizago"
)

type searchHistoryArgs struct {
	Query string `json:"query,omitempty" jsonschema:"words that the messages would have; leave it out to read by date"`
	From  string `json:"from,omitempty" jsonschema:"the first day, as YYYY-MM-DD"`
	To    string `json:"to,omitempty" jsonschema:"the last day, as YYYY-MM-DD"`
}

func searchHistory() elizago.Action {
	action := elizago.NewAction("SEARCH_HISTORY", "Search earlier conversations, by words or by dates, when you are asked about something said that you were not shown", runSearchHistory)
	action.Transient = true
	action.Validate = func(_ context.Context, turn *elizago.Turn) error {
		if turn.State.Providers[recall].Data[keyEarlier] != true {
			return errors.New("there are no earlier messages to search")
		}
		return nil
	}
	// A larger model always has it, since a list of tools that changes misses the prompt
	// cache. A small one would call it instead of reading what has been recalled.
	action.Relevant = func(ctx context.Context, turn *elizago.Turn) bool {
		return !turn.Runtime.PromptFit(ctx, elizago.TextLarge).Small || turn.State.Providers[recall].Text == "" && messageOf(turn).PastTalk()
	}
	return action
}

func runSearchHistory(ctx context.Context, turn *elizago.Turn, args searchHistoryArgs) (elizago.Result, error) {
	s, err := newSearch(ctx, turn)
	if err != nil {
		return elizago.Result{}, err
	}
	location, err := roomZone(ctx, turn)
	if err != nil {
		return elizago.Result{}, err
	}
	// A slip is a result and not an error, which would bar a second try.
	from, _, fromErr := parsePeriod(args.From, location)
	_, to, toErr := parsePeriod(args.To, location)
	if err := errors.Join(fromErr, toErr); err != nil {
		return elizago.Result{Text: "Nothing was searched: " + err.Error() + ". Today is " + time.Now().In(location).Format("Monday, 2006-01-02") + "."}, nil
	}
	s.query.Topic.Text, s.query.Before = strings.TrimSpace(args.Query), to
	if !from.IsZero() {
		s.query.After = from.Add(-time.Millisecond)
	}
	text, _, err := s.run(ctx)
	lead := recallRule
	if text == "" && err == nil && s.query.Topic.Text != "" && !from.IsZero() { // A model may search for "discuss".
		s.query.Topic, lead = elizago.Topic{}, "No message has those words, so here are the others of that time. "+lead
		text, _, err = s.run(ctx)
	}
	switch {
	case err != nil:
		return elizago.Result{}, err
	case text == "":
		return elizago.Result{Text: "No earlier message matches. Other words or wider dates may find one."}, nil
	case len(text) > s.query.MaxBytes*3/4:
		text += "\nThere may be more, which narrower dates would show."
	}
	return elizago.Result{Text: lead + "\n" + text}, nil
}

// parsePeriod returns the start and the end of a year, a month, a day or a moment. Both are zero for no text.
func parsePeriod(text string, location *time.Location) (start, end time.Time, err error) {
	iso := strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	if iso == "" {
		return start, end, nil
	}
	for layout, length := range map[string]struct {
		years, months, days int
		time.Duration
	}{
		"2006": {years: 1}, "2006-01": {months: 1}, time.DateOnly: {days: 1},
		"2006-01-02T15:04": {Duration: time.Minute}, "2006-01-02T15:04:05": {Duration: time.Second}, time.RFC3339: {Duration: time.Second},
	} {
		if start, err = time.ParseInLocation(layout, iso, location); err == nil {
			return start, start.AddDate(length.years, length.months, length.days).Add(length.Duration), nil
		}
	}
	return start, end, fmt.Errorf("%.40q is not a date; write it as YYYY-MM-DD", text)
}
