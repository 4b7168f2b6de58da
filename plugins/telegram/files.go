package telegram

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
)

const (
	// maxDownload is the Bot API's own limit for a file. maxDownloads is for all files of a message.
	maxDownload, maxDownloads = 20 << 20, 50 << 20
	downloadTimeout           = time.Minute
)

var errTooLarge = errors.New("it is larger than the 20 MB that a bot may download")

// file is something that Telegram keeps.
type file struct {
	id, name, mediaType string
	size                int64
}

func filesOf(m *message) (files []file) {
	carriers := []*models.Message{&m.Message}
	for block := range m.RichMessage.all() {
		carriers = append(carriers, &models.Message{
			Photo: block.Photo, Voice: block.VoiceNote, Audio: block.Audio, Video: cmp.Or(block.Video, block.Animation), Document: block.Document,
		})
	}
	for _, carrier := range carriers {
		if f := fileOf(carrier); f != nil {
			files = append(files, *f)
		}
	}
	return files
}

func fileOf(m *models.Message) *file {
	switch {
	case len(m.Photo) > 0:
		largest := slices.MaxFunc(m.Photo, func(a, b models.PhotoSize) int { return cmp.Compare(a.Width, b.Width) })
		return &file{largest.FileID, "Photo", "image/jpeg", int64(largest.FileSize)}
	case m.Voice != nil:
		return &file{m.Voice.FileID, "Voice message", cmp.Or(m.Voice.MimeType, "audio/ogg"), m.Voice.FileSize}
	case m.Audio != nil:
		return &file{m.Audio.FileID, cmp.Or(m.Audio.FileName, m.Audio.Title, "Audio"), cmp.Or(m.Audio.MimeType, "audio/mpeg"), m.Audio.FileSize}
	case m.Video != nil:
		return &file{m.Video.FileID, cmp.Or(m.Video.FileName, "Video"), cmp.Or(m.Video.MimeType, "video/mp4"), m.Video.FileSize}
	case m.VideoNote != nil:
		return &file{m.VideoNote.FileID, "Video message", "video/mp4", int64(m.VideoNote.FileSize)}
	case m.Document != nil:
		return &file{m.Document.FileID, cmp.Or(m.Document.FileName, "File"), cmp.Or(m.Document.MimeType, "application/octet-stream"), m.Document.FileSize}
	}
	return nil
}

// attach carries the bytes along, because a link to them would contain the bot's token.
func (c *client) attach(ctx context.Context, files []file) (attachments []elizago.Attachment) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	left := int64(maxDownloads)
	for _, f := range files {
		attachment := elizago.Attachment{ID: f.id, Title: f.name, ContentType: f.mediaType, Source: "telegram"}
		switch {
		case strings.HasPrefix(f.mediaType, "video/"): // No model reads one.
		case f.size > maxDownload:
			attachment.Unread = errTooLarge.Error()
		case f.size > left || left <= 0:
			attachment.Unread = "the files of one message may have 50 MB together; send it on its own"
		default:
			switch data, err := c.download(ctx, f.id); {
			case errors.Is(err, errTooLarge):
				attachment.Unread = err.Error()
			case err != nil:
				c.rt.Logger().Warn("a file could not be downloaded from Telegram", "file", f.name, "error", err)
				attachment.Unread = "it could not be downloaded; send it again"
			default:
				left -= int64(len(data))
				attachment.URL = "data:" + f.mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
			}
		}
		attachments = append(attachments, attachment)
	}
	return attachments
}

func (c *client) download(ctx context.Context, id string) ([]byte, error) {
	found, err := c.retrying.GetFile(ctx, &bot.GetFileParams{FileID: id})
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(filepath.FromSlash(found.FilePath)) {
		return c.fetch(ctx, found)
	}
	data, err := readLocal(found.FilePath, c.retrying.Token())
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	// The server is on another machine, where a proxy may serve its files.
	if data, err = c.fetch(ctx, found); err != nil {
		return nil, fmt.Errorf("the Bot API server runs with --local, so give this process its --dir under the same path: %w", err)
	}
	return data, nil
}

// readLocal reads a file that a server with --local has named. That keeps a bot's files in the subfolders
// of a folder named after its token. Nothing else is read, so the server cannot name a file of ours.
func readLocal(path, token string) (data []byte, err error) {
	defer func() {
		if failure, ok := errors.AsType[*fs.PathError](err); ok { // The path has the token.
			err = fmt.Errorf("reading from the Bot API server's --dir: %w", failure.Err)
		}
	}()
	parts := strings.Split(filepath.ToSlash(filepath.Clean(path)), "/")
	// Where a file system allows no colon, the server writes a tilde.
	at := slices.IndexFunc(parts, func(part string) bool { return part == token || part == strings.ReplaceAll(token, ":", "~") })
	if at < 0 || len(parts) < at+3 {
		return nil, errors.New("the Bot API server has named a path outside its folders for this bot's files")
	}
	root, err := os.OpenRoot(strings.Join(parts[:at+1], "/"))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name := filepath.Join(parts[at+1:]...)
	switch info, err := root.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("the Bot API server has named something that is no file")
	case info.Size() > maxDownload:
		return nil, errTooLarge
	}
	return root.ReadFile(name)
}

func (c *client) fetch(ctx context.Context, found *models.File) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.retrying.FileDownloadLink(found), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}
