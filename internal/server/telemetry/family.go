package telemetry

import (
	"strings"
	"sync"
)

const (
	// maxSeries bounds each metric, since agents and plugins can come and go for ever.
	maxSeries = 2000
	// maxLabelBytes is more than any name needs.
	maxLabelBytes = 128
)

type labelValues [5]string

var overflow = labelValues{"other", "other", "other", "other", "other"}

// family is the series of one metric. Those beyond maxSeries are counted as one.
type family[Series any] struct {
	name   string
	labels []string
	create func(name string) Series

	mu     sync.Mutex
	series map[labelValues]Series
}

func newFamily[Series any](create func(name string) Series, name string, labels ...string) *family[Series] {
	return &family[Series]{name: name, labels: labels, create: create, series: map[labelValues]Series{}}
}

func (f *family[Series]) with(values ...string) Series {
	var key labelValues
	for i, value := range values {
		key[i] = clip(value)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	series, known := f.series[key]
	if !known && len(f.series) >= maxSeries {
		key = overflow
		series, known = f.series[key]
	}
	if !known {
		series = f.create(seriesName(f.name, f.labels, key[:]...))
		f.series[key] = series
	}
	return series
}

// clip makes a name short, and valid UTF-8, which both formats insist on.
func clip(name string) string {
	return strings.ToValidUTF8(name[:min(len(name), maxLabelBytes)], "?")
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func seriesName(metric string, labels []string, values ...string) string {
	pairs := make([]string, len(labels))
	for i, label := range labels {
		pairs[i] = label + `="` + labelEscapes.Replace(values[i]) + `"`
	}
	return metric + "{" + strings.Join(pairs, ",") + "}"
}
