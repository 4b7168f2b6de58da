package tokens

import (
	"io"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

// Limits bound what one person sends to a node. Zero is no limit.
type Limits struct{ RequestsPerMinute, MegabytesPerDay int }

// freeBytes of each request or event are not counted, so whoever has uploaded too much can still talk.
const freeBytes = 16 << 10

type meters struct{ requests, bytes *api.Rate[elizago.ID] }

func newMeters(limits Limits) meters {
	return meters{api.NewRate[elizago.ID](limits.RequestsPerMinute, time.Minute), api.NewRate[elizago.ID](limits.MegabytesPerDay<<20, 24*time.Hour)}
}

// Count counts a request or a socket's event, which has so many bytes.
func (v *Visit) Count(bytes int) error {
	if a := v.gate.meters.requests.Take(v.person.ID, 1, time.Now()); a.Left < 0 {
		return a.Refusal("you have sent too many requests")
	}
	return v.countBytes(bytes - freeBytes)
}

func (v *Visit) countBytes(bytes int) error {
	if bytes <= 0 {
		return nil
	}
	meter := v.gate.meters.bytes
	if a := meter.Take(v.person.ID, bytes, time.Now()); a.Left < 0 {
		return a.Refusal("you may send %d MiB a day", meter.Limit>>20)
	}
	return nil
}

// Meter counts a request's body as it arrives, so that several at once cannot pass the limit.
func (v *Visit) Meter(body io.ReadCloser) io.ReadCloser { return &meteredBody{body, v, freeBytes} }

type meteredBody struct {
	io.ReadCloser
	visit *Visit
	free  int
}

func (b *meteredBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if refusal := b.visit.countBytes(n - b.free); refusal != nil {
		return 0, refusal
	}
	b.free = max(b.free-n, 0)
	return n, err
}
