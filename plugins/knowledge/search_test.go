package knowledge

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func thousandDocuments(t *testing.T) *project {
	p := newProject(t, docs)
	for i := range 999 {
		p.write(fmt.Sprintf("docs/berth-%d.md", i), fmt.Sprintf("# Fees\nThe fee for berth %d is %d crowns a night.", i, 5000+i))
	}
	p.write("docs/clinic.md", "# Hours\nA physician attends on Tuesdays.")
	return p
}

// ask has the model answer with the lines that its prompt quotes.
func (p *project) ask(question string) string {
	p.Script(func(elizago.ModelRequest) (elizago.ModelResponse, error) {
		quoted := slices.DeleteFunc(strings.Split(p.Prompt(), "\n"), func(line string) bool { return !strings.HasPrefix(line, "> ") })
		return elizago.ModelResponse{Text: "I read: " + strings.Join(quoted, " ")}, nil
	})
	return p.Send(question).Text()
}

func TestAnswerFromAThousandDocumentsByWords(t *testing.T) {
	p := thousandDocuments(t)
	p.start() // The question does not wait for the load, so the provider must.
	wantText(t, p.ask("What is the fee for berth 731?"), "5731 crowns")
	wantText(t, p.Prompt(), "[docs/berth-731.md: Fees]")
}

func TestAnswerFromAThousandDocumentsByMeaning(t *testing.T) {
	embedded := make(chan struct{}, 4096)
	embedder := elizago.Plugin{
		Name:   "embedder",
		Models: []elizago.Model{{Type: elizago.TextEmbedding, Name: "topics", Handler: embedByTopic}},
		Events: []elizago.EventHandler{{On: elizago.EventEmbeddingCompleted, Handle: func(context.Context, elizago.Runtime, elizago.Event) error {
			embedded <- struct{}{}
			return nil
		}}},
	}
	const question = "When can I see a doctor?" // It shares no keyword with any document.
	p := thousandDocuments(t)
	p.start(embedder)
	for p.provided(question).Text == "" {
		<-embedded
	}
	wantText(t, p.ask(question), "Tuesdays")
	wantText(t, p.ask("What is the fee for berth 731?"), "5731 crowns")
	if text := p.provided("Sing me a song").Text; text != "" {
		t.Errorf("an unrelated message got:\n%s", text)
	}
}

// embedByTopic gives each topic a dimension, and one more to texts with none.
func embedByTopic(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (response elizago.ModelResponse, _ error) {
	topics := [][]string{{"doctor", "physician"}, {"berth", "mooring"}}
	for _, input := range request.Inputs {
		vector := make([]float32, len(topics)+1)
		vector[1+slices.IndexFunc(topics, func(topic []string) bool {
			return slices.ContainsFunc(topic, func(word string) bool { return strings.Contains(input, word) })
		})] = 1
		response.Vectors = append(response.Vectors, vector)
	}
	return response, nil
}

func TestRelevance(t *testing.T) {
	p := newProject(t)
	for _, text := range []string{
		"The café is closing when the ferries are in.", "The pump works, thanks to Ann. Tell her if not.", "Die Pumpe hat geklappt.",
		"灯台は十二秒で回る。", "かぎは箱の中。", "열쇠는 서랍에 있다.", "码头有一只狗。", "Код ＡＢＣ１２３: доставка завтра.",
	} {
		p.knowledge = append(p.knowledge, elizago.Knowledge{Text: text})
	}
	p.load()
	for question, want := range map[string]bool{
		"When does it close?": true, "Is there a CAFE?": true, "ferry": true, "灯台について": true,
		"열쇠": true, "狗": true, "ABC123": true, "доставки": true, "かぎ": true, "かき": false,
		"thanks, that works!": false, "danke, das hat geklappt": false, "Wo ist die Post?": false, "Tell me a joke": false,
		"Hi, how are you?": false, "What is the capital of Peru?": false, "": false,
	} {
		got := p.provided(question)
		if (got.Text != "") != want || got.Values["knowledgeUsed"] != want || got.Values["knowledge"] != got.Text {
			t.Errorf("%q gave %+v", question, got)
		}
	}
}

func TestFollowUps(t *testing.T) {
	p := newProject(t, docs)
	p.write("docs/ci.md", "npm ci installs from the lock file. An existing node_modules is removed.")
	p.write("docs/map.md", "To delete anything from an npm map, first find its key. Delete returns nothing.")
	p.write("docs/ferry.md", "The ferry leaves at noon.")
	for i := range 40 {
		p.write(fmt.Sprintf("docs/npm-%d.md", i), fmt.Sprintf("Flag %d makes npm quieter.", i))
	}
	p.load()
	p.ask("What does npm ci do?")
	for message, want := range map[string]string{
		"and does it delete anything first?": "docs/ci.md has npm, ci | docs/map.md has delete, anything, first",
		"is it from a file?":                 "docs/ci.md has npm, ci, file | docs/npm-",
		"why?":                               "docs/ci.md",
		"ferry?":                             "docs/ci.md has npm, ci | docs/ferry.md has ferry",
		"When is the ferry?":                 "docs/ferry.md has ferry",
	} {
		var got []string
		for _, quote := range p.provided(message).Quotes {
			got = append(got, quote.Label+" "+quote.Reason)
		}
		if !strings.HasPrefix(strings.Join(got, " | "), want) || len(got) > maxQuoted {
			t.Errorf("%q got %q, want %q first", message, got, want)
		}
	}
}

func TestASmallModelGetsOneRowAndNoAction(t *testing.T) {
	p := newProject(t, docs)
	table := "Part,Price,Supplier\n"
	for i := range 200 {
		table += fmt.Sprintf("P-%d,%d,Yard\n", 1000+i, i)
	}
	p.write("docs/stock.csv", table)
	var asked elizago.ModelRequest
	p.load(elizago.Plugin{Name: "small", Models: []elizago.Model{{
		Type: elizago.TextLarge, Priority: 1 << 30, Chat: true,
		Profile: func(context.Context) elizago.ModelProfile { return elizago.ModelProfile{Parameters: 1.5e9} },
		Handler: func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
			asked = request
			return elizago.ModelResponse{Text: "Yes."}, nil
		},
	}}})
	for _, step := range [][2]string{{"What is the price of P-1033?", "Part: P-1033"}, {"And P-1150?", "Part: P-1150"}, {"And its supplier?", "Part: P-1150"}} {
		p.Send(step[0])
		if prompt := fmt.Sprint(asked.Messages); strings.Count(prompt, "Part: ") != 1 || !strings.Contains(prompt, step[1]) || len(asked.Tools) > 0 {
			t.Errorf("%q got %d tools and %s", step[0], len(asked.Tools), prompt)
		}
	}
	if p.Send("When does the night ferry leave the harbour?"); len(asked.Tools) != 1 {
		t.Errorf("without a passage, the tools are %v", asked.Tools)
	}
	message := p.Message("What is the monthly rent for the flat?")
	message.Content.Attachments = []elizago.Attachment{{Title: "lease.txt", Text: "The rent is 900."}}
	run, err := p.Runtime.Submit(t.Context(), elizago.Incoming{Message: message})
	must(t, err)
	if _, err := run.Wait(t.Context()); err != nil || len(asked.Tools) > 0 {
		t.Errorf("beside an attachment, the tools are %v; error: %v", asked.Tools, err)
	}
}

func TestAPageCanBeAskedFor(t *testing.T) {
	p := newProject(t, docs)
	p.write("docs/manual.pdf", "[pages]")
	p.load()
	for question, want := range map[string]string{"What is on page 37 of the manual?": "[manual.pdf, page 37", "What is on page 1 of manual.pdf?": "[manual.pdf, page 1"} {
		got := p.provided(question)
		if len(got.Quotes) != 3 || strings.Count(strings.ReplaceAll(got.Text, "docs/", ""), want+"]") != 3 {
			t.Errorf("%q gave %s", question, got.Text)
		}
	}
}

func TestTokenBudget(t *testing.T) {
	p := newProject(t, docs)
	for i := range 20 {
		p.write(fmt.Sprintf("docs/%d.txt", i), strings.Repeat(fmt.Sprintf("Buoy %d is red. ", i), 70))
	}
	for _, budget := range []int{minTokens, 1000} {
		p.settings[settingTokens] = fmt.Sprint(budget)
		p.load()
		if used := tokens(p.provided("buoy").Text); used > budget || used < budget/2 {
			t.Errorf("used %d tokens of %d", used, budget)
		}
	}
}

func TestQuotesHaveTheirSources(t *testing.T) {
	p := newProject(t, elizago.Knowledge{Text: "Moorings are blue."})
	p.knowledge = append(p.knowledge, elizago.Knowledge{Directory: p.path("docs")})
	p.write("docs/prices.pdf", "[scan]")
	p.load()
	want := elizago.Source{Title: "prices.pdf", Place: slide.Place, DocumentID: elizago.ScopedID(p.Runtime.AgentID(), "knowledge:file:"+filepath.ToSlash(p.path("docs/prices.pdf")))}
	provided, searched := p.provided("What do moorings cost?"), p.Run("SEARCH_KNOWLEDGE", searchArgs{"moorings cost"}).Steps[0].Result
	for _, quotes := range [][]elizago.Quote{provided.Quotes, searched.Quotes} {
		if len(quotes) != 2 || quotes[0].Source != want || quotes[1].Source != (elizago.Source{}) {
			t.Errorf("got %+v", quotes)
		}
	}
	wantText(t, provided.Text, "[prices.pdf, page 2, slide 3, sheet Harbour: Prices]")
	wantNoText(t, provided.Text, p.dir)
}

func TestMergeKeepsEachOrderAndTakesTurns(t *testing.T) {
	ranking := func(ids ...string) (matches []elizago.Match) {
		for _, id := range ids {
			matches = append(matches, elizago.Match{Memory: elizago.Memory{ID: elizago.ID(id)}, Words: make([]string, len(id))})
		}
		return matches
	}
	if got, want := merge(ranking("aa", "b", "c"), ranking("xxx", "yyy", "z", "w")), ranking("xxx", "yyy", "aa", "z", "b", "w", "c"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSearchAction(t *testing.T) {
	p := newProject(t)
	p.load()
	p.Send("Where is the key?")
	if prompt := p.Prompt(); strings.Contains(prompt, "SEARCH_KNOWLEDGE") || strings.Contains(prompt, quoteTitle) {
		t.Errorf("without documents, the prompt is:\n%s", prompt)
	}

	p.knowledge = []elizago.Knowledge{{Text: "The key hangs in the boathouse."}}
	p.load()
	p.Script(plugintest.Call("SEARCH_KNOWLEDGE", searchArgs{Query: "key"}), plugintest.Say("Found it."))
	p.Send("Where is it?")
	wantText(t, p.Prompt(), "[character]\n> The key hangs in the boathouse.")

	p.Script(plugintest.Say("Goodbye."))
	if p.Send("thanks"); strings.Contains(p.Prompt(), "boathouse") {
		t.Errorf("what was found stays in the history:\n%s", p.Prompt())
	}
}
