package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

const defaultPostTemplate = `{{bio}}
{{topics}}

{{postDirections}}

{{characterPostExamples}}

{{recentPosts}}

# Your task
Write one new post as {{agentName}}. Keep it short, and say something that none of the posts above has said.
Answer with <response><post>the post</post></response> and nothing else.`

func publishPost(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	room := event.Room
	if room.ID == "" {
		return incomplete(event, "Room.ID")
	}
	if err := enterRoom(ctx, rt, room, elizago.RoomFeed); err != nil {
		return err
	}
	state, err := rt.ComposeState(ctx, elizago.Memory{EntityID: rt.AgentID(), RoomID: room.ID}, elizago.Compose{})
	if err != nil {
		return err
	}
	post, err := writePost(ctx, rt, state)
	if err != nil {
		return err
	}
	recent, _ := state.Providers[recentMessagesProvider.Name].Data["recentMessages"].([]elizago.Memory)
	if slices.ContainsFunc(recent, func(earlier elizago.Memory) bool { return earlier.Content.Text == post.Text }) {
		return errors.New("the model repeated a recent post, so nothing was sent; emit the event again")
	}
	_, err = rt.Send(ctx, room.ID, post)
	return err
}

// writePost takes only what is inside <post>, so that a refusal is never published.
func writePost(ctx context.Context, rt elizago.Runtime, state elizago.State) (elizago.Content, error) {
	const name = "postCreationTemplate"
	character := rt.Character()
	state.Values["twitterUserName"] = cmp.Or(character.Username, character.Name)
	answer, err := askByTemplate(ctx, rt, name, cmp.Or(character.Templates[name], defaultPostTemplate), state.Values)
	if err != nil {
		return elizago.Content{}, err
	}
	fields, _ := elizago.ParseKeyValueXML(answer)
	if strings.TrimSpace(fields["post"]) == "" {
		return elizago.Content{}, errors.New("the model wrote no <post>, so nothing was sent; a postCreationTemplate must ask for <response><post>…</post></response>")
	}
	return elizago.Content{Text: fields["post"], Thought: fields["thought"], Extra: map[string]any{"type": "post"}}, nil
}
