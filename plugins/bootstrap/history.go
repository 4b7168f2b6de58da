package bootstrap

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

var recentMessagesProvider = elizago.Provider{
	Name:        "RECENT_MESSAGES",
	Description: "The conversation so far",
	Position:    100,
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		messages, err := history(ctx, turn)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		names, err := authors(ctx, turn.Runtime, messages)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		elsewhere, err := interactions(ctx, turn)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		lines, chat := make([]string, len(messages)), make([]elizago.ChatMessage, 0, len(messages))
		for i, message := range messages {
			said := describeContent(message.Content)
			if message.ID == turn.Message.ID {
				said = join("\n", said, quoteAttachments(message.Content))
			}
			lines[i] = attribute(names[message.EntityID], said)
			switch {
			case message.EntityID == turn.Runtime.AgentID():
				chat = append(chat, elizago.ChatMessage{Role: elizago.ChatAssistant, Text: said, Opaque: opaqueOf(message)})
			case turn.Room.Type.Direct() && len(names) == 2: // The SPEAKER provider has the name.
				chat = append(chat, elizago.ChatMessage{Role: elizago.ChatUser, Text: said})
			default:
				chat = append(chat, elizago.ChatMessage{Role: elizago.ChatUser, Text: lines[i]})
			}
		}
		text := section("Conversation", strings.Join(lines, "\n"))
		interacted := strings.Join(describeEach(elsewhere, func(message elizago.Memory) string {
			return attribute(names[message.EntityID], describeContent(message.Content))
		}), "\n")
		return elizago.ProviderResult{
			Text:     text,
			Messages: chat,
			Values: map[string]any{
				"recentMessages": text, "recentPosts": text, "senderName": names[turn.Message.EntityID],
				"recentMessage":      attribute(names[turn.Message.EntityID], turn.Message.Content.Text),
				"recentInteractions": interacted, "recentMessageInteractions": interacted, "recentPostInteractions": interacted,
				"recentActionResults": describeSteps(turn.Steps),
			},
			Data: map[string]any{"recentMessages": messages, "recentInteractions": elsewhere, "actionResults": actionResults(turn.Steps)},
		}, nil
	},
}

// opaqueOf returns what the vendor of the model that wrote a reply wants back with it, if anything.
func opaqueOf(reply elizago.Memory) json.RawMessage {
	encoded, _ := reply.Metadata[elizago.MetadataOpaque].(string)
	if opaque, err := base64.StdEncoding.DecodeString(encoded); err == nil && json.Valid(opaque) {
		return opaque
	}
	return nil
}

// history returns the conversation, oldest first. While the turn has not spoken
// it ends with the message being answered, if there is one.
func history(ctx context.Context, turn *elizago.Turn) ([]elizago.Memory, error) {
	messages, err := storedHistory(ctx, turn)
	if err != nil || len(turn.Replies) > 0 || turn.Message.ID == "" && turn.Message.Content.Text == "" {
		return messages, err
	}
	messages = slices.DeleteFunc(messages, func(m elizago.Memory) bool { return m.ID == turn.Message.ID })
	return append(messages, turn.Message), nil
}

const (
	conversationLength = "CONVERSATION_LENGTH"
	// roomLength is the key in a room's metadata that replaces CONVERSATION_LENGTH there.
	roomLength = "conversationLength"
	maxLength  = 10_000
)

// storedHistory returns from one to two times CONVERSATION_LENGTH of the room's messages, oldest first.
func storedHistory(ctx context.Context, turn *elizago.Turn) ([]elizago.Memory, error) {
	length, err := lookup.Number(turn.Runtime, conversationLength, 1, maxLength)
	if err != nil || turn.Room.ID == "" {
		return nil, err
	}
	if own, ok := turn.Room.Metadata[roomLength].(float64); ok && own >= 1 {
		length = int(min(own, maxLength))
	}
	messages, err := turn.Runtime.Store().Memories(ctx, elizago.MemoryQuery{RoomID: turn.Room.ID, Limit: 2 * length})
	if err != nil {
		return nil, err
	}
	slices.Reverse(messages)
	if len(messages) == 2*length {
		messages = messages[anchor(messages[:length+1], turn.Runtime.AgentID()):]
	}
	return messages, nil
}

// anchor chooses where the history starts. A window that slid with every message
// would defeat a prompt cache. The message with the lowest hash stays the choice
// until it ages out or a lower one arrives, and finding it takes no stored state.
func anchor(candidates []elizago.Memory, agent elizago.ID) int {
	best, lowest := len(candidates)-1, ^uint32(0)
	for i, message := range candidates {
		if hash := crc32.ChecksumIEEE([]byte(message.ID)); hash < lowest && message.EntityID != agent {
			best, lowest = i, hash
		}
	}
	return best
}

func authors(ctx context.Context, rt elizago.Runtime, messages []elizago.Memory) (map[elizago.ID]string, error) {
	names := map[elizago.ID]string{rt.AgentID(): rt.Character().Name}
	for _, message := range messages {
		if _, known := names[message.EntityID]; known {
			continue
		}
		entity, err := lookup.Entity(ctx, rt, message.EntityID)
		if err != nil {
			return nil, err
		}
		names[message.EntityID] = displayName(entity)
	}
	return names, nil
}

const nameless = "User"

func displayName(entity elizago.Entity) string { return cmp.Or(oneLine(entity.Name()), nameless) }

// attribute indents the further lines of a message, so that none can pass for another speaker's.
func attribute(name, text string) string {
	return name + ": " + strings.ReplaceAll(text, "\n", "\n  ")
}

func describeContent(content elizago.Content) string {
	text := content.Text
	for _, attachment := range content.Attachments {
		text = join("\n", text, "[Attached: "+labelAttachment(attachment)+"]")
	}
	return text
}

const (
	maxInteractionRooms = 5
	maxInteractions     = 20
)

// interactions returns what the asker and the agent said to each other in other
// rooms, oldest first. Where others would read it, it returns nothing.
func interactions(ctx context.Context, turn *elizago.Turn) ([]elizago.Memory, error) {
	rt, asker, found := turn.Runtime, turn.Message.EntityID, []elizago.Memory{}
	if !showsInteractions(rt.Character()) {
		return found, nil
	}
	audience, err := turn.Audience(ctx)
	if err != nil {
		return nil, err
	}
	rooms, err := audience.Rooms(ctx, rt.Store())
	if err != nil {
		return nil, err
	}
	rooms = slices.DeleteFunc(rooms, func(room elizago.Room) bool { return room.ID == turn.Room.ID })
	for _, room := range last(rooms, maxInteractionRooms) {
		messages, err := rt.Store().Memories(ctx, elizago.MemoryQuery{RoomID: room.ID, Limit: maxInteractions})
		if err != nil {
			return nil, err
		}
		asked := map[elizago.ID]bool{}
		for _, message := range slices.Backward(messages) {
			asked[message.ID] = message.EntityID == asker
			if asked[message.ID] || message.EntityID == rt.AgentID() && asked[message.Content.InReplyTo] {
				found = append(found, message)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b elizago.Memory) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return last(found, maxInteractions), nil
}

// showsInteractions spares every other agent the reads: only a template can show them.
func showsInteractions(character elizago.Character) bool {
	for _, template := range character.Templates {
		if strings.Contains(template, "Interactions") {
			return true
		}
	}
	return false
}
