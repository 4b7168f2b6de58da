package pdf

import (
	"slices"
	"testing"

	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

func TestRead(t *testing.T) {
	want := []string{"Café (open)\nMondays", "Closed"}
	got, err := Read(t.Context(), pdftest.Text(want...))
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
