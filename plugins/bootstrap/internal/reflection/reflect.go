package reflection

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// reflect learns from one person's messages in one room. An error means that
// they are worth another try.
func (r *reflector) reflect(ctx context.Context, rt elizago.Runtime, messages []elizago.Memory) error {
	last := messages[len(messages)-1]
	room, err := rt.Store().Room(ctx, last.RoomID)
	if err != nil {
		return lookup.IgnoreGone(err)
	}
	a, err := audienceOf(ctx, rt, last.EntityID, room)
	if err != nil {
		return err
	}
	m, err := a.gather(ctx, messages)
	if err != nil {
		return err
	}
	prompt, err := m.prompt(rt.Character())
	if err != nil {
		return err
	}
	request := elizago.ModelRequest{Prompt: prompt}
	if rt.Character().Templates[templateName] == "" {
		request.Grammar = grammar
	}
	response, err := rt.UseModel(ctx, elizago.TextSmall, request)
	if rejectsPrompt(err) {
		rt.Logger().Warn("the model refused a reflection, so its messages are passed over", "room", room.ID, "error", err)
		return nil
	} else if err != nil {
		return err
	}

	claims, links := readAnswer(response.Text)
	if len(claims)+len(links) == 0 {
		return nil
	}
	// A conversation that was deleted while the model wrote must leave nothing behind.
	if _, err := rt.Store().Memory(ctx, last.ID); err != nil {
		return lookup.IgnoreGone(err)
	}
	return errors.Join(a.storeFacts(ctx, m, claims), r.storeLinks(ctx, a, links))
}

// rejectsPrompt tells a refusal of these messages, which would recur, from an outage.
func rejectsPrompt(err error) bool {
	failure, ok := errors.AsType[*elizago.ModelError](err)
	return ok && (failure.Fault == elizago.FaultPromptTooLong || failure.Fault == elizago.FaultDeclined || failure.Status == http.StatusBadRequest)
}

func (a audience) gather(ctx context.Context, messages []elizago.Memory) (material, error) {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = line(message.Content.Text, maxMessageRunes)
	}
	speaker, speakerErr := lookup.Entity(ctx, a.rt, a.person)
	ids, idsErr := lookup.Participants(ctx, a.rt, a.room.ID)
	people, peopleErr := lookup.Entities(ctx, a.rt, first(ids, maxListedPeople)...)
	bonds, bondsErr := a.describeBonds(ctx)
	facts, factsErr := a.recall(ctx, strings.Join(texts, "\n"))
	cues, cuesErr := a.rt.Store().Memories(ctx, elizago.MemoryQuery{
		RoomID: a.room.ID, EntityID: a.rt.AgentID(), Before: messages[len(messages)-1].CreatedAt.Add(time.Millisecond), Limit: 2 * len(messages),
	})
	m := material{speaker: speaker, room: a.room, people: people, facts: facts, bonds: bonds, messages: messages, cues: cues}
	return m, cmp.Or(speakerErr, idsErr, peopleErr, bondsErr, factsErr, cuesErr)
}
