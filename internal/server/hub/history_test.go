package hub_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

func TestAPageEndsBetweenTwoMilliseconds(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		for i, millis := range []int64{1, 2, 2, 3} {
			published := message(channel, fmt.Sprint("m", i))
			published.CreatedAt = time.UnixMilli(millis)
			f.check(f.hub.Publish(f.Context(), channel, published))
		}
		page := func(query elizago.MemoryQuery) []string {
			query.Limit = 2
			page, hasMore, err := f.hub.History(f.Context(), channel.ID, query)
			f.check(err)
			return append(texts(page), fmt.Sprint("more: ", hasMore))
		}
		f.want(page(elizago.MemoryQuery{}), "m3", "more: true")
		f.want(page(elizago.MemoryQuery{Before: time.UnixMilli(3)}), "m2", "m1", "more: true")
		f.want(page(elizago.MemoryQuery{After: time.UnixMilli(1)}), "m2", "m1", "more: true")
		f.want(page(elizago.MemoryQuery{After: time.UnixMilli(2)}), "m3", "more: false")

		third := message(channel, "m2 too")
		third.CreatedAt = time.UnixMilli(2)
		f.check(f.hub.Publish(f.Context(), channel, third))
		f.want(page(elizago.MemoryQuery{Before: time.UnixMilli(3)}), "m2 too", "m2", "m1", "more: true")
		f.want(page(elizago.MemoryQuery{After: time.UnixMilli(1)}), "m2 too", "m2", "m1", "more: true")
		f.want(page(elizago.MemoryQuery{After: time.UnixMilli(1), Before: time.UnixMilli(3)}), "m2 too", "m2", "m1", "more: false")
	})
}

func TestAnEditReachesTheAgentAndTheSearch(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		search := func(text string) []string {
			return texts(must(f.host.Data.Channels().Messages(f.Context(), elizago.MemoryQuery{RoomID: channel.ID, EntityID: sam, Limit: 10}, text)))
		}
		f.say(channel, "Two boats")
		f.want(search("boat"), "Two boats")

		id := hub.MessageID(channel.ID, "Two boats")
		must(f.hub.EditMessage(f.Context(), id, func(m *elizago.Memory) { m.Content.Text = "One narwhal" }))
		f.want(search("boat"))
		f.want(search("narwhal"), "One narwhal")
		f.want(search(""), "One narwhal")
		f.want(f.history(channel), "One narwhal", "Hm.")
		f.want(f.remembered(ada, channel, elizago.TableMessages), "One narwhal", "Hm.")
		f.want([]string{must(f.hub.Message(f.Context(), id)).Content.Text}, "One narwhal")
	})
}

func TestAnIDBelongsToOneChannel(t *testing.T) {
	f := start(t)
	first, second := f.channel(sam), f.channel(sam)
	published := message(first, "Working")
	f.check(f.hub.Publish(f.Context(), first, published))
	published.Content.Text = "Done"
	f.check(f.hub.Publish(f.Context(), first, published))
	published.RoomID = second.ID
	f.wantStatus(f.hub.Publish(f.Context(), second, published), http.StatusConflict)
	f.wantStatus(f.hub.DeleteMessage(f.Context(), second, published.ID), http.StatusNotFound)
	f.want(f.history(first), "Done")
}
