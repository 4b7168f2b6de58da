package terminal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

var errLeave = errors.New("the conversation is over")

var commands = map[string]func(ctx context.Context, c *Chat, args string) error{
	"approvals": listApprovals,
	"approve":   approve,
	"deny":      deny,
	"help":      help,
	"trace":     trace,
	"exit":      leave,
	"quit":      leave,
}

func leave(context.Context, *Chat, string) error { return errLeave }

func help(_ context.Context, c *Chat, _ string) error { //nolint:unparam // All commands have one type.
	lines := []string{
		"/trace      shows what happened in the last turn",
		"/approvals  shows the calls that wait for /approve [ID] or /deny [ID] [REASON]",
		"/exit       leaves, as does Ctrl-D; Ctrl-C stops a turn",
		"",
		"Run an action without the model (Tab completes its name):",
	}
	for _, action := range c.agent.Actions() {
		lines = append(lines, "/"+action.Name+usage(action), "    "+action.Description)
	}
	c.screen.print(strings.Join(lines, "\n") + "\n")
	return nil
}

func usage(action elizago.Action) string {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(action.Schema, &schema) // Without a schema it has no parameters to show.
	var required, optional strings.Builder
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if slices.Contains(schema.Required, name) {
			required.WriteString(" " + name + "=…")
		} else {
			optional.WriteString(" [" + name + "=…]")
		}
	}
	return required.String() + optional.String()
}

func trace(ctx context.Context, c *Chat, _ string) error {
	if c.last == "" {
		return errors.New("there is no turn to show yet; say something first")
	}
	story, err := c.agent.Admin().Trace(ctx, c.last)
	for _, span := range story.Spans {
		c.screen.print(fmt.Sprintf("%9s  %-9s %s\n", span.Took.Round(time.Microsecond*10), span.Kind, describeSpan(span)))
	}
	return err
}

func describeSpan(span engine.Span) string {
	parts := []string{span.Name, string(span.Args), span.Note, strings.Join(span.Offered, ", "), span.Result.Text}
	if span.Response != nil {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out", span.Response.Usage.Input, span.Response.Usage.Output))
	}
	if span.Uncertain {
		parts = append(parts, span.Error)
	} else if span.Error != "" {
		parts = append(parts, "failed: "+span.Error)
	}
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ")
	var details strings.Builder
	for _, name := range slices.Sorted(maps.Keys(span.Withheld)) {
		fmt.Fprintf(&details, "\n%21swithheld %s: %s", "", name, span.Withheld[name])
	}
	for _, quote := range span.Quotes {
		fmt.Fprintf(&details, "\n%21s%s (%s): %q", "", quote.Label, quote.Reason, quote.Text)
	}
	return text + details.String()
}

// complete extends the name of a command or an action as far as its matches agree.
func (c *Chat) complete(line string) (string, bool) {
	typed, ok := strings.CutPrefix(line, "/")
	names := slices.Collect(maps.Keys(commands))
	for _, action := range c.agent.Actions() {
		names = append(names, action.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(strings.ToUpper(name), strings.ToUpper(typed)) })
	switch {
	case !ok || len(names) == 0:
		return "", false
	case len(names) == 1:
		return "/" + names[0] + " ", true
	}
	shared, last := []rune(slices.Min(names)), slices.Max(names)
	for !strings.HasPrefix(last, string(shared)) {
		shared = shared[:len(shared)-1]
	}
	return "/" + string(shared), len(string(shared)) > len(typed)
}

var (
	// A path such as /etc/hosts is no command.
	commandLine = regexp.MustCompile(`(?s)^/([^\s/]+)(?:\s+(.*))?$`)
	argument    = regexp.MustCompile(`^([^\s=]+)=(?:"([^"]*)"|'([^']*)'|([^\s"']\S*))?(?:\s+|$)`)
)

func splitCommand(line string) (name, args string, ok bool) {
	if parts := commandLine.FindStringSubmatch(line); parts != nil {
		return parts[1], strings.TrimSpace(parts[2]), true
	}
	return "", "", false
}

// parseCall takes a JSON object, or name=value pairs. The values stay text until
// the action's schema gives them their types.
func parseCall(name, args string) (elizago.Call, error) {
	if strings.HasPrefix(args, "{") {
		var object json.RawMessage
		if err := json.Unmarshal([]byte(args), &object); err != nil {
			return elizago.Call{}, fmt.Errorf("the arguments are not valid JSON: %w", err)
		}
		return elizago.Call{Action: name, Args: object}, nil
	}
	values := map[string]string{}
	for args != "" {
		parts := argument.FindStringSubmatch(args)
		if parts == nil {
			return elizago.Call{}, fmt.Errorf(`cannot read %q: write name=value, or name="several words"`, args)
		}
		values[parts[1]], args = parts[2]+parts[3]+parts[4], args[len(parts[0]):]
	}
	encoded, err := json.Marshal(values)
	return elizago.Call{Action: name, Args: encoded}, err
}
