// Package zone knows the time zones of an agent and of its people.
package zone

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	setting = "TIMEZONE"
	// An entity's metadata has the zone that its client last sent, and the one that the person told.
	keySent = "timezone"
	keyTold = "statedTimezone"
)

// AddTo gives a plugin the setting, and has it note the zones that clients send.
func AddTo(plugin *elizago.Plugin) {
	plugin.Parameters = append(plugin.Parameters, elizago.Parameter{
		Name: setting, Description: "The time zone of the agent, and of people whose own is unknown, such as Europe/Oslo; else TZ, else UTC",
	})
	plugin.Events = append(plugin.Events, elizago.EventHandler{On: elizago.EventMessageReceived, Handle: noteSent})
}

// Check refuses a bad TIMEZONE. A TZ that cannot be read is only logged, as it was not set for us.
func Check(rt elizago.Runtime) error {
	if name := rt.Setting(setting); name.IsSet() {
		if _, err := Parse(name.String()); err != nil {
			return fmt.Errorf("setting %s: %w", setting, err)
		}
	} else if tz := rt.Setting("TZ"); tz.IsSet() && fromTZ(tz.String()) == nil {
		rt.Logger().Warn("TZ names no known time zone, so the agent's is UTC; set TIMEZONE to a name such as Europe/Oslo", "TZ", tz.String())
	}
	return nil
}

// OfAgent returns the agent's zone.
func OfAgent(rt elizago.Runtime) *time.Location {
	var zone *time.Location
	if name := rt.Setting(setting); name.IsSet() {
		zone, _ = Parse(name.String()) // Check has reported it.
	} else if tz := rt.Setting("TZ"); tz.IsSet() {
		zone = fromTZ(tz.String())
	}
	if zone == nil {
		return time.UTC
	}
	return zone
}

// Of returns a person's zone, or else the agent's. It is never nil, even with an error.
func Of(ctx context.Context, rt elizago.Runtime, person elizago.ID) (*time.Location, error) {
	identities, err := lookup.Person(ctx, rt, person)
	for _, key := range []string{keyTold, keySent} {
		for _, entity := range identities {
			if zone := in(entity.Metadata, key); zone != nil {
				return zone, nil
			}
		}
	}
	return OfAgent(rt), err
}

// in returns the first zone that metadata names under one of the keys, or nil.
func in(metadata map[string]any, keys ...string) *time.Location {
	for _, key := range keys {
		if name, ok := metadata[key].(string); ok {
			if zone := Load(name); zone != nil {
				return zone
			}
		}
	}
	return nil
}

// Tell records the zone that a person says they are in, which no client overrules. Nil takes it back.
func Tell(ctx context.Context, rt elizago.Runtime, person elizago.ID, zone *time.Location) error {
	identities, err := lookup.Person(ctx, rt, person)
	for i := 1; i < len(identities) && err == nil; i++ {
		if identities[i].Metadata[keyTold] != nil { // It is outdated.
			err = record(ctx, rt, identities[i].ID, keyTold, nil)
		}
	}
	if err != nil {
		return err
	}
	return record(ctx, rt, person, keyTold, zone)
}

func noteSent(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	sent := in(event.Message.Metadata, "timezone", "timeZone")
	if sent == nil {
		return nil
	}
	// Most messages repeat it, and need not line up for a write.
	author, err := lookup.Entity(ctx, rt, event.Message.EntityID)
	if err != nil || author.Metadata[keySent] == sent.String() {
		return err
	}
	return record(ctx, rt, author.ID, keySent, sent)
}

func record(ctx context.Context, rt elizago.Runtime, person elizago.ID, key string, zone *time.Location) error {
	return lookup.Atomic(rt).UpdateEntity(ctx, person, func(entity *elizago.Entity, _ bool) error {
		metadata := map[string]any{}
		maps.Copy(metadata, entity.Metadata)
		delete(metadata, key)
		if zone != nil {
			metadata[key] = zone.String()
		}
		entity.Metadata = metadata
		return nil
	})
}

// Label names the zone of a time. A zone's name tells where someone lives, so others get only its offset.
func Label(t time.Time, private bool) string {
	_, seconds := t.Zone()
	offset, name := offsetName(seconds), t.Location().String()
	if !private || name == offset {
		return offset
	}
	return offset + " (" + name + ")"
}
