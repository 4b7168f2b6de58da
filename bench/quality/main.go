// Quality measures an agent on a real model, which the usual settings choose. See docs/quality.md.
//
//	quality talk FILE      sends each line as the first message of a conversation
//	quality tools FOLDER   runs cases of the Berkeley Function Calling Leaderboard, bare and in an agent
//	quality recall FOLDER  asks LoCoMo's questions, and looks for their evidence in the prompt
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/agent"
	"github.com/elizago/elizago/plugins/anthropic"
	"github.com/elizago/elizago/plugins/openai"
)

var (
	every   = flag.Int("every", 20, "tools and recall take one case in so many")
	first   = flag.Int("first", 0, "the number of the first case that they take from each file")
	oneRoom = flag.Bool("one-room", false, "recall holds each conversation in one room, and not one for each sitting and question")
)

var measures = map[string]func(ctx context.Context, path string) error{"talk": talk, "tools": tools, "recall": recall}

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := errors.New("name talk and a file, or tools or recall and a folder, after the flags; see -help")
	if measure, known := measures[flag.Arg(0)]; known && flag.NArg() == 2 && *every > 0 && *first >= 0 {
		err = measure(ctx, flag.Arg(1))
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "quality:", err)
		os.Exit(1)
	}
}

var assistant = elizago.Character{Name: "Ada", Bio: []string{"A helpful assistant."}, Settings: map[string]any{"REFLECTION_INTERVAL": "0", "OPENAI_EMBEDDING_MODEL": "none"}}

// withAgent runs use on a new agent, so that no case learns from another.
func withAgent(ctx context.Context, character elizago.Character, plugin elizago.Plugin, use func(*agent.Agent) error) error {
	dir, err := os.MkdirTemp("", "quality-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	a, err := agent.New(character, agent.WithDataDir(dir), agent.WithLogger(slog.New(slog.DiscardHandler)),
		agent.WithPlugins(openai.Plugin(), anthropic.Plugin(), plugin))
	if err != nil {
		return err
	}
	if len(a.Models(elizago.TextLarge)) == 0 {
		err = errors.New("there is no model; set OPENAI_BASE_URL, OPENAI_API_KEY or ANTHROPIC_API_KEY")
	} else {
		err = use(a)
	}
	return errors.Join(err, ctx.Err(), a.Stop(ctx))
}
