package planner

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

// XML plans in ElizaOS's format, which any text model can write.
type XML struct{}

// Template names the character's template that replaces the XML prompt.
const Template = "messageHandlerTemplate"

const (
	xmlRules = `# How to answer
Answer with one XML block and nothing else:
<response><thought>one sentence on what to do</thought><actions>REPLY</actions><text>your message</text></response>`
	xmlActionRules = `When one of the actions below does what is asked, run it: never pretend to have. Write only this, and you will see its result:
<response><actions><action><name>ACTION_NAME</name><params><parameter_name>value</parameter_name></params></action></actions></response>
<actions> may hold several. Write a list or an object as JSON.`
	xmlContextRules = "To look something up before you answer, write only <response><providers>NAME</providers></response>, with any of these:\n"
	xmlWordsRule    = "Otherwise answer the user's message directly, in plain words."
	xmlCue          = "# Your turn\nAnswer the last message of the conversation as "
)

// Request lets a model that takes messages reply in plain words: a small one that has to
// fill in a form copies the form, or the message. Any other gets one prompt, with what
// lasts first, then the history, and what changes every turn at the very end.
func (XML) Request(in Input) (elizago.ModelRequest, error) {
	if template := in.Character.Templates[Template]; template != "" {
		return fromTemplate(in, template)
	}
	if in.ReplyOnly {
		in.Actions, in.MoreContext, in.Crowded = nil, nil, false
	}
	in.Actions = slices.DeleteFunc(slices.Clone(in.Actions), func(action elizago.Action) bool { return action.Name == Reply })
	var rules string
	if len(in.Actions) > 0 {
		rules = paragraphs(xmlActionRules, describeActions(in.Actions))
	}
	if len(in.MoreContext) > 0 {
		rules = paragraphs(rules, xmlContextRules+describeProviders(in.MoreContext))
	}
	if in.Chat && rules == "" {
		return chatRequest(in, "", nil), nil
	}
	if in.Chat {
		request := chatRequest(in, paragraphs(rules, xmlWordsRule), nil)
		request.Grammar = xmlGrammar(in)
		return request, nil
	}
	// Without the form restated, a model may just continue the transcript.
	cue := xmlCue + in.Character.Name + ", in a <response> block."
	m := gather(in, len(xmlRules)+len(rules)+len(cue))
	return elizago.ModelRequest{
		System: m.system,
		Prompt: paragraphs(paragraphs(m.stable...), xmlRules, rules, m.conversation.Text, paragraphs(m.volatile...),
			describeSteps(in.Steps, m.results), closingNote(in), cue),
	}, nil
}

// repliesInWords reports whether the prompt asks for XML only to act.
func (in Input) repliesInWords() bool { return in.Chat && in.Character.Templates[Template] == "" }

func describeActions(actions []elizago.Action) string {
	lines := []string{"# Actions"}
	for _, action := range actions {
		lines = append(lines, "- "+action.Name+": "+describeAction(action))
		if bytes.Contains(action.Schema, []byte(`"properties"`)) {
			lines = append(lines, "  Its parameters, as JSON Schema: "+string(action.Schema))
		}
	}
	return strings.Join(lines, "\n")
}

func fromTemplate(in Input, template string) (elizago.ModelRequest, error) {
	prompt, err := elizago.ComposePrompt(template, in.State.Values)
	if err != nil {
		return elizago.ModelRequest{}, fmt.Errorf("the character's %s: %w", Template, err)
	}
	in.Sections, in.Message = []Section{{Text: prompt}}, elizago.Memory{}
	m := gather(in, 0)
	return elizago.ModelRequest{
		System: m.system,
		Prompt: paragraphs(paragraphs(m.volatile...), describeSteps(in.Steps, m.results), closingNote(in)),
	}, nil
}
