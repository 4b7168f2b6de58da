package bootstrap_test

import (
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func TestSilence(t *testing.T) {
	g := newGuild(t)
	for action, status := range map[string]elizago.Status{"IGNORE": elizago.StatusIgnored, "NONE": elizago.StatusCompleted} {
		g.Script(plugintest.Call(action, nil))
		outcome := g.Send("bye")
		g.equal(outcome.Status, status)
		g.equal(outcome.Text(), "")
	}
}

func TestReplyTemplateSeesResults(t *testing.T) {
	g := newGuild(t, withTemplate("replyTemplate", "{{agentName}} knows {{actionResults}}"))
	g.Script(plugintest.Call("UPDATE_CONTACT", fields{"platform": "email", "field": "address", "value": "u@example.com"}),
		plugintest.Call("REPLY", nil), plugintest.Say("<response><text>Noted.</text></response>"))
	g.equal(g.Send("save my address, u@example.com").Text(), "Noted.")
	g.has(g.Prompt(), "Tester knows", "Updated the email address")
}

func TestFollowAndUnfollow(t *testing.T) {
	g := newGuild(t)
	g.has(g.ask("follow", "FOLLOW_ROOM", nil), "always answered")
	g.has(g.as(g.mel, g.hall).ask("stop", "UNFOLLOW_ROOM", nil), "not followed")
	g.equal(g.ask("follow", "FOLLOW_ROOM", nil), "")
	g.equal(g.Send("anyone?").Text(), "OK.")
	g.has(g.ask("follow", "FOLLOW_ROOM", nil), "followed already")
	g.equal(g.ask("stop", "UNFOLLOW_ROOM", nil), "")
	g.equal(g.Send("anyone?").Status, elizago.StatusIgnored)
}

func TestMuteAndUnmuteADirectRoom(t *testing.T) {
	g := newGuild(t)
	g.has(g.ask("speak", "UNMUTE_ROOM", nil), "not muted")
	g.Script(plugintest.Call("MUTE_ROOM", nil))
	g.equal(g.Send("be quiet").Text(), "")
	g.equal(g.Send("hello?").Status, elizago.StatusIgnored)
	g.Script(plugintest.Call("UNMUTE_ROOM", nil))
	g.Send("Tester, come back")
	g.equal(g.Send("hello?").Text(), "OK.")
}

func TestSendMessage(t *testing.T) {
	g := newGuild(t)
	send := func(to string) string { return g.ask("pass it on", "SEND_MESSAGE", fields{"to": to, "text": "hi"}) }
	g.has(send("hall"), "in no other room")

	staff, games := g.room("staff", elizago.RoomGroup, g.olga), g.room("games", elizago.RoomGroup, g.mel)
	private := g.room("", elizago.RoomDM, g.olga)
	unserved := elizago.Room{ID: elizago.NewID(), Name: "fax", Type: elizago.RoomGroup, Source: "fax"}
	g.must(g.Runtime.Connect(t.Context(), elizago.Connection{Entity: g.mel, Room: unserved}))
	g.as(g.mel, g.hall)
	g.equal(send("#Games"), "")
	for _, to := range []string{"staff", string(staff.ID), "Olga", "fax"} {
		g.has(send(to), "is not a room that this person may send to")
	}
	g.room("games", elizago.RoomGroup, g.mel)
	hidden := g.room("games", elizago.RoomGroup, g.olga)
	refusal := send("games")
	g.has(refusal, "2 rooms", string(games.ID))
	g.lacks(refusal+send("nowhere"), string(hidden.ID), "staff")

	g.as(g.ann, g.hall)
	g.equal(send("staff")+send("Olga"), "")
	g.equal([]string{g.said(games), g.said(staff), g.said(private), g.said(hidden)}, []string{"hi", "hi", "hi", ""})
}

func TestUpdateContact(t *testing.T) {
	g := newGuild(t)
	update := func(person, field, value string) string {
		return g.ask("save "+value, "UPDATE_CONTACT", fields{"person": person, "platform": "GitHub", "field": field, "value": value})
	}
	g.as(g.mel, g.hall)
	g.equal(update("", "username", "mel42"), "")
	g.has(update("Olga", "username", "evil"), "only an owner or an admin")
	g.has(update("", "", "x"), "give a platform and a field")
	g.has(g.ask("hello", "UPDATE_CONTACT", fields{"platform": "email", "field": "address", "value": "mel@example.com"}), "nobody gave that value")
	g.as(g.ann, g.hall)
	g.equal(update("mel", "team", "docs"), "")
	components, err := g.store.Components(t.Context(), g.mel.ID)
	g.must(err)
	g.equal(components[0].Type, "github")
	g.equal(components[0].Data, fields{"username": "mel42", "team": "docs"})

	g.lacks(g.as(g.mel, g.hall).compose("ENTITIES").Text, "username: mel42")
	g.as(g.mel, g.room("", elizago.RoomDM, g.mel))
	g.equal(update("Mel", "team", ""), "")
	text := g.compose("ENTITIES").Text
	g.has(text, "github username: mel42")
	g.lacks(text, "- github team")
}

func TestUpdateRole(t *testing.T) {
	g := newGuild(t)
	update := func(text, person, role string) string {
		return g.ask(text, "UPDATE_ROLE", fields{"person": person, "role": role})
	}
	for _, asker := range []elizago.Entity{g.mel, g.ann} {
		g.as(asker, g.hall)
		g.has(update("make Mel owner", "Mel", "OWNER"), "only an owner")
	}
	g.as(g.olga, g.hall)
	g.has(update("good morning", "Mel", "OWNER"), "to confirm it, the owner must write")
	g.has(update("make Mel king", "Mel", "KING"), "not a role")
	g.has(update("make Zed admin", "Zed", "ADMIN"), "nobody here")
	g.equal(g.storedWorld().Role(g.mel.ID), elizago.RoleNone)
	g.equal(update("make Mel owner", "mel", "owner"), "")
	g.as(g.mel, g.hall)
	g.has(update("demote Olga", "Olga", "NONE"), "cannot be demoted")
	g.equal(update("demote Ann", "Ann", "NONE"), "")
	g.equal(g.storedWorld().Role(g.ann.ID), elizago.RoleNone)
	g.must(g.Runtime.Connect(t.Context(), elizago.Connection{Entity: named("Ann"), Room: g.hall}))
	g.has(update("make Ann admin", "Ann", "ADMIN"), "2 people")
}

func TestRoleChangesInParallelRoomsAreAllKept(t *testing.T) {
	g := newGuild(t)
	runs := map[elizago.ID]elizago.Run{}
	for range 12 {
		bob := named("Bob")
		g.as(g.olga, g.room("side", elizago.RoomGroup, g.olga, bob))
		call := &elizago.Call{Action: "UPDATE_ROLE", Args: []byte(`{"person":"` + bob.ID + `","role":"ADMIN"}`)}
		run, err := g.Runtime.Submit(t.Context(), elizago.Incoming{Message: g.Message("make Bob admin"), Call: call})
		g.must(err)
		runs[bob.ID] = run
	}
	for bob, run := range runs {
		_, err := run.Wait(t.Context())
		g.must(err)
		g.equal(g.storedWorld().Role(bob), elizago.RoleAdmin)
	}
}

func TestUpdateSettings(t *testing.T) {
	const secret = "sk-very-secret"
	g := newGuild(t)
	g.world.Metadata["settings"] = fields{
		"KEY":   fields{"name": "API key", "secret": true, "required": true, "value": nil},
		"MOTTO": fields{"name": "Motto", "public": true, "required": true, "dependsOn": []string{"KEY"}},
	}
	update := func(key, value string) string {
		return g.ask("use "+value, "UPDATE_SETTINGS", fields{"key": key, "value": value})
	}
	private := g.room("", elizago.RoomDM, g.olga)
	g.as(g.olga, g.hall)
	g.has(update("MOTTO", "x"), "in private")
	g.as(g.olga, private)
	g.has(g.compose().Values["settings"], "KEY (API key): required, not set")
	g.has(update("OTHER", "x"), "it has KEY, MOTTO")
	g.has(update("MOTTO", "x"), "depends on KEY")
	g.Send("It is " + secret)
	g.equal(update("key", secret)+update("MOTTO", "onward"), "")
	g.has(g.said(private), "use [redacted]", "Still needed: Motto")
	g.lacks(g.said(private)+g.Prompt(), secret)
	plain, err := g.Runtime.Decrypt(g.storedWorld().Metadata["settings"].(fields)["KEY"].(fields)["value"].(string))
	g.must(err)
	g.equal(plain, secret)

	// It is known by now, so the model is shown a mask, and can only give that.
	g.has(g.ask("use the earlier one", "UPDATE_SETTINGS", fields{"key": "KEY", "value": "[redacted]"}), "ask for it again")
	g.equal(update("KEY", "another-secret")+g.ask("go back to "+secret, "UPDATE_SETTINGS", fields{"key": "KEY", "value": "[redacted]"}), "")
	g.lacks(g.Prompt(), secret)
	plain, err = g.Runtime.Decrypt(g.storedWorld().Metadata["settings"].(fields)["KEY"].(fields)["value"].(string))
	g.must(err)
	g.equal(plain, secret)

	g.as(g.ann, g.room("", elizago.RoomDM, g.ann))
	g.has(update("MOTTO", "x"), "only an owner")
	g.has(g.Prompt(), "onward")
	g.lacks(g.Prompt(), "API key")
}

func TestGenerateImage(t *testing.T) {
	g := newGuild(t)
	g.has(g.ask("draw", "GENERATE_IMAGE", fields{"prompt": "a cat"}), "no plugin has an IMAGE model")
	g.ScriptModel(elizago.Image, plugintest.Say(""), func(elizago.ModelRequest) (elizago.ModelResponse, error) {
		return elizago.ModelResponse{Media: []elizago.Media{{Type: "image/png", Data: []byte("cat")}}}, nil
	})
	g.has(g.ask("draw", "GENERATE_IMAGE", fields{"prompt": "a cat"}), "no image")
	g.Script(plugintest.Call("GENERATE_IMAGE", fields{"prompt": "a cat"}))
	g.equal(g.Send("draw").Replies[0].Content.Attachments[0].URL, "data:image/png;base64,Y2F0")
	g.lacks(g.compose("ATTACHMENTS").Text, "base64")
}
