package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/agent"
)

// conversation is one of LoCoMo's, with the questions that have evidence in it.
type conversation struct {
	person, agent string
	sittings      [][]line
	texts         map[string]string // by the ids of the lines
	questions     []question
}

type line struct {
	ID      string `json:"dia_id"`
	Speaker string `json:"speaker"`
	Text    string `json:"text"`
}

type question struct {
	Text     string   `json:"question"`
	Evidence []string `json:"evidence"`
	Category int      `json:"category"`
}

// unanswerable is the category of the questions that nothing in the conversation answers.
const unanswerable = 5

func readConversation(path string) (c conversation, err error) {
	var fields map[string]json.RawMessage
	file, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(file, &fields)
	}
	err = errors.Join(err, json.Unmarshal(fields["speaker_a"], &c.person), json.Unmarshal(fields["speaker_b"], &c.agent), json.Unmarshal(fields["qa"], &c.questions))
	c.texts = map[string]string{}
	for n := 1; err == nil && fields[fmt.Sprint("session_", n)] != nil; n++ {
		var sitting []line
		err = json.Unmarshal(fields[fmt.Sprint("session_", n)], &sitting)
		for _, l := range sitting {
			c.texts[l.ID] = l.Text
		}
		c.sittings = append(c.sittings, sitting)
	}
	if err != nil {
		return c, fmt.Errorf("%s is no conversation of LoCoMo's: %w", path, err)
	}
	c.questions = slices.DeleteFunc(c.questions, func(q question) bool {
		return q.Category == unanswerable || len(q.Evidence) == 0 || slices.ContainsFunc(q.Evidence, func(id string) bool { return c.texts[id] == "" })
	})
	return c, nil
}

// recall measures how much of each question's evidence reaches the prompt.
func recall(ctx context.Context, folder string) error {
	paths, _ := filepath.Glob(filepath.Join(folder, "*.json"))
	if len(paths) == 0 {
		return fmt.Errorf("%s has no .json files; give each conversation one", folder)
	}
	var all evidence
	for _, path := range paths {
		c, err := readConversation(path)
		if err != nil {
			return err
		}
		var model listener
		before := all
		character := elizago.Character{Name: c.agent, Bio: []string{"A friend."}, Settings: map[string]any{"REFLECTION_INTERVAL": "0", "CONVERSATION_SUMMARY": false}}
		err = withAgent(ctx, character, model.plugin(), func(a *agent.Agent) error { return c.ask(ctx, a, &model, &all) })
		if err != nil {
			return err
		}
		fmt.Println(filepath.Base(path), evidence{all.questions - before.questions, all.share - before.share, all.bytes - before.bytes})
	}
	fmt.Println("all", all)
	return nil
}

// evidence sums, over some questions, the share of their evidence that was in the prompt, and its size.
type evidence struct{ questions, share, bytes float64 }

func (e evidence) String() string {
	return fmt.Sprintf("%.0f questions, %.3f of the evidence, in %.0f bytes", e.questions, e.share/e.questions, e.bytes/e.questions)
}

func (c conversation) ask(ctx context.Context, a *agent.Agent, model *listener, found *evidence) error {
	person, room := elizago.Entity{ID: elizago.NewID(), Names: []string{c.person}}, elizago.NewID()
	open := func() error {
		if !*oneRoom {
			room = elizago.NewID()
		}
		return a.Connect(ctx, elizago.Connection{Entity: person, Room: elizago.Room{ID: room, Type: elizago.RoomDM}})
	}
	authors := map[string]elizago.ID{c.person: person.ID, c.agent: a.AgentID()}
	for n, sitting := range c.sittings {
		if err := open(); err != nil {
			return err
		}
		messages, day := make([]elizago.Memory, len(sitting)), time.Now().AddDate(0, 0, n-len(c.sittings))
		for i, l := range sitting {
			messages[i] = elizago.Memory{ID: elizago.NewID(), RoomID: room, EntityID: authors[l.Speaker], Content: elizago.Content{Text: l.Text}, CreatedAt: day.Add(time.Duration(i) * time.Second)}
		}
		if err := a.Store().PutMemories(ctx, messages...); err != nil {
			return err
		}
	}
	if err := awaitEmbeddings(ctx, a); err != nil {
		return err
	}
	for n := *first; n < len(c.questions); n += *every {
		if err := open(); err != nil {
			return err
		}
		q := c.questions[n]
		run, err := a.Submit(ctx, elizago.Incoming{Message: elizago.Memory{RoomID: room, EntityID: person.ID, Content: elizago.Content{Text: q.Text}}})
		if err != nil {
			return err
		}
		if outcome, err := run.Wait(ctx); err != nil || outcome.Err != nil {
			return errors.Join(err, outcome.Err)
		}
		prompt, bytes := model.last()
		for _, id := range q.Evidence {
			if strings.Contains(prompt, unquoted(c.texts[id])) {
				found.share += 1 / float64(len(q.Evidence))
			}
		}
		found.questions, found.bytes = found.questions+1, found.bytes+float64(bytes)
	}
	return nil
}

func awaitEmbeddings(ctx context.Context, a *agent.Agent) error {
	vectors, able := a.Store().(elizago.VectorStore)
	for models := a.Models(elizago.TextEmbedding); able && len(models) > 0; time.Sleep(100 * time.Millisecond) {
		if left, err := vectors.Unembedded(ctx, models[0].Name, 1); len(left) == 0 || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
	}
	return nil
}

// listener is a model that keeps its last prompt, and always says the same.
type listener struct {
	mu      sync.Mutex
	request elizago.ModelRequest
}

func (l *listener) plugin() elizago.Plugin {
	handler := func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.request = request
		return elizago.ModelResponse{Text: "One moment."}, nil
	}
	return elizago.Plugin{Name: "listener", Models: []elizago.Model{{Type: elizago.TextLarge, Chat: true, Priority: 1000, Handler: handler}}}
}

// last returns the words of the last prompt, and its size as JSON.
func (l *listener) last() (words string, bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, message := range l.request.Messages {
		words += " " + unquoted(message.Text)
	}
	encoded, _ := json.Marshal(l.request) // It has been through the runtime.
	return words, len(encoded) - len(`u003e`)*strings.Count(string(encoded), `\u003e`)
}

// unquoted drops the marks of a quotation, and line breaks.
func unquoted(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, ">", " ")), " ")
}
