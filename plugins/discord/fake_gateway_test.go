package discord

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/gorilla/websocket"

	ct "github.com/elizago/elizago/connector/connectortest"
)

// fakeGateway follows the gateway's reference: a session keeps its events, and a
// resume gets those after its sequence number. The lock of fakeDiscord guards it.
type fakeGateway struct {
	// greetings has "identify" or "resume" for each connection, and beats each heartbeat's data.
	greetings, beats chan string
	// identified is closed by the first session.
	identified chan struct{}
	announce   func()

	conn      *websocket.Conn
	sessionID string
	events    []object

	heartbeatMillis int
	// deaf leaves heartbeats unanswered, on the connections up to the first session.
	deaf          bool
	deniesContent bool
	sessionsLeft  int
}

func newGateway() fakeGateway {
	identified := make(chan struct{})
	return fakeGateway{
		greetings: make(chan string, 100), beats: make(chan string, 1), identified: identified, announce: sync.OnceFunc(func() { close(identified) }),
		heartbeatMillis: 41250, sessionsLeft: 1000,
	}
}

func (d *fakeDiscord) socketURL(kind string) string {
	return "ws" + strings.TrimPrefix(d.server.URL, "http") + "/socket/" + kind
}

func (d *fakeDiscord) locateGateway(*http.Request) any {
	return object{"url": d.socketURL("new"), "shards": 1, "session_start_limit": object{"total": 1000, "remaining": d.sessionsLeft, "reset_after": 3600000}}
}

func (g *fakeGateway) send(frame object) {
	if g.conn != nil {
		_ = g.conn.WriteJSON(frame)
	}
}

func (g *fakeGateway) dispatch(name string, data any) {
	if g.sessionID != "" {
		g.events = append(g.events, object{"op": 0, "t": name, "s": len(g.events) + 1, "d": data})
		g.send(g.events[len(g.events)-1])
	}
}

func (d *fakeDiscord) Drop() {
	d.locked(func() {
		if d.conn != nil {
			_ = d.conn.Close()
		}
	})
}

// expire ends the session, so that events are lost until there is another.
func (d *fakeDiscord) expire() { d.locked(func() { d.sessionID = "" }) }

func closeWith(conn *websocket.Conn, code int) {
	_ = conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""))
}

type greeting struct {
	Token     string
	Intents   int
	SessionID string `json:"session_id"`
	Seq       int
}

func (d *fakeDiscord) serveGateway(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("v") != "10" || r.FormValue("encoding") != "json" {
		d.t.Errorf("the gateway was opened as %s", r.URL)
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	var deaf bool
	d.locked(func() {
		deaf = d.deaf
		_ = conn.WriteJSON(object{"op": 10, "d": object{"heartbeat_interval": d.heartbeatMillis}, "s": nil, "t": nil})
	})
	for {
		var frame struct {
			Op int
			D  json.RawMessage
		}
		if err := conn.ReadJSON(&frame); websocket.IsCloseError(err, 1000, 1001) {
			d.expire()
			return
		} else if err != nil {
			return
		}
		var g greeting
		_ = json.Unmarshal(frame.D, &g)
		d.locked(func() {
			switch {
			case frame.Op == 1 && deaf:
			case frame.Op == 1:
				_ = conn.WriteJSON(object{"op": 11})
				select {
				case d.beats <- string(frame.D):
				default:
				}
			case g.Token != token:
				closeWith(conn, 4004)
			case frame.Op == 2:
				d.identify(conn, g)
			case frame.Op == 6:
				d.resume(conn, g, r.PathValue("kind"))
			}
		})
	}
}

func (d *fakeDiscord) identify(conn *websocket.Conn, g greeting) {
	d.greetings <- "identify"
	if needed := 1<<0 | 1<<9 | 1<<12; g.Intents&needed != needed {
		d.t.Errorf("the intents %b leave out events", g.Intents)
	}
	if d.deniesContent && g.Intents&(1<<15) != 0 {
		closeWith(conn, 4014)
		return
	}
	d.conn, d.sessionID, d.events, d.deaf = conn, d.newID(), nil, false
	d.dispatch("READY", object{
		"v": 10, "user": botUser, "session_id": d.sessionID, "resume_gateway_url": d.socketURL("resume"), "guilds": []object{{"id": guildID, "unavailable": true}},
	})
	created := maps.Clone(theGuild)
	created["channels"], created["threads"] = []object{d.describe(ct.Group), d.describe(ct.Elsewhere)}, []object{d.describe(ct.Thread)}
	d.dispatch("GUILD_CREATE", created)
	d.announce()
}

func (d *fakeDiscord) resume(conn *websocket.Conn, g greeting, kind string) {
	d.greetings <- "resume"
	switch {
	case kind != "resume" || g.SessionID != d.sessionID:
		_ = conn.WriteJSON(object{"op": 9, "d": false})
	case g.Seq > len(d.events):
		closeWith(conn, 4007)
	default:
		d.conn = conn
		for _, missed := range d.events[g.Seq:] {
			d.send(missed)
		}
		d.dispatch("RESUMED", object{})
	}
}
