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

// account is what one person said of a relationship in one room, at one time. A pair has one
// record for all rooms, so its metadata has to say where each tag came from.
type account struct {
	Teller elizago.ID `json:"entityId"`
	Room   elizago.ID `json:"roomId"`
	Tags   []string   `json:"tags"`
	// Sources are the messages that the tags were drawn from. The runtime deletes the account with any of them.
	Sources []elizago.ID `json:"sources,omitempty"`
}

var relationshipsProvider = elizago.Provider{
	Name:        "RELATIONSHIPS",
	Description: "How the person who is speaking is related to others",
	Dynamic:     true,
	Relevant: func(ctx context.Context, turn *elizago.Turn) bool {
		identities, _ := turn.Runtime.Identities(ctx, turn.Message.EntityID) // Without them there is nothing to offer.
		relationships, _ := audience{rt: turn.Runtime, identities: identities}.relationships(ctx)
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
	relationships, err := a.relationships(ctx)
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
func (r *reflector) storeLinks(ctx context.Context, a audience, m material, links []link) error {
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
		sources := m.sourcesOf(strings.Join(l.tags, " "))
		if source == "" || target == "" || source == target || source != a.person && target != a.person || m.isVoid(sources) {
			continue
		}
		pair := elizago.ScopedID(a.rt.AgentID(), string(source+target))
		if err := r.relationships.with(ctx, pair, func() error { return a.addTags(ctx, source, target, l.tags, sources) }); err != nil {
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

func (a audience) addTags(ctx context.Context, source, target elizago.ID, tags []string, sources []elizago.ID) error {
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
	var known []string
	for _, earlier := range accounts {
		if earlier.Teller == a.person && earlier.Room == a.room.ID {
			known = append(known, earlier.Tags...)
		}
	}
	told := account{Teller: a.person, Room: a.room.ID, Sources: sources}
	for _, written := range tags {
		tag := strings.ToLower(line(written, maxTagRunes))
		if len(known) >= maxTags || slices.Contains(known, tag) || looksSecret(written) {
			continue
		}
		known, told.Tags = append(known, tag), append(told.Tags, tag)
		if !slices.Contains(relationship.Tags, tag) {
			relationship.Tags = append(relationship.Tags, tag)
		}
	}
	if len(told.Tags) == 0 {
		return nil
	}
	if relationship.Metadata == nil {
		relationship.Metadata = map[string]any{}
	}
	relationship.Metadata[keyAccounts] = append(accounts, told)
	return a.rt.Store().PutRelationship(ctx, relationship)
}
