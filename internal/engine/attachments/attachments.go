// Package attachments puts the documents, images and sound of a message into words, and keeps them for its room.
package attachments

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document"
	"github.com/elizago/elizago/internal/format/filetype"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/store/uploads"
)

// MaxRead bounds the files that one message can have opened. Discord and Telegram send no more at once.
const MaxRead = 10

const (
	// maxTextBytes is how much of a document its message holds.
	maxTextBytes = 1 << 20
	// An agent holds at most maxLarge files of over largeBytes at a time.
	maxLarge, largeBytes = 2, 4 << 20
)

// Reader reads attachments with one agent's models. It fetches links itself, within
// Policy: a link never goes to a model's server, which could reach what that forbids.
type Reader struct {
	Policy fetch.Policy

	rt      elizago.Runtime
	uploads uploads.Store
	senses  senses
	// timeout is for all attachments of one call.
	timeout time.Duration
	large   *semaphore.Weighted
}

// NewReader returns the reader of an agent.
func NewReader(rt elizago.Runtime, files uploads.Store, policy fetch.Policy, timeout time.Duration) Reader {
	return Reader{Policy: policy, rt: rt, uploads: files, senses: newSenses(rt), timeout: timeout, large: semaphore.NewWeighted(maxLarge)}
}

// WithoutModels returns a reader for a message that gets no answer, and so must cost no model call.
func (r Reader) WithoutModels() Reader {
	r.senses.off = true
	return r
}

// ReadDocument is [elizago.Runtime.ReadDocument].
func (r Reader) ReadDocument(ctx context.Context, file elizago.File) (elizago.Document, error) {
	return r.senses.read(ctx, file)
}

// Read gives each attachment of the messages its text or its description, or else the reason
// why it has none, and stores the passages. The messages themselves are not stored.
func (r Reader) Read(ctx context.Context, messages ...*elizago.Memory) {
	var reading sync.WaitGroup
	opened := 0
	for _, message := range messages {
		message.Content.Attachments = slices.Clone(message.Content.Attachments)
		for i := range message.Content.Attachments {
			attachment := &message.Content.Attachments[i]
			if needsOpening(*attachment) {
				if opened++; opened > MaxRead {
					attachment.Unread = fmt.Sprintf("only %d files are read at once; send it again in another message", MaxRead)
					continue
				}
			}
			reading.Go(func() {
				if err := r.take(ctx, *message, i); errors.Is(err, context.DeadlineExceeded) {
					attachment.Unread = "reading it took too long; send a smaller file"
				} else if err != nil {
					attachment.Unread = err.Error()
				}
			})
		}
	}
	reading.Wait()
}

// needsOpening is false if the sender has put it into words. A description is not a document's words.
func needsOpening(a elizago.Attachment) bool {
	return a.Text == "" && a.Unread == "" && (a.Description == "" || filetype.ByType(claimedType(a)).Type != "")
}

// take reads one attachment of a message, in place.
func (r Reader) take(ctx context.Context, message elizago.Memory, index int) error {
	limited, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	attachment := &message.Content.Attachments[index]
	var file elizago.File
	if needsOpening(*attachment) {
		var release func()
		var err error
		file, release, err = r.load(limited, *attachment)
		defer release()
		if err == nil && isMedia(file.Type) {
			err = r.senses.perceive(limited, file, attachment)
		}
		if err != nil {
			return err
		}
	}
	if attachment.Text != "" {
		file = elizago.File{Type: filetype.Text, Data: []byte(attachment.Text)}
	} else if file.Data == nil || isMedia(file.Type) {
		return nil
	}
	read, err := r.ReadDocument(limited, file)
	if err != nil {
		return err
	}
	if attachment.Text == "" {
		attachment.Text, attachment.Unread = textOf(file, read), read.Unread()
	}
	if err := keep(ctx, r.rt.Store(), message, index, read.Passages); err != nil {
		return conceal(ctx, r.rt, "it could not be stored, so it cannot be searched", err)
	}
	return nil
}

// load returns an attachment's bytes. Call release, which is never nil, when they are no longer held.
func (r Reader) load(ctx context.Context, attachment elizago.Attachment) (file elizago.File, release func(), err error) {
	release = func() {}
	source, err := r.open(ctx, attachment)
	if err != nil {
		return file, release, err
	}
	defer source.Close()
	if err := r.senses.check(source.mediaType); err != nil {
		return file, release, err
	}
	file = elizago.File{Name: source.name, Type: source.mediaType}
	if file.Data, err = io.ReadAll(io.LimitReader(source, largeBytes)); len(file.Data) == largeBytes {
		if err := r.large.Acquire(ctx, 1); err != nil {
			return file, release, err
		}
		release = func() { r.large.Release(1) }
		file.Data, err = io.ReadAll(io.MultiReader(bytes.NewReader(file.Data), source))
	}
	if err != nil {
		err = r.notReceived(ctx, err)
	}
	return file, release, err
}

// textOf returns the start of a document.
func textOf(file elizago.File, read elizago.Document) string {
	if len(read.Passages) == 0 {
		return ""
	}
	if text, ok := document.Verbatim(file, read.Type); ok {
		return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], ""))
	}
	size := 0
	if end := slices.IndexFunc(read.Passages, func(p elizago.Passage) bool {
		size += len(p.Text) + len(p.Heading)
		return size > maxTextBytes
	}); end >= 0 {
		read.Passages = read.Passages[:end]
	}
	return read.Text()
}

// conceal logs a cause that could tell a stranger about the operator's network or accounts, and returns the reason alone.
func conceal(ctx context.Context, rt elizago.Runtime, reason string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	rt.Logger().Warn("a file was not read: "+reason, "error", cause)
	return errors.New(reason)
}

// Unread returns a line for each attachment of a message that was not read whole.
func Unread(message elizago.Memory) (lines []string) {
	for i, attachment := range message.Content.Attachments {
		if attachment.Unread != "" {
			line := fmt.Sprintf("%.100s: %.600s", cmp.Or(nameOf(attachment), fmt.Sprint("attachment ", i+1)), attachment.Unread)
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return lines
}
