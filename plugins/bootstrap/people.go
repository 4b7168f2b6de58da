package bootstrap

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const maxEntities = 50

var entitiesProvider = elizago.Provider{
	Name:        "ENTITIES",
	Description: "Who is in this room, and saved contact details",
	Dynamic:     true,
	Relevant: func(ctx context.Context, turn *elizago.Turn) bool {
		contacts, _ := describeOwnContacts(ctx, turn) // Without them there is nothing to offer.
		return len(contacts) > 0 || inGroup(ctx, turn)
	},
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		ids, err := lookup.Participants(ctx, turn.Runtime, turn.Room.ID)
		entities, entitiesErr := lookup.Entities(ctx, turn.Runtime, first(ids, maxEntities)...)
		sender, senderErr := lookup.Entity(ctx, turn.Runtime, turn.Message.EntityID)
		contacts, contactsErr := describeOwnContacts(ctx, turn)
		if err := cmp.Or(err, entitiesErr, senderErr, contactsErr); err != nil {
			return elizago.ProviderResult{}, err
		}
		lines := describeEach(entities, describePerson)
		if unlisted := len(ids) - len(entities); unlisted > 0 {
			lines = append(lines, fmt.Sprintf("and %d more", unlisted))
		}
		text := join("\n\n", section("People in this room", bullets(lines)), section("Contact details of "+displayName(sender), bullets(contacts)))
		return elizago.ProviderResult{
			Text:   text,
			Values: map[string]any{"entities": text},
			Data:   map[string]any{"entitiesData": entities, "senderName": displayName(sender)},
		}, nil
	},
}

// maxCandidates is how many rooms, people or choices an error lists.
const maxCandidates = 10

// peopleIn returns the participants of a room and the others given, without the agent.
func peopleIn(ctx context.Context, rt elizago.Runtime, room elizago.ID, others ...elizago.ID) ([]elizago.Entity, error) {
	ids, err := lookup.Participants(ctx, rt, room)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(append(ids, others...), func(id elizago.ID) bool { return id == rt.AgentID() })
	slices.Sort(ids)
	return lookup.Entities(ctx, rt, slices.Compact(ids)...)
}

// findPerson never guesses between namesakes, since anyone can take any name.
func findPerson(people []elizago.Entity, name string) (elizago.Entity, error) {
	var matches []elizago.Entity
	for _, person := range people {
		if string(person.ID) == name {
			return person, nil
		}
		if isAmong(name, person.Names) {
			matches = append(matches, person)
		}
	}
	switch len(matches) {
	case 0:
		return elizago.Entity{}, fmt.Errorf("nobody here is called %.64q; give the whole name of someone in this room", name)
	case 1:
		return matches[0], nil
	}
	return elizago.Entity{}, fmt.Errorf("%d people here are called %.64q; ask which is meant, and give the id: %s",
		len(matches), name, strings.Join(describeEach(first(matches, maxCandidates), describePerson), "; "))
}

func describePerson(person elizago.Entity) string {
	var aliases string
	if len(person.Names) > 1 {
		aliases = "also " + oneLine(strings.Join(person.Names[1:], ", "))
	}
	return displayName(person) + " (" + join("; ", aliases, "id "+string(person.ID)) + ")"
}

// isAmong matches a whole name, in any case, and with or without its @ or #.
func isAmong(name string, names []string) bool {
	bare := func(name string) string { return strings.TrimLeft(strings.TrimSpace(name), "@#") }
	name = bare(name)
	return name != "" && slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(bare(known), name) })
}
