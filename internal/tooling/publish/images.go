package publish

import (
	"bytes"
	"image"
	_ "image/jpeg" // The guide asks for PNG, and ElizaOS's own tools for JPEG.
	_ "image/png"
	"os"

	"github.com/elizago/elizago/internal/tooling/scaffold"
)

// artwork is an image that a plugin must have.
type artwork struct {
	title, name   string
	width, height int
	maxKB         int64
}

var (
	logo   = artwork{"Logo", "logo", 400, 400, 500}
	banner = artwork{"Banner", "banner", 1280, 640, 1024}
)

// imageFile prefers a JPEG, which can only be the author's own, to a PNG beside it.
func (j *job) imageFile(a artwork) string {
	return j.find("images", `^`+a.name+`\.(?i:jpe?g|png)$`)
}

func (j *job) checkImage(a artwork) item {
	it, name := item{title: a.title}, j.imageFile(a)
	info, err := os.Stat(j.path(name))
	if name == "" || err != nil {
		it.fail("images/%s.png is missing; add a PNG or a JPEG of %dx%d", a.name, a.width, a.height)
		return it
	}
	if info.Size() > a.maxKB<<10 {
		it.fail("%s has %d KB; compress it to %d KB or less", name, (info.Size()+1023)>>10, a.maxKB)
		return it
	}
	data, _ := os.ReadFile(j.path(name))
	if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err != nil {
		it.fail("%s is neither a PNG nor a JPEG; export it as one", name)
	} else if size.Width != a.width || size.Height != a.height {
		it.fail("%s is %dx%d; resize it to %dx%d", name, size.Width, size.Height, a.width, a.height)
	} else if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		it.fail("%s is damaged (%v); export it again", name, err)
	} else if scaffold.IsPlaceholder(data) {
		it.warn("%s is still the placeholder; replace it with your own", name)
	}
	return it
}
