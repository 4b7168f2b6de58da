package character

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/elizago/elizago"
)

const fetchTimeout = 30 * time.Second

// IsURL reports whether a character's place is one for [Fetch] rather than [Load].
func IsURL(place string) bool {
	return strings.HasPrefix(place, "http://") || strings.HasPrefix(place, "https://")
}

// Fetch is [Parse] for a file on the web.
func Fetch(ctx context.Context, address string) (elizago.Character, []Notice, error) {
	data, err := download(ctx, address)
	if err != nil {
		return elizago.Character{}, nil, fmt.Errorf("fetching the character: %w; give the URL of a character file", err)
	}
	return Parse(data)
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: fetchTimeout}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("its server answered %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxFileSize+1))
}
