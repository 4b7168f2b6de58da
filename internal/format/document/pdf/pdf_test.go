package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

// patient has time limits that a busy machine does not reach.
var patient = with(standard, func(l *limits) {
	l.textTime, l.drawTime, l.stepTime, l.turnTime = time.Hour, time.Hour, time.Hour, time.Hour
})

func with(l limits, change func(*limits)) limits {
	change(&l)
	return l
}

// pages returns a PDF with a page for each content.
func pages(contents ...string) []byte {
	var f pdftest.File
	for _, content := range contents {
		f.Page(content, "")
	}
	return f.Bytes()
}

func gap(part string, f flaw) elizago.Gap {
	return elizago.Gap{Part: part, Reason: strings.TrimSuffix(f.cause+"; "+f.remedy, "; "), Scanned: f.scanned}
}

func check(t *testing.T, l limits, data []byte, images ImageReader, pages []string, gaps ...elizago.Gap) {
	t.Helper()
	got, err := l.read(t.Context(), data, images)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Content{pages, gaps}, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestPagesKeepTheirNumbers(t *testing.T) {
	want := []string{"Café (open)\nMondays", "", "Closed"}
	check(t, patient, pdftest.Text(want...), nil, want)
	check(t, with(patient, func(l *limits) { l.turnTime = 0 }), pdftest.Text(want...), nil, want)
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":          {nil, "it is damaged, or is not a PDF; download or export it again"},
		"not a PDF":      {[]byte("<html>Not found</html>"), "it is damaged"},
		"no pages":       {pdftest.Text(), "it is damaged"},
		"password":       {locked("secret", "Hidden"), "it needs a password; save a copy without one"},
		"certificate":    {bytes.Replace(locked("", "Hidden"), []byte("/Standard"), []byte("/PubSecXX"), 1), "it is protected by a certificate"},
		"too many pages": {pdftest.Text("1", "2", "3"), "it has 3 pages, and the limit is 2; split it"},
	} {
		_, err := with(patient, func(l *limits) { l.pageCount = 2 }).read(t.Context(), c.data, nil)
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestFileLockedAgainstEditingIsRead(t *testing.T) {
	check(t, patient, locked("", "Free to read"), nil, []string{"Free to read"})
}

func TestPageThatInflatesIsAGap(t *testing.T) {
	data := pages(pdftest.Lines("Before"), strings.Repeat(strings.Repeat(" ", 1023)+"1", 16<<10), pdftest.Lines("After"))
	tight := with(patient, func(l *limits) { l.memoryBytes = 24 << 20 })
	check(t, tight, data, nil, []string{"Before", "", "After"}, gap("page 2", tooBig))
}

func TestPagesBeyondALimitAreAGap(t *testing.T) {
	for name, change := range map[string]func(*limits){
		"time": func(l *limits) { l.textTime = 0 },
		"text": func(l *limits) { l.textBytes = 2 },
	} {
		t.Run(name, func(t *testing.T) {
			check(t, with(patient, change), pdftest.Text("One", "Two", "Three"), nil, []string{"One", "", ""}, gap("pages 2 to 3", tooLong))
		})
	}
}

// spin keeps PDFium busy until it is interrupted.
func spin(f *file) error {
	for {
		if _, err := f.readPage(0); err != nil {
			return err
		}
	}
}

func TestInterruption(t *testing.T) {
	data := pdftest.Text("Again")
	t.Run("by the time limit", func(t *testing.T) {
		err := (&reading{limits: patient, data: data}).withFile(t.Context(), func(f *file) error {
			f.stepTime = 0
			return f.step(func() error { return spin(f) })
		})
		if failure(err) != tooSlow {
			t.Errorf("got %v", err)
		}
		check(t, patient, data, nil, []string{"Again"})
	})
	t.Run("by the caller", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := (&reading{limits: patient, data: data}).withFile(ctx, func(f *file) error {
			go cancel()
			return f.step(func() error { return spin(f) })
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		if _, err := Read(ctx, data, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("reading afterwards: got %v", err)
		}
		check(t, patient, data, nil, []string{"Again"})
	})
}

func TestInterruptedReadingKeepsNothing(t *testing.T) {
	data := pdftest.Text("Brief")
	heldData := weak.Make(&data[0])
	var heldEngine weak.Pointer[engine]
	_ = (&reading{limits: patient, data: data}).withFile(t.Context(), func(f *file) error {
		heldEngine = weak.Make(f.engine)
		f.openForm()
		f.engine.stop(errSlow)
		return nil
	})
	// The goroutines that wazero started for the last calls may not have ended yet.
	for range 100 {
		if runtime.GC(); heldData.Value() == nil && heldEngine.Value() == nil {
			return
		}
	}
	t.Errorf("still in memory: the file %t, the engine %t", heldData.Value() != nil, heldEngine.Value() != nil)
}

func TestManyReadersPassASlowOne(t *testing.T) {
	err := (&reading{limits: patient, data: pdftest.Text("Slow")}).withFile(t.Context(), func(*file) error {
		var readers sync.WaitGroup
		for i := range 8 {
			readers.Go(func() {
				text := fmt.Sprint("File ", i)
				if got, err := patient.read(t.Context(), pdftest.Text(text), nil); err != nil || got.Pages[0] != text {
					t.Errorf("got %v, %v; want %q", got, err, text)
				}
			})
		}
		readers.Wait()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	engines.mu.Lock()
	defer engines.mu.Unlock()
	if len(engines.idle) != maxEngines {
		t.Errorf("there are %d engines", len(engines.idle))
	}
}

func BenchmarkRead(b *testing.B) {
	page := strings.Repeat("The quick brown fox jumps over the lazy dog, and then it rests.\n", 50)
	data := pdftest.Text(strings.Split(strings.Repeat(page+"|", 10), "|")[:10]...)
	if _, err := Read(b.Context(), data, nil); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(10 * len(page)))
	for b.Loop() {
		_, _ = Read(b.Context(), data, nil)
	}
}
