package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
)

type counter struct {
	rt elizago.Runtime
	n  atomic.Int32
}

func (c *counter) Stop(ctx context.Context) error {
	return c.rt.Store().PutCache(ctx, "count", fmt.Appendf(nil, "%d", c.n.Load()))
}

func startCounter(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	c, n := &counter{rt: rt}, int32(0)
	if saved, err := rt.Store().Cache(ctx, "count"); !errors.Is(err, elizago.ErrNotFound) {
		if err := errors.Join(err, json.Unmarshal(saved, &n)); err != nil {
			return nil, err
		}
	}
	c.n.Store(n)
	return c, nil
}

// saying makes an action that says what text returns.
func saying(name string, text func(context.Context, *elizago.Turn) (string, error)) elizago.Action {
	return elizago.NewAction(name, name, func(ctx context.Context, turn *elizago.Turn, _ struct{}) (elizago.Result, error) {
		said, err := text(ctx, turn)
		if err != nil {
			return elizago.Result{}, err
		}
		return elizago.Result{}, turn.Say(ctx, said)
	})
}

// report tells the test of something that happens outside a turn.
func report(ctx context.Context, rt elizago.Runtime, text string) error {
	url := rt.Setting("OPENAI_BASE_URL").String() + "/report"
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(text))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// compass embeds a text by whether it points north.
func compass(text string) []float32 {
	if text == "north" {
		return []float32{0, 1}
	}
	return []float32{1, 0}
}

// conformance has a twin in testdata/children/conformance.ts.
func conformance() elizago.Plugin {
	type addArgs struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	process := saying("PROCESS", func(_ context.Context, turn *elizago.Turn) (string, error) {
		return fmt.Sprint("processed ", turn.State.Values["pending"]), nil
	})
	process.Validate = func(_ context.Context, turn *elizago.Turn) error {
		if turn.State.Values["pending"] == nil {
			return errors.New("nothing is pending")
		}
		return nil
	}
	elsewhere := elizago.DeriveID("00000000-0000-0000-0000-00000000000e")

	return elizago.Plugin{
		Name:   "conformance",
		Config: map[string]string{"GREETING": "Hello", "MARK": "."},
		Init: func(ctx context.Context, rt elizago.Runtime, config map[string]string) error {
			_, err := rt.Add(ctx, saying("GREET", func(context.Context, *elizago.Turn) (string, error) {
				return fmt.Sprint(config["GREETING"], " from ", rt.Character().Name, config["MARK"], " ", rt.Setting("FLAG").Value == true), nil
			}))
			return err
		},
		Services: []elizago.Service{{Type: "counter", Start: startCounter}},
		Providers: []elizago.Provider{
			{Name: "EARLY", Position: -5, Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
				return elizago.ProviderResult{Values: map[string]any{"length": len(turn.Message.Content.Text)}}, nil
			}},
			{Name: "LATE", Position: 5, Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
				return elizago.ProviderResult{Text: fmt.Sprint("length is ", turn.State.Values["length"])}, nil
			}},
			{Name: "BROKEN", Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) { panic("broken") }},
			{Name: "SHOUTED", Private: true, Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
				var pieces []string
				_, err := turn.Runtime.UseModel(ctx, elizago.TextSmall, elizago.ModelRequest{Prompt: "a b c", OnText: func(piece string) { pieces = append(pieces, piece) }})
				return elizago.ProviderResult{Text: strings.Join(pieces, "|")}, err
			}},
		},
		Priority: 5,
		Models: []elizago.Model{
			{Type: elizago.TextSmall, Handler: func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
				for word := range strings.FieldsSeq(request.Prompt) {
					request.OnText(strings.ToUpper(word))
				}
				return elizago.ModelResponse{Text: "ABC"}, nil
			}},
			{Type: elizago.TextEmbedding, Handler: func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (response elizago.ModelResponse, _ error) {
				for _, text := range request.Inputs {
					response.Vectors = append(response.Vectors, compass(text))
				}
				return response, nil
			}},
			{Type: elizago.TextToSpeech, Handler: func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error) {
				return elizago.ModelResponse{Media: []elizago.Media{{Data: []byte{0, 10, 255}}}}, nil
			}},
		},
		Actions: []elizago.Action{
			process,
			saying("MOOD", func(_ context.Context, turn *elizago.Turn) (string, error) {
				return turn.Runtime.Setting("MOOD").String() + ", given as " + turn.Runtime.OperatorSetting("MOOD").String(), nil
			}),
			elizago.NewAction("ADD", "Add", func(ctx context.Context, turn *elizago.Turn, args addArgs) (elizago.Result, error) {
				return elizago.Result{}, errors.Join(turn.Say(ctx, "adding"), turn.Say(ctx, fmt.Sprint(args.A+args.B)))
			}),
			elizago.NewAction("FETCH", "Fetch", func(context.Context, *elizago.Turn, struct{}) (elizago.Result, error) {
				return elizago.Result{Text: "fetched", Values: map[string]any{"pending": 3, "live": func() {}}, Chain: elizago.ChainContinue}, nil
			}),
			saying("FAIL", func(context.Context, *elizago.Turn) (string, error) { return "", errors.New("out of stock") }),
			saying("THROW", func(context.Context, *elizago.Turn) (string, error) { panic("boom") }),
			saying("STALL", func(ctx context.Context, _ *elizago.Turn) (string, error) { <-ctx.Done(); return "", ctx.Err() }),
			saying("COUNT", func(_ context.Context, turn *elizago.Turn) (string, error) {
				c, err := elizago.ServiceOf[*counter](turn.Runtime)
				return fmt.Sprint("count ", c.n.Add(1)), err
			}),
			saying("NEST", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				state, err := turn.Runtime.ComposeState(ctx, turn.Message, elizago.Compose{Include: []string{"SHOUTED"}, Only: true})
				return state.Text, err
			}),
			saying("SPEAK", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				response, err := turn.Runtime.UseModel(ctx, elizago.TextToSpeech, elizago.ModelRequest{Prompt: "hi"})
				return fmt.Sprintf("%x", response.Media[0].Data), err
			}),
			saying("REMEMBER", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				note := elizago.Memory{ID: elizago.NewID(), Table: "notes", RoomID: turn.Room.ID, Content: elizago.Content{Text: "é", Extra: map[string]any{"n": 1}}}
				err := turn.Runtime.Store().PutMemories(ctx, note)
				notes, readErr := turn.Runtime.Store().Memories(ctx, elizago.MemoryQuery{Table: "notes", RoomID: turn.Room.ID})
				return fmt.Sprint(len(notes), " ", notes[0].Content.Text, " ", notes[0].Content.Extra["n"]), errors.Join(err, readErr)
			}),
			saying("NEAREST", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				store := turn.Runtime.Store()
				vectors, err := store.(elizago.VectorStore), error(nil)
				for _, text := range []string{"north", "south"} {
					place := elizago.Memory{ID: elizago.NewID(), Table: "places", RoomID: turn.Room.ID, Content: elizago.Content{Text: text}}
					err = errors.Join(err, store.PutMemories(ctx, place),
						vectors.PutEmbeddings(ctx, "conformance", elizago.Embedding{MemoryID: place.ID, Text: text, Vector: compass(text)}))
				}
				matches, searchErr := vectors.NearestMemories(ctx, elizago.MemoryQuery{Table: "places", Limit: 1}, "conformance", compass("north"))
				return fmt.Sprint(len(matches), " ", matches[0].Memory.Content.Text), errors.Join(err, searchErr)
			}),
			saying("PATCH", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				store, errs := turn.Runtime.Store(), make(chan error)
				for _, patch := range []func(*elizago.Room){func(r *elizago.Room) { r.Name = "loft" }, func(r *elizago.Room) { r.ChannelID = "7" }} {
					go func() {
						errs <- store.(elizago.AtomicStore).UpdateRoom(ctx, elsewhere, func(room *elizago.Room, _ bool) error { patch(room); return nil })
					}()
				}
				err := errors.Join(<-errs, <-errs)
				room, readErr := store.Room(ctx, elsewhere)
				return room.Name + " " + room.ChannelID + " " + room.Source, errors.Join(err, readErr)
			}),
			saying("BECOME", func(_ context.Context, turn *elizago.Turn) (string, error) {
				character := turn.Runtime.Character()
				character.System = "You keep a lighthouse."
				turn.Runtime.SetCharacter(character)
				return turn.Runtime.Character().System, nil
			}),
			saying("CONFIGURE", func(_ context.Context, turn *elizago.Turn) (string, error) {
				turn.Runtime.SetSetting("MARK", "?", false)
				turn.Runtime.SetSetting("DOOR", "open-sesame-123", true)
				return fmt.Sprint(turn.Runtime.Setting("MARK"), " ", len(turn.Runtime.Setting("DOOR").String())), nil
			}),
			saying("LEAK", func(_ context.Context, turn *elizago.Turn) (string, error) {
				return "", fmt.Errorf("the door refused %s", turn.Runtime.Setting("DOOR"))
			}),
			saying("LIST", func(_ context.Context, turn *elizago.Turn) (string, error) {
				var names []string
				for _, registration := range turn.Runtime.Snapshot().Components {
					if action, ok := registration.Component.(elizago.Action); ok && (action.Name == "IGNORE" || action.Name == "GREET") {
						names = append(names, action.Name)
					}
				}
				return strings.Join(names, " "), nil
			}),
			saying("SCHEDULE", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				return "scheduled", turn.Runtime.Store().PutTask(ctx, elizago.Task{ID: elizago.NewID(), Name: "chore", DueAt: time.Now(), Metadata: map[string]any{"what": "sweep"}})
			}),
			saying("ANNOUNCE", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				return "announced", turn.Runtime.Emit(ctx, elizago.Event{Type: "OWN_EVENT", Data: map[string]any{"word": "news"}})
			}),
			saying("POST", func(ctx context.Context, turn *elizago.Turn) (string, error) {
				_, err := turn.Runtime.Send(ctx, elsewhere, elizago.Content{Text: "a letter with " + turn.Runtime.Setting("DOOR").String()})
				return "posted", err
			}),
		},
		Evaluators: []elizago.Evaluator{
			{Name: "FIRST", Handler: func(_ context.Context, turn *elizago.Turn) (elizago.Result, error) {
				return elizago.Result{Values: map[string]any{"judged": strings.Contains(turn.Message.Content.Text, "Judge")}}, nil
			}},
			{Name: "SECOND", Handler: func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
				if turn.State.Values["judged"] != true {
					return elizago.Result{}, nil
				}
				return elizago.Result{}, report(ctx, turn.Runtime, "judged "+turn.Replies[0].Content.Text)
			}},
		},
		Events: []elizago.EventHandler{
			{On: "OWN_EVENT", Handle: func(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
				return report(ctx, rt, fmt.Sprint("heard ", event.Data["word"]))
			}},
			{On: elizago.EventMessageSent, Handle: func(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
				if event.Message.Content.Text != "Watched." {
					return nil
				}
				return report(ctx, rt, "saw Watched.")
			}},
		},
		TaskWorkers: []elizago.TaskWorker{{Name: "chore", Run: func(ctx context.Context, rt elizago.Runtime, task elizago.Task, _ map[string]any) error {
			return report(ctx, rt, fmt.Sprint("did ", task.Metadata["what"]))
		}}},
		Senders: []elizago.Sender{{Source: "pigeon", Send: func(ctx context.Context, rt elizago.Runtime, _ elizago.Room, message elizago.Memory) error {
			return report(ctx, rt, "flew "+message.Content.Text)
		}}},
		Routes: []elizago.Route{{Method: "POST", Path: "/from/{name}", Handler: func(w http.ResponseWriter, r *http.Request, rt elizago.Runtime) {
			body, _ := io.ReadAll(r.Body)
			var said struct{ Text string }
			sender := elizago.Entity{ID: user, Names: []string{r.PathValue("name")}}
			err := errors.Join(json.Unmarshal(body, &said), rt.Connect(r.Context(), elizago.Connection{Entity: sender, Room: elizago.Room{ID: elsewhere, Source: "pigeon"}}))
			replies := make(chan string, 1)
			run, submitErr := rt.Submit(r.Context(), elizago.Incoming{
				Message: elizago.Memory{EntityID: user, RoomID: elsewhere, Content: elizago.Content{Text: said.Text}},
				Deliver: func(_ context.Context, reply elizago.Memory) error { replies <- reply.Content.Text; return nil },
			})
			_, waitErr := run.Wait(r.Context())
			if err := errors.Join(err, submitErr, waitErr); err != nil {
				panic(err)
			}
			w.WriteHeader(http.StatusAccepted)
			fmt.Fprint(w, r.PathValue("name"), " heard ", <-replies)
		}}},
	}
}
