package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

type readAttachmentArgs struct {
	Name  string `json:"name,omitempty" jsonschema:"the file's name; leave it out to search all files, or to read the newest"`
	Query string `json:"query,omitempty" jsonschema:"words to search for; leave it out to read in order"`
	From  int    `json:"from,omitempty" jsonschema:"the number of the passage to read from"`
	Page  int    `json:"page,omitempty" jsonschema:"the page or slide to read from"`
}

func readAttachment() elizago.Action {
	action := elizago.NewAction("READ_ATTACHMENT", "Search or read on in a file that was attached in this conversation, when the parts that you were shown do not hold the answer", runReadAttachment)
	action.Transient = true
	action.Validate = func(_ context.Context, turn *elizago.Turn) error {
		if len(shownFiles(turn)) == 0 {
			return errors.New("no file with text is attached in this conversation")
		}
		return nil
	}
	// A small model would call it instead of reading what it has been shown.
	action.Relevant = func(ctx context.Context, turn *elizago.Turn) bool {
		return !turn.Runtime.PromptFit(ctx, elizago.TextLarge).Small
	}
	return action
}

// A slip is a result and not an error, which would bar a second try.
func runReadAttachment(ctx context.Context, turn *elizago.Turn, args readAttachmentArgs) (elizago.Result, error) {
	files := shownFiles(turn)
	f, found := findFile(files, args.Name)
	if !found {
		return elizago.Result{Text: "No file has that name. There are:\n" + listFiles(files)}, nil
	}
	e := newExcerpt(turn, files, attachedBudget(turn.Runtime.PromptFit(ctx, elizago.TextLarge)))
	var note string
	switch from := max(args.From-1, 0); {
	case strings.TrimSpace(args.Query) != "" && args.From+args.Page == 0:
		if args.Name == "" {
			f.id = ""
		}
		if e.search(ctx, f.id, args.Query, 2*maxMatches); e.matched == 0 && !e.unsearched {
			note = "No passage has those words. Other words may find one, or you can read in order."
		}
	case args.Page > 0 && args.From == 0:
		passages := e.page(ctx, f, args.Page)
		if len(passages) == 0 {
			note = join(" ", fmt.Sprintf("%s has no page %d with text.", f.Title, args.Page), describeUnread(f.Attachment, true))
			break
		}
		from = number(passages[0], "position")
		fallthrough
	default:
		note = fmt.Sprintf("%s ends with passage %d.", f.Title, f.passages)
		if next := e.read(ctx, f, from, e.left); next < f.passages {
			note = fmt.Sprintf("There is more, from passage %d on.", next+1)
		}
	}
	if text := e.text(); text != "" {
		note = join("\n", filesRule, text, note)
	}
	return elizago.Result{Text: note, Quotes: e.quotes()}, e.err
}

// findFile prefers the newest file of just that name, and then the newest whose name has it.
func findFile(files []file, name string) (file, bool) {
	name = strings.ToLower(oneLine(name))
	for _, matches := range []func(title, name string) bool{strings.EqualFold, strings.Contains} {
		if i := slices.IndexFunc(files, func(f file) bool { return matches(strings.ToLower(f.Title), name) }); i >= 0 {
			return files[i], true
		}
	}
	return file{}, false
}
