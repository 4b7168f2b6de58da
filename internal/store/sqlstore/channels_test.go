package sqlstore_test

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store"
)

// newChannel returns a maker of its messages, each a millisecond after the last.
func (s suite) newChannel() (id elizago.ID, message func(text string) elizago.Memory) {
	id, millis := elizago.NewID(), int64(0)
	s.ok(s.db.Channels().UpdateChannel(s.Context(), id, store.CreateOnly(store.Channel{ID: id})))
	return id, func(text string) elizago.Memory {
		millis++
		return elizago.Memory{ID: elizago.NewID(), Table: elizago.TableMessages, RoomID: id, Content: elizago.Content{Text: text}, CreatedAt: time.UnixMilli(millis)}
	}
}

func aChannelWriteSharesTheAgentsCommit(s suite) {
	ctx, channels := s.Context(), s.db.Channels()
	channel, message := s.newChannel()
	question, reply, other := message("Who?"), message("Me."), message("Not for the channel")
	asked, replied := &store.ChannelWrite{Message: question}, &store.ChannelWrite{Message: reply}
	s.want(true)(s.journal.Accept(asked.Share(ctx), store.OpenRun{Message: question}))
	s.ok(s.data.PutMemories(replied.Share(ctx), other), s.data.PutMemories(replied.Share(ctx), reply))
	s.want([]bool{true, true})([]bool{asked.Done, replied.Done}, nil)
	s.want([]elizago.Memory{reply, question})(channels.Messages(ctx, elizago.MemoryQuery{RoomID: channel}, ""))

	question.CreatedAt = time.UnixMilli(9)
	s.ok(s.data.PutMemories((&store.ChannelWrite{Message: question, DateOnly: true}).Share(ctx), question))
	s.want([]elizago.Memory{question, reply})(channels.Messages(ctx, elizago.MemoryQuery{RoomID: channel}, ""))

	// Neither a retry nor a late write brings back what was deleted.
	s.ok(channels.DeleteMessages(ctx, question.ID))
	s.want(false)(s.journal.Accept((&store.ChannelWrite{Message: question}).Share(ctx), store.OpenRun{Message: question}))
	s.want([]elizago.Memory{reply})(channels.Messages(ctx, elizago.MemoryQuery{RoomID: channel}, ""))
	s.ok(channels.DeleteChannel(ctx, channel), channels.Commit(ctx, &store.ChannelWrite{Message: other}))
	s.want([]elizago.Memory{})(channels.Messages(ctx, elizago.MemoryQuery{RoomID: channel}, ""))
}

func aRedatedMessageFollowsOthersOfItsMillisecond(s suite) {
	ctx, channels := s.Context(), s.db.Channels()
	channel, message := s.newChannel()
	finds := func(text string, want ...elizago.Memory) {
		s.Helper()
		s.want(want)(channels.Messages(ctx, elizago.MemoryQuery{RoomID: channel, OldestFirst: true}, text))
	}
	first, waiting, reply := message("First"), message("A walrus"), message("To the first")
	s.ok(channels.ImportMessages(ctx, first, waiting, reply))
	finds("walrus", waiting)

	waiting.CreatedAt = reply.CreatedAt
	s.ok(channels.Commit(ctx, &store.ChannelWrite{Message: waiting, DateOnly: true}))
	finds("", first, reply, waiting)
	finds("walrus", waiting)

	// Its words do not stay under its earlier row number, which one of these may get.
	s.ok(channels.DeleteMessages(ctx, waiting.ID), channels.DeleteMessages(ctx, reply.ID), channels.ImportMessages(ctx, message("A seal"), message("A whale")))
	finds("walrus")
}

func aChannelsSearchFollowsEveryChange(s suite) {
	ctx, channels := s.Context(), s.db.Channels()
	channel, message := s.newChannel()
	finds := func(text string, want ...elizago.Memory) {
		s.Helper()
		s.want(want)(channels.Messages(ctx, elizago.MemoryQuery{RoomID: channel}, text))
	}
	// The longest query, and the text with the most terms.
	manyWords, characters := []string{"boat"}, []rune{}
	for i := range rune(words.MaxTextBytes / 3) {
		characters = append(characters, '\u6800'+(i+i/12288*i)%12288)
	}
	for i := range rune(words.MaxKeywords) {
		manyWords = append(manyWords, string([]rune{'a' + i/8, 'a' + i%8})+"ación")
	}
	many := []elizago.Memory{message(string(characters))} // More than one batch.
	for i := range 300 {
		many = append(many, message(strconv.Itoa(i)))
	}
	last := message("The café moors boats\x00 in 東京. 열쇠는 ＡＢＣ１２３, доставка")
	s.ok(channels.ImportMessages(ctx, append(many, last, last)...))
	for _, text := range []string{"cafe", "mooring", "東京", `"boat" OR`, "the", "京", "열쇠", "abc123", "доставки", strings.Join(manyWords, " ")} {
		finds(text, last)
	}
	finds("?!")
	finds("the 北京")

	last.Content.Text = "A narwhal"
	s.want(last)(channels.UpdateMessage(ctx, last.ID, func(m *elizago.Memory) error {
		m.Content.Text = last.Content.Text
		return nil
	}))
	finds("boats")
	finds("narwhal", last)

	next := message("A beluga") // It may get the row number of the deleted one.
	s.ok(channels.DeleteMessages(ctx, last.ID), channels.ImportMessages(ctx, next))
	finds("narwhal")
	finds("beluga", next)
	late := message("An orca")
	s.ok(channels.ClearMessages(ctx, channel, func() error { return channels.ImportMessages(ctx, late) }))
	finds("", late)
	s.ok(channels.DeleteMessages(ctx, late.ID))
	finds("")
	if _, err := channels.Message(ctx, next.ID); !errors.Is(err, elizago.ErrNotFound) {
		s.Errorf("reading a cleared message gave %v", err)
	}
}
