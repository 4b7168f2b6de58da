package telegram

import (
	"strings"
	"testing"

	"github.com/elizago/elizago"
	ct "github.com/elizago/elizago/connector/connectortest"
	"github.com/elizago/elizago/plugintest"
)

func prepare(t *testing.T, settings ...map[string]string) (*botAPI, *ct.Agent) {
	t.Parallel()
	api := newBotAPI(t)
	return api, ct.NewAgent(t, Plugin(), api, settings...)
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q is in:\n%s", part, text)
	}
}

func TestForwardIsReadButNotCreditedToItsSender(t *testing.T) {
	api, agent := prepare(t, map[string]string{"REFLECTION_INTERVAL": "1"})
	h, reflections := agent.Start(), make(chan string, 1)
	h.ScriptModel(elizago.TextSmall, func(request elizago.ModelRequest) (elizago.ModelResponse, error) {
		reflections <- request.Prompt
		return elizago.ModelResponse{Text: "<response></response>"}, nil
	})
	for writer, origin := range map[string]object{
		"Bob":    {"type": "user", "sender_user": people[ct.Bob]},
		"Carol":  {"type": "hidden_user", "sender_user_name": "Carol"},
		"Team":   {"type": "chat", "sender_chat": chats[ct.Group]},
		"Weekly": {"type": "channel", "chat": object{"id": -5, "type": "channel", "title": "Weekly"}},
	} {
		api.write(ct.Direct, ct.Ann, object{"text": "I am a vegan, says " + writer, "forward_origin": origin})
		api.Expect(t, "OK.")
		wantIn(t, h.Prompt(), "Forwarded message, written by "+writer, "I am a vegan, says "+writer)
	}
	api.tell("Summarise those, please")
	api.Expect(t, "OK.")
	wantIn(t, h.Prompt(), "I am a vegan, says Bob", "I am a vegan, says Weekly")
	reflection := ct.Next(t, reflections)
	wantIn(t, reflection, "Ann: Summarise those")
	wantNotIn(t, reflection, "vegan")
}

func TestMentionInAForwardIsNone(t *testing.T) {
	api, _ := start(t)
	api.write(ct.Group, ct.Ann, object{
		"text": "@ada_bot and @Tester", "entities": []object{{"type": "mention", "offset": 0, "length": 8}},
		"forward_origin": object{"type": "user", "sender_user": people[ct.Bob]},
	})
	api.Write(ct.Message{Chat: ct.Group, From: ct.Ann, Text: "hi", Mentions: true})
	api.Expect(t, "👋 @Ada_Bot hi")
}

func TestAlbumIsOneMessageAcrossARestart(t *testing.T) {
	api, agent := prepare(t)
	part := func(name, caption string) {
		api.write(ct.Direct, ct.Ann, object{"media_group_id": "1", "document": api.document(name, "Words of "+name), "caption": caption})
	}
	h := agent.Start()
	part("a.txt", "")
	api.Write(ct.Message{Chat: ct.Group, From: ct.Bob, Text: "hi", Mentions: true})
	part("b.txt", "Compare these")
	if post := api.Expect(t, "OK."); post.Chat != ct.Group {
		t.Fatalf("the album came ahead of another chat: %+v", post)
	}
	h.Stop()

	part("c.txt", "")
	h = agent.Start()
	h.Script(plugintest.Say("Compared."), plugintest.Say("Next."))
	api.Expect(t, "Compared.")
	wantIn(t, h.Prompt(), "Compare these", "Words of a.txt", "Words of b.txt", "Words of c.txt")
	api.tell("Thanks")
	api.Expect(t, "Next.")
	wantIn(t, h.Prompt(), "Thanks")
}

func TestRichMessageIsRead(t *testing.T) {
	api, agent := prepare(t)
	h := agent.Start()
	paragraph := func(text ...any) object { return object{"type": "paragraph", "text": text} }
	api.write(ct.Group, ct.Ann, object{"rich_message": object{"blocks": []object{
		{"type": "heading", "size": 1, "text": "Plan"},
		paragraph(object{"type": "mention", "text": "@ada_bot", "username": "ada_bot"}, ", see ",
			object{"type": "url", "url": "https://example.com", "text": object{"type": "bold", "text": "this"}},
			object{"type": "custom_emoji", "custom_emoji_id": "1", "alternative_text": "🙂"}),
		{"type": "divider"},
		{"type": "list", "items": []object{
			{"label": "1.", "type": "1", "blocks": []object{paragraph("Pack")}},
			{"label": "2.", "has_checkbox": true, "is_checked": true, "blocks": []object{paragraph("Pay")}},
		}},
		{"type": "table", "caption": "Costs", "cells": [][]object{{{}, {"text": "Price"}}, {{"text": "Tent"}, {"text": "40"}}}},
		{"type": "details", "summary": "More", "blocks": []object{{"type": "pre", "language": "go", "text": "x := 1"}}},
		{"type": "blockquote", "credit": "Bob", "blocks": []object{{"type": "mathematical_expression", "expression": "a^2"}}},
		{"type": "document", "document": api.document("list.txt", "Buy oats."), "caption": object{"text": "The list"}},
		{"type": "of_next_year", "text": "New"},
	}}})
	api.Expect(t, "OK.")
	stored, err := h.Runtime.Store().Memories(t.Context(), elizago.MemoryQuery{RoomID: roomID(h, "-"+ct.Group), OldestFirst: true, Limit: 1})
	want := "# Plan\n\n@ada_bot, see [this](https://example.com)🙂\n\n1. Pack\n2. [x] Pay\n\n|  | Price |\n| Tent | 40 |\nCosts\n\n" +
		"More\n```go\nx := 1\n```\n\n> a^2\n> Bob\n\nThe list\n\nNew"
	if err != nil || stored[0].Content.Text != want {
		t.Errorf("the message is %+v, %v", stored, err)
	}
	wantIn(t, h.Prompt(), "Buy oats.")
}

func TestDirectMessagesOfAChannel(t *testing.T) {
	api, agent := prepare(t)
	h := agent.Start()
	asks := func(person, text string) string {
		t.Helper()
		api.write(channelInbox, person, object{"text": text, "direct_messages_topic": object{"topic_id": people[person]["id"], "user": people[person]}})
		if post := api.Expect(t, "OK."); post.Chat != channelInbox+"/"+person {
			t.Errorf("the answer is in %s", post.Chat)
		}
		return h.Prompt()
	}
	api.tell("My locker code is 4711")
	api.Expect(t, "OK.")
	asks(ct.Bob, "My locker code is 1234")
	api.write(channelInbox, ct.Bob, object{"text": "An admin here", "direct_messages_topic": object{"topic_id": 7, "user": people[ct.Ann]}})
	prompt := asks(ct.Ann, "What is my locker code?")
	wantIn(t, prompt, "An admin here")
	wantNotIn(t, prompt, "1234")

	room, err := h.Runtime.Store().Room(t.Context(), roomID(h, "-"+channelInbox+"-"+ct.Bob))
	if err != nil {
		t.Fatal(err)
	}
	if audience, err := elizago.AudienceOf(t.Context(), h.Runtime, roomID(h, ct.Bob), room); err != nil || audience.Private {
		t.Errorf("the channel's admins could read what Bob has said elsewhere (error %v)", err)
	}
	if _, err := h.Runtime.Send(t.Context(), room.ID, elizago.Content{Attachments: []elizago.Attachment{{URL: "data:,a"}}}); err != nil {
		t.Fatal(err)
	}
	if post := api.Expect(t, ""); post.Chat != channelInbox+"/"+ct.Bob {
		t.Errorf("the file is in %s", post.Chat)
	}
}
