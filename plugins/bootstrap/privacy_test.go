package bootstrap_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

// Every message and result has a mark that names its room and its step. A summary repeats all that its model was shown.
var mark = regexp.MustCompile(`(?i)room(\d+)x(\d+)`)

func repeatMarks(request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return elizago.ModelResponse{Text: strings.Join(mark.FindAllString(request.Prompt, -1), " ")}, nil
}

func TestNoPromptBreaksTheRuleOfPrivacy(t *testing.T) {
	types := []elizago.RoomType{elizago.RoomDM, elizago.RoomDM, elizago.RoomAPI, elizago.RoomVoiceDM, elizago.RoomGroup, elizago.RoomThread, elizago.RoomFeed}
	crossings := 0
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		g := newGuild(t, lookUp, plugintest.WithSettings(map[string]string{"CONVERSATION_SUMMARY": "true", "CONVERSATION_LENGTH": "2"}), plugintest.WithPlugins(elizago.Plugin{
			Name: "summing", Models: []elizago.Model{{Type: elizago.TextSmall, Priority: 1 << 20, Handler: handlerOf(repeatMarks)}},
		}))
		people := []elizago.Entity{named("Ann"), named("Ann"), named("Bo"), named("Cy")}
		rooms, members := make([]elizago.Room, 7), make([][]elizago.ID, 7)
		for i := range rooms {
			rooms[i] = elizago.Room{ID: elizago.NewID(), Type: types[random.IntN(len(types))], Source: []string{"discord", "telegram", "web"}[random.IntN(3)]}
		}
		firstStep := map[elizago.ID]int{} // by room and person
		for step := range 60 {
			r, person := random.IntN(len(rooms)), people[random.IntN(len(people))]
			switch at := slices.Index(members[r], person.ID); {
			case at >= 0 && random.IntN(8) == 0:
				g.must(g.store.DeleteParticipant(t.Context(), rooms[r].ID, person.ID))
				members[r] = slices.Delete(members[r], at, at+1)
				continue
			case at < 0 && (len(members[r]) == 0 || !rooms[r].Type.Direct() || random.IntN(6) == 0):
				g.must(g.Runtime.Connect(t.Context(), elizago.Connection{Entity: person, Room: rooms[r]}))
				members[r] = append(members[r], person.ID)
			case at < 0:
				person = people[slices.IndexFunc(people, func(p elizago.Entity) bool { return p.ID == members[r][0] })]
			}

			if _, spoke := firstStep[rooms[r].ID+person.ID]; !spoke {
				firstStep[rooms[r].ID+person.ID] = step
			}
			own := fmt.Sprintf("room%dx%d", r, step)
			switch random.IntN(4) {
			case 0:
				g.Script(plugintest.Call("LOOK_UP", echoArgs{Key: own}))
			case 1:
				g.Script(plugintest.Call("SEARCH_HISTORY", []fields{{"query": "password"}, {"from": "2000"}}[step%2]))
			}
			asked := len(g.Requests(elizago.TextLarge))
			g.as(person, rooms[r]).Send("@Tester which password goes with " + own + "?")
			private := rooms[r].Type.Direct() && len(members[r]) == 1
			for _, found := range mark.FindAllStringSubmatch(fmt.Sprint(g.Requests(elizago.TextLarge)[asked:]), -1) {
				if from := int(found[1][0] - '0'); from != r {
					joined, spoke := firstStep[rooms[from].ID+person.ID]
					if crossings++; !private || !slices.Contains(members[from], person.ID) || !spoke || must(strconv.Atoi(found[2])) < joined {
						t.Fatalf("seed %d, step %d: %s reached a %s of %d, in:\n%s", seed, step, found[0], rooms[r].Type, len(members[r]), g.Prompt())
					}
				}
			}
		}
	}
	if crossings < 100 {
		t.Errorf("only %d marks came from other rooms, so little was tested", crossings)
	}
}

func handlerOf(answer plugintest.Answer) func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error) {
	return func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		return answer(request)
	}
}
