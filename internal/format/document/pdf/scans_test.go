package pdf

import (
	"bytes"
	"context"
	"errors"
	"image/jpeg"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

// coarse draws pages small, which is quicker.
var coarse = with(patient, func(l *limits) { l.scanPixels = 100 })

func scans(count int) []byte { return pages(slices.Repeat([]string{pdftest.Picture}, count)...) }

func answer(text string) ImageReader {
	return func(context.Context, elizago.Media) (string, error) { return text, nil }
}

func TestScanGoesToTheImageModel(t *testing.T) {
	data := pages(pdftest.Lines("Typed"), pdftest.Picture+column(36, 30, "Page 2", "Exhibit A"))
	check(t, coarse, data, func(_ context.Context, image elizago.Media) (string, error) {
		picture, err := jpeg.Decode(bytes.NewReader(image.Data))
		if err != nil {
			return "", err
		}
		dark, _, _, _ := picture.At(10, 10).RGBA()
		light, _, _, _ := picture.At(70, 10).RGBA()
		if image.Type != "image/jpeg" || picture.Bounds().Dy() != coarse.scanPixels || dark > light/2 {
			t.Errorf("got %s of %v, with shades %d and %d", image.Type, picture.Bounds(), dark, light)
		}
		return "Dear Ada\nPage 2\n", nil
	}, []string{"Typed", "Dear Ada\nPage 2\nExhibit A"})
}

func TestScanWithNoText(t *testing.T) {
	check(t, coarse, pdftest.Scan(), answer(" "), []string{""}, gap("page 1", wordless))
}

func TestScansBeyondTheLimit(t *testing.T) {
	check(t, with(coarse, func(l *limits) { l.scans = 1 }), scans(3), answer("Seen"), []string{"Seen", "", ""},
		elizago.Gap{Part: "pages 2 to 3", Reason: "beyond the 1 pages of a file that go to the image model; split the file"})
}

func TestFailingImageModelIsLeftAlone(t *testing.T) {
	var calls atomic.Int32
	check(t, coarse, scans(12), func(context.Context, elizago.Media) (string, error) {
		calls.Add(1)
		return "", errors.New("no\ncredit " + strings.Repeat("x", 999))
	}, make([]string, 12), elizago.Gap{
		Part:    "pages 1 to 12",
		Reason:  "the image model failed (no credit " + strings.Repeat("x", 190) + "); add the file again once it works",
		Scanned: true,
	})
	if got := calls.Load(); got >= maxFailures+maxCalls {
		t.Errorf("it was called %d times", got)
	}
}

func TestWaitingForTheImageModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var waiting sync.WaitGroup
	waiting.Add(maxCalls)
	go func() {
		waiting.Wait()
		if lent := len(engines.places); lent > 0 {
			t.Errorf("%d engines are held", lent)
		}
		cancel()
	}()
	data := pages(append(slices.Repeat([]string{pdftest.Picture}, maxCalls+2), pdftest.Lines("Typed"))...)
	got, err := coarse.read(ctx, data, func(ctx context.Context, _ elizago.Media) (string, error) {
		waiting.Done()
		<-ctx.Done()
		return "", ctx.Err()
	})
	want := Content{append(make([]string, maxCalls+2), "Typed"), []elizago.Gap{gap("pages 1 to 6", interrupted)}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("got error %v; (-want +got)\n%s", err, diff)
	}
}
