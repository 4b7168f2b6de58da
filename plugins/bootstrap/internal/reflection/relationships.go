package reflection

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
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

func accountsOf(relationship elizago.Relationship) (accounts []account, err error) {
	data, err := json.Marshal(relationship.Metadata[keyAccounts])
	if err == nil {
		err = json.Unmarshal(data, &accounts)
	}
	return accounts, err
}

// bond is as much of a relationship as an audience may see.
type bond struct {
	source, target elizago.Entity
	tags           []string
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
		bonds, err := a.bonds(ctx)
		if err != nil || len(bonds) == 0 {
			return elizago.ProviderResult{}, err
		}
		text := describeBonds(bonds)
		return elizago.ProviderResult{
			Text:   "# Relationships\n" + text,
			Values: map[string]any{"relationships": text},
			Data:   map[string]any{"relationships": text},
		}, nil
	}),
}

func describeBonds(bonds []bond) string {
	lines := make([]string, len(bonds))
	for i, b := range bonds {
		lines[i] = fmt.Sprintf("- %s to %s: %s", nameOf(b.source), nameOf(b.target), line(strings.Join(b.tags, ", "), maxFactRunes))
	}
	return strings.Join(lines, "\n")
}

func (a audience) bonds(ctx context.Context) ([]bond, error) {
	relationships, err := a.rt.Store().Relationships(ctx, a.person)
	if err != nil {
		return nil, err
	}
	var bonds []bond
	for _, relationship := range relationships {
		b := bond{tags: a.visibleTags(relationship)}
		if len(b.tags) == 0 {
			continue
		}
		if b.source, err = a.entity(ctx, relationship.SourceID); err != nil {
			return nil, err
		}
		if b.target, err = a.entity(ctx, relationship.TargetID); err != nil {
			return nil, err
		}
		if bonds = append(bonds, b); len(bonds) == maxBonds {
			break
		}
	}
	return bonds, nil
}

func (a audience) visibleTags(relationship elizago.Relationship) []string {
	accounts, err := accountsOf(relationship)
	if err != nil {
		return nil // Without its origins, no tag is known to be safe.
	}
	return slices.DeleteFunc(relationship.Tags, func(tag string) bool {
		told := false
		for _, account := range accounts {
			if slices.Contains(account.Tags, tag) {
				if told = true; a.maySee(account.Teller, account.Room) {
					return false
				}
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
	people, err := a.participants(ctx, 0)
	if err != nil {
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
	accounts, err := accountsOf(relationship)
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
