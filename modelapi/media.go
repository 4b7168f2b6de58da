package modelapi

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
)

// Resolve returns media as either bytes with a bare media type, or a link. A data
// URL becomes bytes. Other links are never fetched: they may come from a stranger,
// and point into the operator's network.
func Resolve(media elizago.Media) (elizago.Media, error) {
	if inline, ok := strings.CutPrefix(media.URL, "data:"); ok && len(media.Data) == 0 {
		mediaType, encoded, isBase64 := strings.Cut(inline, ";base64,")
		data, err := base64.StdEncoding.DecodeString(encoded)
		if !isBase64 || err != nil {
			return elizago.Media{}, Refused(errors.New("the media's data URL is not valid base64"))
		}
		media = elizago.Media{Type: mediaType, Data: data}
	}
	if len(media.Data) == 0 {
		if media.URL == "" {
			return elizago.Media{}, Refused(errors.New("the media is empty: it needs data or a URL"))
		}
		return media, nil
	}
	if media.Type == "" || media.Type == "application/octet-stream" {
		media.Type = http.DetectContentType(media.Data)
	}
	mediaType, _, _ := strings.Cut(media.Type, ";")
	return elizago.Media{Type: strings.ToLower(strings.TrimSpace(mediaType)), Data: media.Data}, nil
}
