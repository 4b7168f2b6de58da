package bootstrap

import (
	"cmp"
	"context"
	"fmt"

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
