package knowledge

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
)

const providerName = "KNOWLEDGE"

func provide(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
	quoted, err := consult(ctx, turn, turn.Topic)
	if err != nil {
		return elizago.ProviderResult{}, err
	}
	text, used := quoted.text(), len(quoted.passages) > 0
	return elizago.ProviderResult{
		Text:   text,
		Values: map[string]any{"knowledge": text, "knowledgeUsed": used},
		Data:   map[string]any{"knowledge": text, "knowledgeUsed": used, "sources": quoted.sources()},
		Quotes: quoted.passages,
	}, nil
}

type searchArgs struct {
	Query string `json:"query" jsonschema:"what to look for, in the words that a document would use"`
}

func searchAction() elizago.Action {
	action := elizago.NewAction("SEARCH_KNOWLEDGE", "Search your documents, when the passages that you were shown do not hold the answer", runSearch)
	action.Transient = true
	action.Validate = func(ctx context.Context, turn *elizago.Turn) error {
		l, err := elizago.ServiceOf[*library](turn.Runtime)
		if err != nil {
			return err
		}
		if stocked, err := l.shelf.Has(ctx, elizago.TableDocuments); err != nil || stocked {
			return err
		}
		return errors.New("the agent has no documents")
	}
	// A small model would call it, with worse words, instead of reading what it has been shown.
	action.Relevant = func(ctx context.Context, turn *elizago.Turn) bool {
		return len(turn.State.Providers[providerName].Quotes) == 0 && !showsFile(turn) || !turn.Runtime.PromptFit(ctx, elizago.TextLarge).Small
	}
	return action
}

// showsFile reports whether the prompt has passages of a file, such as an attachment.
func showsFile(turn *elizago.Turn) bool {
	for _, result := range turn.State.Providers {
		if slices.ContainsFunc(result.Quotes, func(q elizago.Quote) bool { return q.Source.Title != "" }) {
			return true
		}
	}
	return false
}

func runSearch(ctx context.Context, turn *elizago.Turn, args searchArgs) (elizago.Result, error) {
	quoted, err := consult(ctx, turn, func(context.Context) (elizago.Topic, error) { return elizago.Topic{Text: args.Query}, nil })
	if err != nil {
		return elizago.Result{}, err
	}
	if quoted.text() == "" {
		return elizago.Result{Text: "No document speaks of that. Files attached in the conversation were not searched."}, nil
	}
	return elizago.Result{Text: quoted.text(), Data: map[string]any{"sources": quoted.sources()}, Quotes: quoted.passages}, nil
}

// consult returns what a model should read about a topic. An agent without documents does not work the topic out.
func consult(ctx context.Context, turn *elizago.Turn, readTopic func(context.Context) (elizago.Topic, error)) (q quotation, _ error) {
	l, err := elizago.ServiceOf[*library](turn.Runtime)
	if err != nil {
		return q, err
	}
	loader, leads := loaderOf(turn.Runtime)
	if q.loading = leads && !loader.isLoaded(); !q.loading {
		if stocked, err := l.shelf.Has(ctx, elizago.TableDocuments); err != nil || !stocked {
			return q, err
		}
	}
	topic, err := readTopic(ctx)
	if err != nil || topic.Text == "" {
		return quotation{}, err
	}
	// Each wait leaves some of the time, so that there is still something to tell the model.
	if q.loading {
		waiting, cancel := mostOf(ctx, 75)
		q.loading = !loader.awaitLoad(waiting)
		cancel()
	}
	searching, cancel := mostOf(ctx, 90)
	defer cancel()
	if err = l.lookUp(searching, turn, topic, &q); err != nil && searching.Err() != nil && ctx.Err() == nil {
		return quotation{loading: true}, nil // The index is still being built.
	}
	return q, err
}

// maxWait bounds the wait of a caller who has time to spare.
const maxWait = 30 * time.Second

// mostOf returns a context that has a share of the time that is left.
func mostOf(ctx context.Context, percent int) (context.Context, context.CancelFunc) {
	timeout := maxWait
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/100*time.Duration(percent))
	}
	return context.WithTimeout(ctx, timeout)
}

// lookUp adds to a quotation what the turn's audience may be told about a topic.
func (l *library) lookUp(ctx context.Context, turn *elizago.Turn, topic elizago.Topic, q *quotation) error {
	audience, err := turn.Audience(ctx)
	if err != nil {
		return err
	}
	scopes := l.shelf.Limited(audience)
	f := finder{rt: l.rt, minSimilarity: l.settings.minSimilarity}
	if some, err := l.shelf.Has(ctx, elizago.TableLimitedKnowledge); err != nil {
		return err
	} else if some {
		for _, scope := range scopes {
			f.within = append(f.within, l.shelf.Passages(scope))
		}
	}
	f.within = append(f.within, l.shelf.Passages(l.shelf.Everyone()))
	matches, err := l.choose(ctx, f, topic)
	if err != nil {
		return err
	}
	q.quote(matches, l.settings.maxTokens)

	named, err := l.shelf.IncompleteLike(ctx, append(scopes, l.shelf.Everyone()), topic.Text)
	if err != nil {
		return err
	}
	for _, d := range named {
		if namesFile(topic.Text, d.Name) {
			q.note(d)
		}
	}
	return l.noteQuoted(ctx, q)
}

// choose returns the page of a document that a topic names, or for a small model the rows that it picks out, or else its matches.
func (l *library) choose(ctx context.Context, f finder, topic elizago.Topic) ([]elizago.Match, error) {
	matches, err := f.searchTopic(ctx, topic)
	if err != nil {
		return nil, err
	}
	var narrowed []elizago.Match
	if page := topic.Page(); page > 0 {
		named := slices.IndexFunc(matches, func(m elizago.Match) bool {
			return namesFile(topic.Follows+" "+topic.Text, shelf.FragmentOf(m.Memory).Name)
		})
		if named >= 0 {
			narrowed, err = l.shelf.Page(ctx, shelf.FragmentOf(matches[named].Memory).DocumentID, page, maxQuoted)
		}
	} else if l.rt.PromptFit(ctx, elizago.TextLarge).Small {
		narrowed, err = elizago.PickRows(topic, func(question string) ([]elizago.Match, error) {
			if topic.Follows == "" {
				return matches, nil
			}
			return f.search(ctx, question, maxQuoted)
		})
	}
	if len(narrowed) > 0 {
		return narrowed, err
	}
	return matches, err
}

// noteQuoted tells of the gaps in the documents whose passages are quoted.
func (l *library) noteQuoted(ctx context.Context, q *quotation) error {
	var seen []elizago.ID
	for _, passage := range q.passages {
		if id := passage.Source.DocumentID; id != "" && !slices.Contains(seen, id) {
			d, err := l.shelf.Get(ctx, id)
			if err != nil {
				return err
			}
			q.note(d)
			seen = append(seen, id)
		}
	}
	return nil
}

// minStemBytes is the shortest name that counts without its extension.
const minStemBytes = 4

// namesFile reports whether a message has a file's name, as "the annual report" has that of Annual_Report.pdf.
func namesFile(message, name string) bool {
	stem := shelf.Stem(name)
	if len(stem) < minStemBytes {
		stem += path.Ext(name)
	}
	return strings.Contains(spaced(message), spaced(stem))
}

// spaced returns text in lower case, with one space around each word and nothing else between them.
// In a script that has no spaces, each character counts as a word.
func spaced(text string) string {
	var words strings.Builder
	for _, r := range strings.ToLower(norm.NFC.String(text)) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
			words.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			words.WriteRune(r)
		default:
			words.WriteByte(' ')
		}
	}
	return " " + strings.Join(strings.Fields(words.String()), " ") + " "
}
