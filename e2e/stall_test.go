package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
)

// sayAndStall sends a message, and reads nothing.
func (s *server) sayAndStall(session, transport, text string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	s.check(err)
	s.Cleanup(func() { _ = conn.Close() })
	s.check(conn.(*net.TCPConn).SetReadBuffer(1024))
	body, _ := json.Marshal(object{"content": text, "transport": transport})
	_, err = fmt.Fprintf(conn, "POST %s/messages HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", session, len(body), body)
	s.check(err)
	return conn
}

func TestASlowOrVanishedClientHoldsUpNobody(t *testing.T) {
	for _, transport := range []string{"http", "sse"} {
		// As JSON, where this character takes six bytes, the slow client's reply is more than the kernel's buffers take.
		const character = "\x01"
		for client, size := range map[string]int{"slow": 1_000_000, "vanished": 100} {
			t.Run(transport+" "+client, func(t *testing.T) {
				// No deadline comes to the rescue.
				s := newServer(t, "SERVER_CLIENT_TIMEOUT_MS=3600000").start()
				session := s.session("Eliza")
				conn := s.sayAndStall(session, transport, fmt.Sprintf("[hold:%s:%d]", character, size))
				<-s.model.held
				if client == "vanished" {
					s.check(conn.Close())
				}
				s.model.release()

				s.want(s.say(session, "http", "[say:Next.]"), 201, `"text":"Next."`)
				if history := s.history(session); !slices.Equal(history[1:], []string{strings.Repeat(character, size), "[say:Next.]", "Next."}) {
					t.Errorf("the history is %.20q", history)
				}
				if client == "slow" {
					s.want(s.call("GET", "/metrics", nil), 200, "elizago_http_requests_in_flight 2\n")
				}
			})
		}
	}
}
