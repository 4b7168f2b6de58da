package reflection

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	keyAccounts = "accounts"

	maxBonds    = 20
	maxTags     = 12
	maxTagRunes = 40
)

// account is what one person said of a relationship in one room. A pair has one
// record for all rooms, so its metadata has to say where each tag came from.
type account struct {
	Teller elizago.ID `json:"entityId"`
	Room   elizago.ID `json:"roomId"`
	Tags   []string   `json:"tags"`
}

var relationshipsProvider = elizago.Provider{
	Name:        "RELATIONSHIPS",
	Description: "How the person who is speaking is related to others",
	Dynamic:     true,
	Relevant: func(ctx context.Context, turn *elizago.Turn) bool {
		relationships, _ := turn.Runtime.Store().Relationships(ctx, turn.Message.EntityID) // Without them there is nothing to offer.
		return len(relationships) > 0
	},
	Get: provide(func(ctx context.Context, a audience, _ *elizago.Turn) (elizago.ProviderResult, error) {
		text, err := a.describeBonds(ctx)
		if err != nil || text == "" {
			return elizago.ProviderResult{}, err
		}
		return elizago.ProviderResult{
			Text:   "# Relationships\n" + text,
			Values: map[string]any{"relationships": text},
			Data:   map[string]any{"relationships": text},
		}, nil
	}),
}

// describeBonds lists as much of the person's relationships as the audience may see.
func (a audience) describeBonds(ctx context.Context) (string, error) {
	relationships, err := a.rt.Store().Relationships(ctx, a.person)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, relationship := range relationships {
		tags := a.visibleTags(relationship)
		if len(tags) == 0 {
			continue
		}
		ends, err := lookup.Entities(ctx, a.rt, relationship.SourceID, relationship.TargetID)
		if err != nil {
			return "", err
		}
		lines = append(lines, fmt.Sprintf("- %s to %s: %s", nameOf(ends[0]), nameOf(ends[1]), line(strings.Join(tags, ", "), maxFactRunes)))
		if len(lines) == maxBonds {
			break
		}
	}
	return strings.Join(lines, "\n"), nil
}

func (a audience) visibleTags(relationship elizago.Relationship) []string {
	accounts, err := lookup.Decode[[]account](relationship.Metadata[keyAccounts])
	if err != nil {
		return nil // Without its origins, no tag is known to be safe.
	}
	return slices.DeleteFunc(relationship.Tags, func(tag string) bool {
		told := false
		for _, account := range accounts {
			if slices.Contains(account.Tags, tag) {
				if a.maySee(account.Teller, account.Room) {
					return false
				}
				told = true
			}
		}
		// A tag that a plugin wrote counts as the source's private knowledge.
		return told || !a.maySee(relationship.SourceID, "")
	})
}

// storeLinks stores the relationships between the speaker and others in the room.
func (r *reflector) storeLinks(ctx context.Context, a audience, links []link) error {
	if len(links) == 0 {
		return nil
	}
	ids, idsErr := lookup.Participants(ctx, a.rt, a.room.ID)
	people, peopleErr := lookup.Entities(ctx, a.rt, ids...)
	if err := cmp.Or(idsErr, peopleErr); err != nil {
		return err
	}
	for _, l := range links {
		source, target := resolve(l.source, people), resolve(l.target, people)
		if source == "" || target == "" || source == target || source != a.person && target != a.person {
			continue
		}
		pair := elizago.ScopedID(a.rt.AgentID(), string(source+target))
		if err := r.relationships.with(ctx, pair, func() error { return a.addTags(ctx, source, target, l.tags) }); err != nil {
			return err
		}
	}
	return nil
}

// resolve finds the one person with that id or name, and otherwise nobody.
func resolve(written string, people []elizago.Entity) elizago.ID {
	written = strings.TrimPrefix(written, "@")
	matches := func(name string) bool { return strings.EqualFold(name, written) }
	var found []elizago.ID
	for _, person := range people {
		if matches(string(person.ID)) {
			return person.ID
		}
		if matches(nameOf(person)) || slices.ContainsFunc(person.Names, matches) {
			found = append(found, person.ID)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

func (a audience) addTags(ctx context.Context, source, target elizago.ID, tags []string) error {
	stored, err := a.rt.Store().Relationships(ctx, a.person)
	if err != nil {
		return err
	}
	relationship := elizago.Relationship{SourceID: source, TargetID: target}
	if i := slices.IndexFunc(stored, func(r elizago.Relationship) bool { return r.SourceID == source && r.TargetID == target }); i >= 0 {
		relationship = stored[i]
	}
	accounts, err := lookup.Decode[[]account](relationship.Metadata[keyAccounts])
	if err != nil {
		a.rt.Logger().Warn("a relationship is left alone, because a plugin has changed its "+keyAccounts, "source", source, "target", target)
		return nil
	}
	i := slices.IndexFunc(accounts, func(told account) bool { return told.Teller == a.person && told.Room == a.room.ID })
	if i < 0 {
		i, accounts = len(accounts), append(accounts, account{Teller: a.person, Room: a.room.ID})
	}
	told, changed := &accounts[i], false
	for _, written := range tags {
		tag := strings.ToLower(line(written, maxTagRunes))
		if len(told.Tags) >= maxTags || slices.Contains(told.Tags, tag) || looksSecret(written) {
			continue
		}
		told.Tags, changed = append(told.Tags, tag), true
		if !slices.Contains(relationship.Tags, tag) {
			relationship.Tags = append(relationship.Tags, tag)
		}
	}
	if !changed {
		return nil
	}
	if relationship.Metadata == nil {
		relationship.Metadata = map[string]any{}
	}
	relationship.Metadata[keyAccounts] = accounts
	return a.rt.Store().PutRelationship(ctx, relationship)
}
