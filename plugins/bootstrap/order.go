package bootstrap

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/elizago/elizago"
)

// checkOrder wants a change of role as a plain order in the owner's own message.
// The model reads the whole room, and could act on a stranger's request while it
// answers the owner. Merely finding a name and a role in the text would not do,
// as people choose their names.
func checkOrder(turn *elizago.Turn, person elizago.Entity, role elizago.Role) error {
	agent := turn.Runtime.Character()
	var (
		opening = `(?:^|[.!?\n])\W*(?:(?:` + anyOf(agent.Name, agent.Username) + `|\d+|hey|hi|ok|yes|now|please|(?:can|could|would) you)\W+)*`
		name    = `\s+\W?` + anyOf(append([]string{string(person.ID)}, person.Names...)...)
		order   = `(?:make|promote|demote|set|appoint)` + name + `(?:\s+(?:to|as|an?|the))*\s+` + string(role)
		closing = `(?:\W+(?:too|now|here|again|please|thanks))*\s*(?:$|[.!?\n])`
	)
	if role == elizago.RoleNone {
		order = `(?:` + order + `|demote` + name + `)`
	}
	if ordered, err := regexp.MatchString(`(?i)`+opening+order+closing, turn.Message.Content.Text); ordered || err != nil {
		return err
	}
	wording := "make " + cmp.Or(oneLine(person.Name()), string(person.ID)) + " " + strings.ToLower(string(role))
	if role == elizago.RoleNone {
		wording = "demote " + cmp.Or(oneLine(person.Name()), string(person.ID))
	}
	return fmt.Errorf("nothing was changed; to confirm it, the owner must write %q", wording)
}

func anyOf(names ...string) string {
	return `(?:` + join("|", describeEach(names, func(name string) string { return regexp.QuoteMeta(oneLine(name)) })...) + `)`
}
