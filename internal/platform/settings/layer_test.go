package settings

import (
	"maps"
	"testing"
)

func TestLayer(t *testing.T) {
	all, forProcess := Layer(
		Environment{"https_proxy": "process", "NO_PROXY": "", "A": "process"},
		Environment{"HTTPS_PROXY": "file", "no_proxy": "file", "http_proxy": "file", "TZ": "", "A": "file", "API_KEY": "file"},
	)
	if want := (Environment{"https_proxy": "process", "NO_PROXY": "", "http_proxy": "file", "A": "process", "API_KEY": "file"}); !maps.Equal(all, want) {
		t.Errorf("got %v, want %v", all, want)
	}
	if want := (Environment{"http_proxy": "file"}); !maps.Equal(forProcess, want) {
		t.Errorf("the process gets %v, want %v", forProcess, want)
	}
}
