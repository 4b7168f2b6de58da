package planner

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/elizago/elizago"
)

// xmlForm is the answer of the XML dialect, in GBNF. A text may hold any markup but its own end.
const xmlForm = `root ::= "<response><actions>" (reply%s) "</response>"
reply ::= "REPLY</actions>"%s "<text>" [^< \n] text "</text>"
text ::= ([^<] | "<" [^/] | "</" [^tr] | "</t" [^e] | "</r" [^e])*
value ::= ([^<] | "<" [^/])*
word ::= [A-Za-z_] [A-Za-z0-9_.-]*
`

// xmlGrammar holds a model to the actions that are listed, and to their parameters.
func xmlGrammar(in Input) string {
	var acts, providers string
	var rules strings.Builder
	if len(in.MoreContext) > 0 {
		providers = ` ("<providers>" [^<]* "</providers>")?`
	}
	var choices []string
	for i, action := range in.Actions {
		choices = append(choices, fmt.Sprint("action", i))
		fmt.Fprintf(&rules, "action%d ::= %s %s\n", i, literal(action.Name+"</name><params>"), paramsRule(action))
	}
	if in.Crowded {
		choices = append(choices, `[^<]+ "</name><params>" `+anyParams)
	}
	if len(choices) > 0 {
		acts = ` | ("<action><name>" (` + strings.Join(choices, " | ") + `) "</params></action>")+ "</actions>"`
	}
	return fmt.Sprintf(xmlForm, acts, providers) + rules.String()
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
		if element := literal("<"+name+">") + " value " + literal("</"+name+">"); slices.Contains(schema.Required, name) {
			required = append(required, element)
		} else {
			optional = append(optional, "("+element+")?")
		}
	}
	return strings.Join(append(required, optional...), " ")
}

// literal quotes text for GBNF, whose escapes are those of Go.
func literal(text string) string { return strconv.Quote(text) }
