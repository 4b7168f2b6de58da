package sqlstore_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func (s suite) say(texts ...string) (ids []elizago.ID) {
	s.Helper()
	var memories []elizago.Memory
	for _, text := range texts {
		ids = append(ids, elizago.NewID())
		memories = append(memories, elizago.Memory{ID: ids[len(ids)-1], RoomID: lobby, Content: elizago.Content{Text: text}})
	}
	s.ok(s.data.PutMemories(s.Context(), memories...))
	return ids
}

func (s suite) search(text string, limit, offset int) (texts []string, err error) {
	found, err := s.data.SearchMemories(s.Context(), elizago.MemoryQuery{RoomID: lobby, Limit: limit, Offset: offset}, text)
	for _, memory := range found {
		texts = append(texts, memory.Content.Text)
	}
	return texts, err
}

func aRareWordOutranksCommonOnes(s suite) {
	s.say("My order has a zeppelin in it somewhere")
	for i := range 30 {
		s.say(fmt.Sprint("order status ", i))
	}
	s.want([]string{"My order has a zeppelin in it somewhere", "order status 29", "order status 28"})(s.search("zeppelin order status", 3, 0))
}

func aPageSkipsWhatWasDeleted(s suite) {
	ids := s.say("tea 1", "tea 2", "tea 3", "tea 4", "tea 5")
	s.want([]string{"tea 3", "tea 2"})(s.search("tea", 2, 2))
	s.ok(s.data.DeleteMemories(s.Context(), ids[3:]...))
	s.want([]string{"tea 1"})(s.search("tea", 2, 2))
}

func everyScriptIsFound(s suite) {
	texts := map[string]string{
		"열쇠": "열쇠는 서랍 안에 있어요", "狗": "我家的狗叫小白", "ABC123": "番号はＡＢＣ１２３です", "доставки": "Доставка будет завтра",
		"かぎ": "かぎをなくした", "かき": "かきをたべた", "wifi": "The Wi-Fi is down", "555-0142": "Ring 5550142", "Rechnung": "Ich habe die Rechnungen bezahlt",
	}
	for _, text := range texts {
		s.say(text)
	}
	for query, text := range texts {
		s.want([]string{text})(s.search(query, 0, 0))
	}
}

func TestANodeFindsWhatOthersStore(t *testing.T) {
	url, agent := pgtest.Database(t), elizago.NewID()
	var nodes [2]suite
	for i := range nodes {
		data, _, err := openPostgres(t, url).PutAgent(t.Context(), agent, []byte("sealed"))
		nodes[i] = suite{T: t, data: data}
		nodes[i].ok(err)
	}
	const writers, each = 4, 100
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				text := fmt.Sprintf("w%dn%d", writer, i)
				nodes[i%2].say(text)
				nodes[1-i%2].want([]string{text})(nodes[1-i%2].search(text, 0, 0))
			}
		})
	}
	group.Wait()
}
