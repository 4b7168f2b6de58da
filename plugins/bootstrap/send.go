package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
)

type sendArgs struct {
	To   string `json:"to" jsonschema:"a room's name or id, or a person's name"`
	Text string `json:"text"`
}

func sendMessage() elizago.Action {
	action := elizago.NewAction("SEND_MESSAGE", "Send a message to another room or person.", send)
	action.Similes = []string{"DM", "MESSAGE", "SEND_DM", "POST_MESSAGE"}
	verdicts, _ := lru.New[reachKey, reachVerdict](maxVerdicts) // It only refuses a size below 1.
	action.Validate, action.Relevant = reachCheck{verdicts}.validate, when(cue.Message.Send)
	return action
}

func send(ctx context.Context, turn *elizago.Turn, args sendArgs) (elizago.Result, error) {
	target, err := findDestination(ctx, turn, args.To)
	if err != nil {
		return elizago.Result{}, err
	}
	if _, err := turn.Runtime.Send(ctx, target.room.ID, elizago.Content{Text: args.Text, Actions: []string{"SEND_MESSAGE"}}); err != nil {
		return elizago.Result{}, err
	}
	return elizago.Result{Text: "Sent to " + target.String() + ".", Values: map[string]any{"targetRoomId": string(target.room.ID)}}, nil
}

// destination is a room, and the names by which it can be asked for.
type destination struct {
	room  elizago.Room
	names []string
}

func (d destination) String() string {
	return join(" ", oneLine(join("", first(d.names, 1)...)), "("+d.room.Source+" room "+string(d.room.ID)+")")
}

func findDestination(ctx context.Context, turn *elizago.Turn, name string) (destination, error) {
	world, err := worldOf(ctx, turn)
	if err != nil {
		return destination{}, err
	}
	rooms, err := askersRooms(ctx, turn, world)
	if err != nil {
		return destination{}, err
	}
	var all, matches []destination
	for _, room := range deliverable(turn, rooms) {
		candidate, err := nameDestination(ctx, turn, room)
		if err != nil || string(room.ID) == name {
			return candidate, err
		}
		all = append(all, candidate)
		if isAmong(name, candidate.names) {
			matches = append(matches, candidate)
		}
	}
	private := inPrivate(ctx, turn)
	list := func(destinations []destination) string {
		if !private {
			// Others read the answer, so it names only the groups of this world that the speaker has named.
			destinations = slices.DeleteFunc(slices.Clone(destinations), func(d destination) bool {
				return d.room.Type.Direct() || d.room.WorldID != turn.Room.WorldID || !isAmong(name, d.names)
			})
		}
		if len(destinations) == 0 {
			return "none that can be named here; ask in a direct conversation"
		}
		return strings.Join(describeEach(first(destinations, maxCandidates), destination.String), "; ")
	}
	switch {
	case len(all) == 0:
		return destination{}, errNowhereToSend
	case len(matches) == 0:
		return destination{}, fmt.Errorf("%.64q is not a room that this person may send to; these are: %s", name, list(all))
	case len(matches) > 1:
		return destination{}, fmt.Errorf("%d rooms go by %.64q; ask which is meant, and give its id: %s", len(matches), name, list(matches))
	}
	return matches[0], nil
}

// nameDestination lets a direct room go by the names of the person in it.
func nameDestination(ctx context.Context, turn *elizago.Turn, room elizago.Room) (destination, error) {
	names := []string{room.Name}
	if room.Type.Direct() {
		people, err := peopleIn(ctx, turn.Runtime, room.ID)
		if err != nil {
			return destination{}, err
		}
		for _, person := range people {
			names = append(names, person.Names...)
			if person.ID == turn.Message.EntityID {
				names = append(names, "me")
			}
		}
	}
	return destination{room, slices.DeleteFunc(append(names, room.ChannelID), func(name string) bool { return name == "" })}, nil
}

// deliverable keeps the other rooms that a sender serves. Seen from one direct
// room, the nameless ones on its platform are only more sessions of the same kind.
func deliverable(turn *elizago.Turn, rooms []elizago.Room) []elizago.Room {
	here, senders := turn.Room, turn.Runtime.Senders()
	return slices.DeleteFunc(rooms, func(room elizago.Room) bool {
		session := here.Type.Direct() && room.Type.Direct() && room.Source == here.Source && room.Name == ""
		served := slices.ContainsFunc(senders, func(sender elizago.Sender) bool { return sender.Source == room.Source })
		return room.ID == here.ID || room.Type == elizago.RoomSelf || session || !served
	})
}

var errNowhereToSend = errors.New("this person is in no other room that the agent can send to")

const (
	// manyRooms is more than is worth listing on every turn.
	manyRooms       = 16
	verdictLifetime = time.Minute
	maxVerdicts     = 4096
)

// reachCheck decides whether SEND_MESSAGE is offered. For someone with many rooms
// it remembers the answer for a while. It grants nothing: the handler looks again.
type reachCheck struct {
	verdicts *lru.Cache[reachKey, reachVerdict]
}

// reachKey leaves out the room, so that a person's many sessions share one verdict.
type reachKey struct {
	agent, asker, governedWorld elizago.ID
	source                      string
	roomType                    elizago.RoomType
}

type reachVerdict struct {
	refusal error
	expires time.Time
}

func (c reachCheck) validate(ctx context.Context, turn *elizago.Turn) error {
	if len(turn.Runtime.Senders()) == 0 {
		return errNowhereToSend
	}
	world, err := worldOf(ctx, turn)
	if err != nil {
		return err
	}
	key := reachKey{agent: turn.Runtime.AgentID(), asker: turn.Message.EntityID, source: turn.Room.Source, roomType: turn.Room.Type}
	if world.ID != "" && askersRole(ctx, turn, world) != elizago.RoleNone {
		key.governedWorld = world.ID
	}
	if verdict, ok := c.verdicts.Get(key); ok && time.Now().Before(verdict.expires) {
		return verdict.refusal
	}
	rooms, err := askersRooms(ctx, turn, world)
	if err != nil {
		return err
	}
	verdict, costly := reachVerdict{expires: time.Now().Add(verdictLifetime)}, len(rooms) > manyRooms
	if len(deliverable(turn, rooms)) == 0 {
		verdict.refusal = errNowhereToSend
	}
	if costly {
		c.verdicts.Add(key, verdict)
	}
	return verdict.refusal
}
