package attachments

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

// rationed reads as many pages as it has left.
type rationed struct {
	elizago.Runtime
	left atomic.Int64
}

func (*rationed) Models(elizago.ModelType) []elizago.Model { return make([]elizago.Model, 1) }

func (r *rationed) UseModel(context.Context, elizago.ModelType, elizago.ModelRequest) (elizago.ModelResponse, error) {
	if r.left.Add(-1) < 0 {
		return elizago.ModelResponse{}, fmt.Errorf("%w (9 of 9)", elizago.ErrTokenLimit)
	}
	return elizago.ModelResponse{Text: "A page."}, nil
}

func TestAScanThatTakesTwoDaysIsPaidForOnce(t *testing.T) {
	var scan pdftest.File
	scan.Page(pdftest.Picture, "")
	scan.Page("q 612 0 0 792 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID ff0000ff> EI Q\n", "")
	rt := &rationed{}
	s := newSenses(rt)
	for day, gaps := range []int{1, 0} {
		rt.left.Store(1)
		read, err := s.read(t.Context(), elizago.File{Name: "scan.pdf", Data: scan.Bytes()})
		if err != nil || len(read.Gaps) != gaps || gaps > 0 && (!read.Gaps[0].Postponed || read.Gaps[0].Reason != errPostponed.Error()) {
			t.Errorf("day %d: the gaps are %+v, with the error %v", day, read.Gaps, err)
		}
	}
}
