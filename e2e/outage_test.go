package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/e2e/smalldisk"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

// onSmallDisk puts the server's database on a disk that can be filled. Postgres keeps its log elsewhere, or it would end.
func (s *server) onSmallDisk() smalldisk.Disk {
	disk := smalldisk.Mount(s.T, 64)
	folder := filepath.Join(disk.Dir, "data")
	if !onPostgres {
		s.args = append(s.args, "--data", folder)
		return disk
	}
	admin := pgtest.NewServer(s.T).Database(s.T) // A full disk fails the checkpoints of all its databases.
	home, err := os.Stat(pgtest.Value[string](s.T, admin, "SHOW data_directory"))
	s.check(err)
	s.check(os.Mkdir(folder, 0o700))
	s.check(os.Chown(folder, int(home.Sys().(*syscall.Stat_t).Uid), -1))
	name := filepath.Base(disk.Dir)
	s.check(pgtest.Exec(admin, fmt.Sprintf("CREATE TABLESPACE %s LOCATION '%s'", name, folder)))
	s.check(pgtest.Exec(admin, fmt.Sprintf("CREATE DATABASE %s TABLESPACE %[1]s", name)))
	address, err := url.Parse(admin)
	s.check(err)
	address.Path = name
	s.usePostgres(address.String())
	return disk
}

// socket connects to Socket.IO. Await reads up to the first frame that has a fragment.
func (s *server) socket() (emit func(frame string), await func(fragment string) string) {
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.url, "http")+"/socket.io/?EIO=4&transport=websocket", nil)
	s.check(err)
	s.check(response.Body.Close())
	s.Cleanup(func() { _ = conn.Close() })
	emit = func(frame string) { s.check(conn.WriteMessage(websocket.TextMessage, []byte(frame))) }
	await = func(fragment string) string {
		for {
			_, frame, err := conn.ReadMessage()
			if s.check(err); strings.Contains(string(frame), fragment) {
				return string(frame)
			}
		}
	}
	emit(fmt.Sprintf(`40{"entityId":%q}`, user))
	await(`40{"sid"`)
	return emit, await
}

func TestAFullDiskIsNamedAndCostsNoReply(t *testing.T) {
	// The reply is too long for whatever room the database's pages have left.
	const long, cause = "[hold:Kept.:150000]", "the disk that holds the data is full"
	s := newServer(t, "CONVERSATION_SUMMARY=false") // The model's calls are counted.
	disk := s.onSmallDisk()
	session, streamed, channel := s.start().session("Eliza"), s.session("Eliza"), filepath.Base(s.channel("DM", "Eliza"))
	message := object{"content": long, "messageId": "m1", "transport": "http"}
	completion := func(stream bool) object {
		return object{"model": "Eliza", "stream": stream, "user": fmt.Sprint(stream), "messages": []object{{"role": "user", "content": long}}}
	}
	clients := []func() (got reply, status int){
		func() (reply, int) { return s.call("POST", session+"/messages", message), 507 },
		func() (reply, int) { return s.say(streamed, "sse", long), 200 },
		func() (reply, int) { return s.call("POST", "/v1/chat/completions", completion(false)), 507 },
		func() (reply, int) { return s.call("POST", "/v1/chat/completions", completion(true)), 200 },
	}
	told := make(chan struct{})
	for _, client := range clients {
		go func() {
			if got, status := client(); got.status != status || !strings.Contains(got.text, cause) {
				t.Errorf("got %d …%s, want %d with the cause", got.status, got.text[max(len(got.text)-300, 0):], status)
			}
			told <- struct{}{}
		}()
		<-s.model.held
	}
	emit, await := s.socket()
	emit(fmt.Sprintf(`42["message",{"type":1,"payload":{"channelId":%q}}]`, channel))
	await("channel_joined")
	emit(fmt.Sprintf(`42["message",{"type":2,"payload":{"channelId":%q,"message":%q}}]`, channel, long))
	<-s.model.held

	free := disk.Fill()
	s.model.release()
	for range clients {
		<-told
	}
	s.want(reply{text: await("messageError")}, 0, "DISK_FULL", cause)
	s.want(s.call("GET", "/health", nil), 503, `"database":"disk_full"`, cause)
	doctor := s.command("doctor")
	doctor.Env = append(doctor.Env, "OPENAI_BASE_URL=", "OPENAI_API_KEY=") // The model's calls are counted below.
	if output, _ := doctor.Output(); !onPostgres && !strings.Contains(string(output), cause) {
		t.Errorf("doctor said:\n%s", output)
	}
	noise := object{"name": "Bob", "bio": ""}
	for range 500 {
		noise["bio"] = fmt.Sprint(noise["bio"], elizago.NewID())
	}
	s.want(s.call("POST", "/api/agents", object{"characterJson": noise}), 507, "DISK_FULL")

	free()
	s.awaitStatus("/health", 200)
	await("messageComplete")
	s.want(s.call("POST", session+"/messages", message), 201, `"status":"completed"`, "Kept.Kept.")
	if calls := s.model.calls(); calls != len(clients)+1 {
		t.Errorf("%d messages took %d model calls", len(clients)+1, calls)
	}
}

func TestADeadDatabaseIsNamed(t *testing.T) {
	if onPostgres {
		t.Skip("it is on Postgres in the first run too")
	}
	s, postgres := newServer(t), pgtest.NewServer(t)
	s.usePostgres(postgres.Database(t))
	s.env = append(s.env, "CLUSTER_LEASE_MS=2000")
	session := s.start().session("Eliza")
	waiting := s.sayInBackground(session, "[hold:Late.]")
	<-s.model.held
	postgres.Crash()
	s.model.release()
	s.want(<-waiting, 503, "the database is out of reach", `"status":"queued"`)
	s.want(s.call("GET", "/health", nil), 503, `"database":"unavailable"`, "out of reach")
	s.want(s.say(session, "sse", "Hello"), 503, "DATABASE_UNAVAILABLE")
	s.want(s.call("POST", "/v1/chat/completions", object{"model": "Eliza"}), 503, "DATABASE_UNAVAILABLE")

	s.check(postgres.Start())
	s.awaitStatus("/health", 200)
	s.want(s.say(session, "http", "[say:Back.]"), 201)
	s.wantHistory(session, "[hold:Late.]", "Late.", "[say:Back.]", "Back.")
}
