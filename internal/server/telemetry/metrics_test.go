package telemetry

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

func TestSeriesAreBoundedWhateverTheirNames(t *testing.T) {
	m := newMetrics("v1")
	names := []string{`a"b\`, "a\nb", "{a=b},", "\xff", "\xfe", "a" + strings.Repeat("é", 1000)}
	for i := range 2 * maxSeries {
		names = append(names, strconv.Itoa(i))
	}
	for _, name := range names {
		m.CountRequest(name, 200, 0)
	}
	var text bytes.Buffer
	m.Write(&text, nil)

	parser := expfmt.NewTextParser(model.LegacyValidation)
	families := must(parser.TextToMetricFamilies(&text))
	series, total := families["elizago_http_requests_total"].GetMetric(), 0
	for _, one := range series {
		total += int(one.GetCounter().GetValue())
	}
	if histograms := families["elizago_http_request_duration_seconds"].GetMetric(); len(series) != maxSeries+1 || len(histograms) != len(series) || total != len(names) {
		t.Errorf("%d counters and %d histograms count %d of %d requests", len(series), len(histograms), total, len(names))
	}
}
