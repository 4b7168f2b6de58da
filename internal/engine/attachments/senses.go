package attachments

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document"
)

const (
	describeImage  = "Describe this image in a few sentences for someone who cannot see it. Quote any text in it."
	transcribePage = "This is a scanned page. Write out all of its text, in reading order and in its own language, and nothing else. " +
		"Keep each row of a table on one line. If it has no text, say in one sentence what it shows."
)

var (
	errNotAsked  = errors.New("it came with a message that the agent did not answer; send it again")
	errPostponed = errors.New("not read yet, as today's tokens for that are spent; it can be read after midnight UTC")
)

// maxPaidPages is how many pages of postponed documents are remembered.
const maxPaidPages = 1000

// senses are the models that see and hear for an agent.
type senses struct {
	rt  elizago.Runtime
	off bool
	// paid has, by their hashes, the pages that were read of documents whose rest is postponed.
	// Without it, one that takes more than a day's tokens would never be finished.
	paid *lru.Cache[pageHash, string]
}

type pageHash = [sha256.Size]byte

func newSenses(rt elizago.Runtime) senses {
	paid, _ := lru.New[pageHash, string](maxPaidPages) // It fails only for a size that is not positive.
	return senses{rt: rt, paid: paid}
}

// check says why a picture, a sound or a video would not be perceived. It takes a media type, or just its kind.
func (s senses) check(mediaType string) error {
	switch kind := kindOf(mediaType); {
	case kind == "video":
		return errors.New("videos are not watched")
	case kind == "image" && len(s.rt.Models(elizago.ImageDescription)) == 0:
		return errors.New("the agent has no model that sees pictures")
	case kind == "audio" && len(s.rt.Models(elizago.Transcription)) == 0:
		return errors.New("the agent has no model that hears sound")
	case s.off && isMedia(mediaType):
		return errNotAsked
	}
	return nil
}

// perceive gives a picture its description, or a sound its text.
func (s senses) perceive(ctx context.Context, file elizago.File, attachment *elizago.Attachment) (err error) {
	media := elizago.Media{Type: file.Type, Data: file.Data}
	if kindOf(file.Type) == "image" {
		attachment.Description, err = s.ask(ctx, elizago.ImageDescription, describeImage, media)
	} else {
		attachment.Text, err = s.ask(ctx, elizago.Transcription, "", media)
	}
	if err == nil && attachment.Description+attachment.Text == "" {
		return errors.New("the model found no words for it")
	}
	return err
}

func (s senses) read(ctx context.Context, file elizago.File) (elizago.Document, error) {
	if len(s.rt.Models(elizago.ImageDescription)) == 0 {
		return document.Read(ctx, file, nil)
	}
	var (
		mu        sync.Mutex
		pages     = map[pageHash]string{}
		postponed bool
	)
	read, err := document.Read(ctx, file, func(ctx context.Context, page elizago.Media) (text string, err error) {
		hash := sha256.Sum256(page.Data)
		text, known := s.paid.Get(hash)
		if !known {
			text, err = s.ask(ctx, elizago.ImageDescription, transcribePage, page)
		}
		mu.Lock()
		defer mu.Unlock()
		if postponed = postponed || errors.Is(err, errPostponed); err == nil {
			pages[hash] = text
		}
		return text, err
	})
	for hash, text := range pages {
		if postponed {
			s.paid.Add(hash, text)
		} else {
			s.paid.Remove(hash)
		}
	}
	for i, gap := range read.Gaps {
		if gap.Scanned && postponed {
			read.Gaps[i].Postponed, read.Gaps[i].Reason = true, errPostponed.Error()
		}
	}
	return read, err
}

func (s senses) ask(ctx context.Context, model elizago.ModelType, prompt string, media elizago.Media) (string, error) {
	if s.off {
		return "", errNotAsked
	}
	response, err := s.rt.UseModel(ctx, model, elizago.ModelRequest{Prompt: prompt, Media: media})
	if errors.Is(err, elizago.ErrTokenLimit) {
		return "", errPostponed
	} else if err != nil {
		return "", conceal(ctx, s.rt, "the model for it failed", err)
	}
	return strings.TrimSpace(response.Text), nil
}

func kindOf(mediaType string) string {
	kind, _, _ := strings.Cut(mediaType, "/")
	return kind
}

func isMedia(mediaType string) bool {
	kind := kindOf(mediaType)
	return kind == "image" || kind == "audio" || kind == "video"
}
