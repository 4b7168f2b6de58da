package elizago_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
)

type subscriber struct {
	Address string `json:"address"`
}

func addSubscriber(_ context.Context, _ *elizago.Turn, args subscriber) (elizago.Result, error) {
	return elizago.Result{Text: "Added " + args.Address + "."}, nil
}

func ExampleAction_relevant() {
	subscribe := elizago.NewAction("SUBSCRIBE", "Add an email address to the newsletter", addSubscriber)
	subscribe.Relevant = func(_ context.Context, turn *elizago.Turn) bool {
		return strings.Contains(turn.Message.Content.Text, "@")
	}
	subscribe.Verbatim = []string{"address"}

	for _, text := range []string{"Good morning", "Sign up sam@example.org"} {
		fmt.Println(subscribe.Relevant(context.Background(), &elizago.Turn{Message: elizago.Memory{Content: elizago.Content{Text: text}}}))
	}
	// Output:
	// false
	// true
}
