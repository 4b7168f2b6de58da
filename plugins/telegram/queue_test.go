package telegram

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-telegram/bot/models"
)

func TestQueueKeepsAlbumsWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue
		var all []update
		arrive := func(chat int64, album string) {
			all = append(all, update{ID: int64(len(all) + 1), Message: &message{Message: models.Message{Chat: models.Chat{ID: chat}, MediaGroupID: album}}})
		}
		poll := func(after time.Duration, want string, wantOffset int64) {
			t.Helper()
			<-time.After(after)
			var got string
			_, _ = q.work(all[max(q.offset()-1, 0):], func(parts []update) error {
				for _, part := range parts {
					got += fmt.Sprint(part.ID)
				}
				got += ";"
				return nil
			})
			if got != want || q.offset() != wantOffset {
				t.Fatalf("handled %q and confirmed up to %d, want %q and %d", got, q.offset(), want, wantOffset)
			}
		}
		arrive(1, "")
		arrive(1, "a")
		arrive(2, "b")
		arrive(1, "a")
		arrive(1, "")
		arrive(3, "")
		poll(0, "1;6;", 2)
		arrive(2, "b")
		poll(albumWait/2, "", 2)
		poll(albumWait/2, "24;5;", 2) // To confirm 2 would leave 4 on its own.
		poll(albumWait/2, "37;", 8)
		poll(0, "", 0)
	})
}
