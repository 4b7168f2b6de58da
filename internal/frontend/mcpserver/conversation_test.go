package mcpserver_test

import (
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/frontend/mcpserver"
	"github.com/elizago/elizago/plugintest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dial returns a function that chats, and returns the prompt.
func dial(t *testing.T, h *plugintest.Harness) func(conversation, user, message string) string {
	server, err := mcpserver.New(t.Context(), h.Runtime.(*engine.Agent), "test")
	must(t, err)
	near, far := sdk.NewInMemoryTransports()
	_, err = server.Connect(t.Context(), far, nil)
	must(t, err)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return func(conversation, user, message string) string {
		h.Script(plugintest.Say("Noted."))
		_, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "chat", Arguments: map[string]string{"conversation": conversation, "user": user, "message": message}})
		must(t, err)
		requests := h.Requests(elizago.TextLarge)
		return fmt.Sprint(requests[len(requests)-1])
	}
}

func TestOnlyANamedPersonsConversationsRecallEachOther(t *testing.T) {
	chat := dial(t, plugintest.New(t, elizago.Plugin{Name: "none"}))
	chat("first", "", "My sailing boat is called Petrel.")
	chat("first", "ada", "My sailing boat is called Gannet.")
	for _, c := range []struct {
		conversation, user string
		petrel, gannet     bool
	}{{"second", "", false, false}, {"", "", false, false}, {"first", "bo", false, false}, {"second", "ada", false, true}, {"first", "", true, false}} {
		prompt := chat(c.conversation, c.user, "What is my sailing boat called?")
		if strings.Contains(prompt, "Petrel") != c.petrel || strings.Contains(prompt, "Gannet") != c.gannet {
			t.Errorf("%+v got:\n%s", c, prompt)
		}
	}
}

func TestAConversationOfFormat1KeepsItsHistoryAndFacts(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "none"})
	id := func(name string) elizago.ID { return elizago.ScopedID(h.Runtime.AgentID(), "mcp:"+name) }
	h.User, h.Room = elizago.Entity{ID: id("client")}, elizago.Room{ID: id("room:first"), Name: "first", Source: "mcp"}
	must(t, h.Runtime.Connect(t.Context(), elizago.Connection{Entity: h.User, Room: h.Room}))
	said, fact := h.Message("My sailing boat is called Petrel."), h.Message("Has a sailing boat in Bergen")
	said.Table, fact.Table = elizago.TableMessages, elizago.TableFacts
	must(t, h.Runtime.Store().PutMemories(t.Context(), said, fact))

	chat := dial(t, h)
	if prompt := chat("main", "", "What is my sailing boat called?"); strings.Contains(prompt, "Petrel") || strings.Contains(prompt, "Bergen") {
		t.Errorf("main knows of another conversation:\n%s", prompt)
	}
	if prompt := chat("first", "", "What is my sailing boat called?"); !strings.Contains(prompt, "Petrel") || !strings.Contains(prompt, "Bergen") {
		t.Errorf("the conversation has lost its past:\n%s", prompt)
	}
}
