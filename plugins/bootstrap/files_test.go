package bootstrap_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func inline(name, mediaType, content string) elizago.Attachment {
	return elizago.Attachment{Title: name, URL: "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString([]byte(content))}
}

func (g *guild) attach(text string, attachments ...elizago.Attachment) (elizago.ID, elizago.Outcome) {
	g.t.Helper()
	message := g.Message(text)
	message.Content.Attachments = attachments
	run, err := g.Runtime.Submit(g.t.Context(), elizago.Incoming{Message: message})
	g.must(err)
	outcome, err := run.Wait(g.t.Context())
	g.must(err)
	g.must(outcome.Err)
	return message.ID, outcome
}

func (g *guild) countPassages() int {
	return must(g.store.CountMemories(g.t.Context(), elizago.MemoryQuery{Table: elizago.TablePassages})) +
		must(g.store.CountMemories(g.t.Context(), elizago.MemoryQuery{Table: elizago.TableFiles}))
}

// longLog has over 100 kB.
func longLog() string {
	var log strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&log, "INFO request r%04d served from the cache\n", i)
		if i == 1500 {
			log.WriteString("WARN the certificate expires on Friday\n")
		}
	}
	return log.String() + "FATAL disk full\n"
}

func TestAShortFileStandsWholeBesideItsMessage(t *testing.T) {
	g := newGuild(t)
	g.private(g.mel).attach("What do I need?", inline("list.txt", "text/plain", "\xff\xfeo\x00a\x00t\x00s\x00"))
	g.has(g.Prompt(), "# Text of list.txt\noats")
	g.equal(strings.Count(g.Prompt(), "oats"), 1)
	g.has(g.promptFor("Which shop sells such things?"), "[list.txt, whole]\n> oats")
	g.lacks(g.promptFor("Thanks!"), "oats")
}

func TestALongFileIsSearchedNowAndLater(t *testing.T) {
	g := newGuild(t)
	g.private(g.mel).attach("Is there anything about a certificate?", inline("app.log", "text/plain", longLog()))
	g.has(g.Prompt(), "expires on Friday", "r0000", "FATAL disk full")
	g.lacks(g.Prompt(), "r2500")

	g.earlier(may3.AddDate(100, 0, 0), fillers(100)...)
	g.has(g.promptFor("What happened to r2500?"), "request r2500 served", "app.log")
	g.lacks(g.Prompt(), "r0000")
	g.lacks(g.promptFor("Who painted the Mona Lisa?"), "r0000")

	g.private(g.mel)
	g.lacks(g.promptFor("What happened to r2500?"), "request r2500 served")
}

func TestAMessageCanNameAnEarlierFile(t *testing.T) {
	g := newGuild(t)
	g.private(g.mel).attach("Here.", inline("app.log", "text/plain", longLog()), inline("fee.txt", "text/plain", "ten crowns"))
	g.attach("A correction.", inline("fee.txt", "text/plain", "twenty crowns"))
	g.earlier(may3.AddDate(100, 0, 0), fillers(30)...)

	g.has(g.promptFor("Summarise app.log"), "r0000", "FATAL disk full")
	g.has(g.promptFor("Read fee.txt aloud"), "[fee.txt, whole]\n> twenty")
	g.has(g.promptFor("How many crowns is the fee?"), "[fee.txt (older copy 1), whole]\n> ten")
	g.has(g.promptFor("Who painted the Mona Lisa?"), "- app.log: ")
	g.lacks(g.Prompt(), "r0000")
}

func TestTheModelCanPageThroughAWholeFile(t *testing.T) {
	g := newGuild(t)
	g.private(g.mel).attach("Here.", inline("app.log", "text/plain", longLog()), inline("b.txt", "text/plain", "other"))
	read := func(args map[string]any) string {
		outcome := g.Run("READ_ATTACHMENT", args)
		g.must(outcome.Err)
		return outcome.Steps[0].Result.Text
	}
	var all string
	for from, more := 1, true; more; {
		part := read(map[string]any{"name": "APP", "from": from})
		_, next, found := strings.Cut(part, "There is more, from passage ")
		_, _ = fmt.Sscan(next, &from)
		all, more = all+part, found
	}
	for line := range strings.Lines(longLog()) {
		if !strings.Contains(all, strings.TrimSpace(line)) {
			t.Fatalf("paging never showed %q", line)
		}
	}
	g.has(read(map[string]any{"query": "certificate"}), "expires on Friday")
	g.has(read(map[string]any{"query": "zebra"}), "No passage has those words")
	g.has(read(map[string]any{"name": "plan.pdf"}), "No file has that name", "b.txt", "app.log")
	g.has(read(map[string]any{"name": "b.txt", "from": 9}), "b.txt ends with passage 1")
	g.has(read(map[string]any{"name": "b.txt", "page": 2}), "has no page 2")
}

func TestAFileGoesWithItsMessageOrItsRoom(t *testing.T) {
	g := newGuild(t)
	id, _ := g.private(g.mel).attach("Here.", inline("app.log", "text/plain", longLog()))
	g.equal(g.countPassages() > 100, true)
	g.must(g.store.DeleteMemories(t.Context(), id))
	g.equal(g.countPassages(), 0)

	g.attach("Here.", inline("list.txt", "text/plain", "oats"))
	g.equal(g.countPassages(), 2)
	g.must(g.store.DeleteRoom(t.Context(), g.Room.ID))
	g.equal(g.countPassages(), 0)
}

func TestTheModelAndThePersonAreToldWhatWasNotRead(t *testing.T) {
	g := newGuild(t)
	attachments := []elizago.Attachment{
		inline("cat.png", "image/png", "cat"), {Title: "trip.mp4", URL: "https://example.com/trip.mp4"}, inline("empty.txt", "text/plain", " "),
		{Title: "gone.pdf", URL: "/media/uploads/agents/" + string(elizago.NewID()) + "/gone.pdf"},
	}
	for i := range 7 {
		attachments = append(attachments, inline(fmt.Sprint(i, ".txt"), "text/plain", fmt.Sprint("note", i)))
	}
	_, outcome := g.private(g.mel).attach("Look.", attachments...)
	want := []string{
		"cat.png: the agent has no model that sees pictures", "trip.mp4: videos are not watched", "empty.txt: it has no text",
		"gone.pdf: its upload is gone; upload it again", "6.txt: only 10 files are read at once; send it again in another message",
	}
	g.equal(outcome.Replies[0].Content.Unread, want)
	for _, line := range want {
		_, reason, _ := strings.Cut(line, ": ")
		g.has(g.Prompt(), reason)
	}
	g.has(g.Prompt(), "note5")
	g.equal(len(g.Send("And now?").Replies[0].Content.Unread), 0)
}

func TestAFileThatGotNoAnswerCanBeAskedAbout(t *testing.T) {
	g := newGuild(t)
	g.must(g.store.PutParticipant(t.Context(), elizago.Participant{RoomID: g.hall.ID, EntityID: g.Runtime.AgentID(), Attention: elizago.Muted}))
	_, outcome := g.as(g.mel, g.hall).attach("For everyone.", inline("plan.md", "text/markdown", "We dig at dawn."))
	g.equal(outcome.Status, elizago.StatusIgnored)
	g.has(g.as(g.ann, g.hall).promptFor("@Tester when do we dig?"), "We dig at dawn.")
}

func TestAReplyNamesWhatItDrawsOn(t *testing.T) {
	g := newGuild(t)
	const guide = "# Fees\nA berth costs 140 crowns.\n# Hours\nThe office opens at dawn and shuts at dusk."
	for reply, want := range map[string]string{
		"A berth is 140 a night.":                      "[guide.md: Fees]",
		"From dawn to dusk.":                           "[guide.md: Hours]",
		"Sorry, I would rather not guess about berths": "[]",
	} {
		g.Script(plugintest.Say(reply))
		_, outcome := g.private(g.mel).attach("What about a berth?", inline("guide.md", "text/markdown", guide))
		g.equal(fmt.Sprint(outcome.Sources()), want)
	}
}
