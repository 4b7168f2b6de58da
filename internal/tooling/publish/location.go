package publish

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/program"
)

var (
	gitHubName = regexp.MustCompile(`^\w[\w.-]*/[\w.-]*\w[\w.-]*$`)
	// transport is the part of a git URL before the host.
	transport = regexp.MustCompile(`^(git\+)?(\w+://)?([^/@]+@)?`)
)

// location is a git repository.
type location struct {
	program.Repository
	// gitHub is OWNER/NAME for one on GitHub, and otherwise "".
	gitHub string
}

// locate reads github:OWNER/NAME, a git URL or a path. The host of api counts as GitHub too.
func locate(text, api string) (location, error) {
	switch {
	case disk.IsFolder(text):
		path, err := filepath.Abs(text)
		if err != nil {
			return location{}, err
		}
		text = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	case strings.HasPrefix(text, "github.com/"):
		text = "https://" + text
	case filepath.IsAbs(text) || strings.HasPrefix(text, "."):
		return location{}, fmt.Errorf("there is no repository at %s; make one with git init --bare", text)
	}
	repository, err := program.ParseRepository(text)
	if err != nil {
		return location{}, err
	}
	server, _, _ := strings.Cut(plain(api), "/")
	for _, host := range []string{"github.com", strings.TrimPrefix(server, "api.")} {
		if name, ok := strings.CutPrefix(plain(repository.Location), host+"/"); ok && gitHubName.MatchString(name) {
			return location{repository, name}, nil
		}
	}
	return location{Repository: repository}, nil
}

// plain is HOST/PATH, which the spellings of one repository have in common.
func plain(address string) string {
	if name, ok := strings.CutPrefix(address, "github:"); ok {
		address = "github.com/" + name
	}
	rest := transport.ReplaceAllString(address, "")
	if !strings.Contains(address, "://") && strings.Contains(address, "@") {
		rest = strings.Replace(rest, ":", "/", 1)
	}
	return strings.TrimSuffix(strings.TrimSuffix(rest, "/"), ".git")
}

func sameRepository(a, b string) bool { return a != "" && strings.EqualFold(plain(a), plain(b)) }

func (l location) String() string {
	if l.gitHub != "" {
		return "github:" + l.gitHub
	}
	return l.Location
}
