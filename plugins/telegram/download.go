package telegram

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
)

const (
	// maxDownload is the Bot API's own limit.
	maxDownload     = 20 << 20
	downloadTimeout = time.Minute
)

// file is something that Telegram keeps.
type file struct {
	id, name, mediaType string
	size                int64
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
func (c *client) attach(ctx context.Context, f file) elizago.Attachment {
	attachment := elizago.Attachment{ID: f.id, Title: f.name, ContentType: f.mediaType, Source: "telegram"}
	if strings.HasPrefix(f.mediaType, "video/") { // No model reads one.
		return attachment
	}
	if f.size > maxDownload {
		attachment.Description = "It is larger than the 20 MB that a bot may download."
		return attachment
	}
	data, err := c.download(ctx, f.id)
	if err != nil {
		c.rt.Logger().Warn("a file could not be downloaded from Telegram", "file", f.name, "error", err)
		attachment.Description = "It could not be downloaded."
		return attachment
	}
	attachment.URL = "data:" + f.mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
	return attachment
}

func (c *client) download(ctx context.Context, id string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	found, err := c.retrying.GetFile(ctx, &bot.GetFileParams{FileID: id})
	if err != nil {
		return nil, err
	}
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
