package bootstrap

import (
	"context"
	"fmt"

	"github.com/elizago/elizago"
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
		store := turn.Runtime.Store()
		ids, err := participantIDs(ctx, store, turn.Room.ID)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		entities, err := loadEntities(ctx, store, first(ids, maxEntities))
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		sender, err := orZero(store.Entity(ctx, turn.Message.EntityID))
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		contacts, err := describeOwnContacts(ctx, turn)
		if err != nil {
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
