package reflection

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

const (
	// Up to fewFacts are all shown. Beyond that, the newest and the most relevant share the room.
	fewFacts    = 24
	newestFacts = 8
	// recallTimeout keeps a slow embedding model from costing a turn all of its facts.
	recallTimeout = 2 * time.Second

	maxQueryRunes = 2000
	maxFactRunes  = 300
	// comparedFacts is how many of the newest facts a new one is compared with.
	// Its id still finds an older twin in the same room.
	comparedFacts = 1000
)

var factKinds = []string{"fact", "opinion", "status"}

var factsProvider = elizago.Provider{
	Name:        "FACTS",
	Description: "What the agent has learnt about the person who is speaking",
	Get: provide(func(ctx context.Context, a audience, turn *elizago.Turn) (elizago.ProviderResult, error) {
		facts, err := a.recall(ctx, turn.Message.Content.Text)
		if err != nil || len(facts) == 0 {
			return elizago.ProviderResult{}, err
		}
		local, err := zone.Of(ctx, a.rt, a.person)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		// The dates settle what a remark in a shared room could not replace in a private one.
		lines := make([]string, len(facts))
		for i, fact := range facts {
			lines[i] = fmt.Sprintf("- %s (%s)", line(fact.Content.Text, maxFactRunes), fact.CreatedAt.In(local).Format(time.DateOnly))
		}
		text := strings.Join(lines, "\n")
		return elizago.ProviderResult{
			Text:   "# Notes on the person who is speaking, oldest first\n" + text,
			Values: map[string]any{"facts": text},
			Data:   map[string]any{"facts": facts},
		}, nil
	}),
}

// recall returns the facts to show beside a text, oldest first.
func (a audience) recall(ctx context.Context, text string) ([]elizago.Memory, error) {
	facts, err := a.newestFacts(ctx, fewFacts+1)
	if err != nil || len(facts) == 0 {
		return nil, err
	}
	if len(facts) > fewFacts {
		facts = slices.Concat(facts[:newestFacts], a.relevant(ctx, text), facts[newestFacts:])
	}
	// A fact can be both new and relevant, or have been told in two rooms.
	seen := map[string]bool{}
	facts = first(slices.DeleteFunc(facts, func(fact elizago.Memory) bool {
		repeated := seen[fact.Content.Text]
		seen[fact.Content.Text] = true
		return repeated
	}), fewFacts)
	slices.Reverse(facts)
	slices.SortStableFunc(facts, func(x, y elizago.Memory) int { return x.CreatedAt.Compare(y.CreatedAt) })
	return facts, nil
}

// relevant only logs a failure, since the newest facts are better than none.
func (a audience) relevant(ctx context.Context, text string) []elizago.Memory {
	ctx, cancel := context.WithTimeout(ctx, recallTimeout)
	defer cancel()
	// The scores of two searches do not compare, so the identities take turns.
	var byRank [fewFacts - newestFacts][]elizago.Memory
	for _, id := range a.identities {
		matches, err := a.rt.Recall(ctx, a.factsOf(id, len(byRank)), line(text, maxQueryRunes))
		if err != nil {
			a.rt.Logger().Warn("the search for facts failed, so only the newest are shown", "error", err)
			break
		}
		for i, match := range first(matches, len(byRank)) {
			byRank[i] = append(byRank[i], match.Memory)
		}
	}
	return slices.Concat(byRank[:]...)
}

// storeFacts stores the claims that are new, and deletes the facts that they replace.
func (a audience) storeFacts(ctx context.Context, m material, claims []claim) error {
	if len(claims) == 0 {
		return nil
	}
	stored, err := a.newestFacts(ctx, comparedFacts)
	if err != nil {
		return err
	}
	known := map[string][]elizago.ID{}
	for _, fact := range slices.Concat(stored, m.facts) {
		key := gist(fact.Content.Text, m.speaker)
		known[key] = append(known[key], fact.ID)
	}

	var fresh []elizago.Memory
	var replaced []string
	claimed := map[string]bool{}
	for _, c := range claims {
		text := line(c.text, maxFactRunes)
		key := gist(text, m.speaker)
		sources := m.sourcesOf(text)
		if key == "" || claimed[key] || looksSecret(c.text) || m.isVoid(sources) {
			continue
		}
		claimed[key] = true
		if len(known[key]) == 0 {
			fresh = append(fresh, a.newFact(key, text, c.kind, sources))
		}
		for _, n := range c.replaces {
			if 1 <= n && n <= len(m.facts) {
				replaced = append(replaced, gist(m.facts[n-1].Content.Text, m.speaker))
			}
		}
	}
	var outdated []elizago.ID
	for _, key := range replaced {
		if !claimed[key] {
			outdated = append(outdated, known[key]...)
		}
	}

	// In this order, a crash between the two loses nothing.
	if len(fresh) > 0 {
		err = a.rt.Store().PutMemories(ctx, fresh...)
	}
	if err == nil && len(outdated) > 0 {
		err = a.rt.Store().DeleteMemories(ctx, outdated...)
	}
	return err
}

func (a audience) newFact(gist, text, kind string, sources []elizago.ID) elizago.Memory {
	if !slices.Contains(factKinds, kind) {
		kind = factKinds[0]
	}
	ids := make([]any, len(sources)) // As JSON has them.
	for i, id := range sources {
		ids[i] = string(id)
	}
	return elizago.Memory{
		ID:    elizago.ScopedID(a.rt.AgentID(), fmt.Sprintf("fact:%s:%s:%s", a.person, a.room.ID, gist)),
		Table: elizago.TableFacts, EntityID: a.person, RoomID: a.room.ID, WorldID: a.room.WorldID,
		Content: elizago.Content{Text: text}, Metadata: map[string]any{"kind": kind, elizago.MetadataSources: ids},
	}
}

const (
	secretNouns = `(?:pass(?:word|phrase|code)|pin|cvv|cvc|mnemonic|credential|(?:seed|recovery|secret) (?:phrase|words|code)` +
		`|(?:api|access|auth|private|secret|license|ssh)[ _-]?(?:key|token)|(?:bearer|bot|session) token|client[ _-]?secret` +
		`|(?:door|alarm|security|verification|backup) code)s?`
	// Random keys are at least this long, and words and product names are rarely.
	minKeyLength = 20
)

var (
	secretShapes = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\b` + secretNouns + `\b(?:.{0,60}(?:\b(?:is|are|was|to)\b|[:=])|\s+\S*[\d"'“])`, // the password for X is …
		`\b(?:as|is) (?:\S+ ){1,3}` + secretNouns + `\W*$`,                               // uses … as her password
		`-----BEGIN `,
		`://[^\s/:]+:[^\s/]+@`,     // a password in a URL
		`\b(?:\d[ -]?){14,18}\d\b`, // a payment card
		`\b\d{3}-\d{2}-\d{4}\b`,    // a social security number
		`\b(?:sk|pk|rk|ghp|gho|github_pat|glpat|xox[abprs]|hf|gsk)[-_][\w-]{8,}`,
	}, "|"))
	unbroken = regexp.MustCompile(`[A-Za-z0-9+=_]+`)
)

// looksSecret errs towards yes: a fact is repeated in prompts for good.
func looksSecret(text string) bool {
	return secretShapes.MatchString(text) || slices.ContainsFunc(unbroken.FindAllString(text, -1), func(run string) bool {
		return len(run) >= minKeyLength && strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter)
	})
}
