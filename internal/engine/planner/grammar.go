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

// xmlForm is the answer of the XML dialect, in GBNF: plain words, or a block that does something.
const xmlForm = `root ::= [^<] .* | "<response>" (%s) "</response>"
value ::= ([^<] | "<" [^/])*
word ::= [A-Za-z_] [A-Za-z0-9_.-]*
`

// xmlGrammar holds a model to the actions that are listed, and to their parameters.
func xmlGrammar(in Input) string {
	var rules strings.Builder
	var actions, blocks []string
	for i, action := range in.Actions {
		actions = append(actions, fmt.Sprint("action", i))
		fmt.Fprintf(&rules, "action%d ::= %s %s\n", i, literal(action.Name+"</name><params>"), paramsRule(action))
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
