package planner

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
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

// xmlForm is the answer of the XML dialect, in GBNF: plain words, or a block that does something.
const xmlForm = `root ::= [^<] .* | "<response>" (%s) "</response>"
value ::= ([^<] | "<" [^/])*
word ::= [A-Za-z_] [A-Za-z0-9_.-]*
`

// xmlGrammar holds a model to the actions that are listed, and to their parameters. GBNF quotes text as Go does.
func xmlGrammar(in Input) string {
	var rules strings.Builder
	var actions, blocks []string
	for i, action := range in.Actions {
		actions = append(actions, fmt.Sprint("action", i))
		fmt.Fprintf(&rules, "action%d ::= %s %s\n", i, strconv.Quote(action.Name+"</name><params>"), paramsRule(action))
	}
	if in.Crowded {
		actions = append(actions, `[^<]+ "</name><params>" `+anyParams)
	}
	if len(actions) > 0 {
		blocks = append(blocks, `"<actions>" ("<action><name>" (`+strings.Join(actions, " | ")+`) "</params></action>")+ "</actions>"`)
	}
	if len(in.MoreContext) > 0 {
		blocks = append(blocks, `"<providers>" [^<]+ "</providers>"`)
	}
	return fmt.Sprintf(xmlForm, strings.Join(blocks, " | ")) + rules.String()
}

const anyParams = `("<" word ">" value "</" word ">")*`

var tagName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// paramsRule asks for the required parameters, and then allows the others.
func paramsRule(action elizago.Action) string {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if json.Unmarshal(action.Schema, &schema) != nil || len(schema.Properties) == 0 {
		return anyParams
	}
	var required, optional []string
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !tagName.MatchString(name) {
			return "value" // Only JSON can name it.
		}
		if element := strconv.Quote("<"+name+">") + " value " + strconv.Quote("</"+name+">"); slices.Contains(schema.Required, name) {
			required = append(required, element)
		} else {
			optional = append(optional, "("+element+")?")
		}
	}
	return strings.Join(append(required, optional...), " ")
}
