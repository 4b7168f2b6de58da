package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	// maxContactDetails counts a person's details on all platforms, in one world.
	maxContactDetails = 32
	maxContactKey     = 64
	maxContactValue   = 512
)

type contactArgs struct {
	Platform string `json:"platform" jsonschema:"such as email or github"`
	Field    string `json:"field" jsonschema:"such as address or username"`
	Value    string `json:"value" jsonschema:"the detail itself, exactly as given; empty removes it"`
	Person   string `json:"person,omitempty" jsonschema:"omit for the speaker"`
}

func updateContact() elizago.Action {
	var saving sync.Mutex // One person may speak in two rooms at once, and a component is replaced whole.
	action := elizago.NewAction("UPDATE_CONTACT", "Save a contact detail that the person has given, such as an email address, a phone number or a username.", func(ctx context.Context, turn *elizago.Turn, args contactArgs) (elizago.Result, error) {
		args.Platform, args.Field = strings.ToLower(oneLine(args.Platform)), oneLine(args.Field)
		if err := args.check(); err != nil {
			return elizago.Result{}, err
		}
		person, err := contactOwner(ctx, turn, args.Person)
		if err != nil {
			return elizago.Result{}, err
		}
		saving.Lock()
		defer saving.Unlock()
		if err := saveContact(ctx, turn, person.ID, args); err != nil {
			return elizago.Result{}, err
		}
		return elizago.Result{
			Text:   fmt.Sprintf("Updated the %s %s of %s.", args.Platform, args.Field, displayName(person)),
			Values: map[string]any{"entityId": string(person.ID), "entityName": displayName(person), "componentType": args.Platform},
		}, nil
	})
	action.Similes = []string{"UPDATE_ENTITY"}
	action.Relevant, action.Verbatim = when(cue.Message.Contact), []string{"value"}
	return action
}

func (a contactArgs) check() error {
	switch {
	case a.Platform == "" || a.Field == "" || max(len(a.Platform), len(a.Field)) > maxContactKey:
		return fmt.Errorf("give a platform and a field of 1 to %d bytes each", maxContactKey)
	case len(a.Value) > maxContactValue:
		return fmt.Errorf("the value has %d bytes; shorten it to %d", len(a.Value), maxContactValue)
	}
	return nil
}

// contactOwner finds whose details are meant, if the asker may change them.
func contactOwner(ctx context.Context, turn *elizago.Turn, name string) (elizago.Entity, error) {
	asker, err := lookup.Entity(ctx, turn.Runtime, turn.Message.EntityID)
	if err != nil {
		return elizago.Entity{}, err
	}
	if name == "" || isAmong(name, append([]string{"me", string(asker.ID), displayName(asker)}, asker.Names...)) {
		return asker, nil
	}
	world, err := worldOf(ctx, turn)
	if err != nil {
		return elizago.Entity{}, err
	}
	if askersRole(ctx, turn, world) == elizago.RoleNone {
		return elizago.Entity{}, errors.New("only an owner or an admin may change another person's details; that person can ask for it themselves")
	}
	people, err := peopleIn(ctx, turn.Runtime, turn.Room.ID)
	if err != nil {
		return elizago.Entity{}, err
	}
	return findPerson(people, name)
}

func saveContact(ctx context.Context, turn *elizago.Turn, person elizago.ID, args contactArgs) error {
	store := turn.Runtime.Store()
	contacts, err := contactsOf(ctx, turn, person)
	if err != nil {
		return err
	}
	contact := elizago.EntityComponent{
		ID: contactID(turn, turn.Room.WorldID, person, args.Platform), EntityID: person, Type: args.Platform, WorldID: turn.Room.WorldID,
		SourceEntityID: turn.Message.EntityID, RoomID: turn.Room.ID, Data: map[string]any{}, CreatedAt: time.Now(),
	}
	others := 0
	var outdated []elizago.EntityComponent
	for _, stored := range contacts {
		_, hasField := stored.Data[args.Field]
		if hasField = hasField && stored.Type == args.Platform; hasField {
			delete(stored.Data, args.Field)
		}
		others += len(stored.Data)
		if stored.ID == contact.ID {
			maps.Copy(contact.Data, stored.Data)
			contact.CreatedAt = stored.CreatedAt
		} else if hasField {
			outdated = append(outdated, stored)
		}
	}
	if args.Value != "" {
		if others >= maxContactDetails {
			return fmt.Errorf("a person has at most %d contact details; remove one first", maxContactDetails)
		}
		contact.Data[args.Field] = args.Value
	}
	for _, c := range slices.Insert(outdated, 0, contact) {
		if len(c.Data) == 0 {
			err = store.DeleteComponent(ctx, c.ID)
		} else {
			err = store.PutComponent(ctx, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// contactID is derived, so that a conversation never overwrites a plugin's
// component, nor one world's admin what was said in another.
func contactID(turn *elizago.Turn, world, person elizago.ID, platform string) elizago.ID {
	return elizago.ScopedID(turn.Runtime.AgentID(), fmt.Sprintf("contact:%s:%s:%s", world, person, platform))
}

// contactsOf returns a person's details in this world. For the speaker it adds those that they gave anywhere, under any identity.
func contactsOf(ctx context.Context, turn *elizago.Turn, person elizago.ID) (contacts []elizago.EntityComponent, err error) {
	rt, identities, own := turn.Runtime, []elizago.ID{person}, person == turn.Message.EntityID
	if own {
		if identities, err = rt.Identities(ctx, person); err != nil {
			return nil, err
		}
	}
	contacts, err = lookup.Gather(identities, func(id elizago.ID) ([]elizago.EntityComponent, error) { return rt.Store().Components(ctx, id) })
	return slices.DeleteFunc(contacts, func(c elizago.EntityComponent) bool {
		counts := c.WorldID == turn.Room.WorldID || own && c.SourceEntityID == c.EntityID
		return !counts || c.ID != contactID(turn, c.WorldID, c.EntityID, c.Type)
	}), err
}

// describeOwnContacts has nothing to say where others could read it.
func describeOwnContacts(ctx context.Context, turn *elizago.Turn) ([]string, error) {
	if audience, err := turn.Audience(ctx); !audience.Private {
		return nil, err
	}
	contacts, err := contactsOf(ctx, turn, turn.Message.EntityID)
	var lines []string
	for _, contact := range contacts {
		for _, field := range slices.Sorted(maps.Keys(contact.Data)) {
			lines = append(lines, oneLine(fmt.Sprintf("%s %s: %v", contact.Type, field, contact.Data[field])))
		}
	}
	return lines, err
}
