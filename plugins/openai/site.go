package openai

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/elizago/elizago/modelapi"
)

const (
	// azureVersion is for a deployment's address that came without one.
	azureVersion = "2024-10-21"
	// azureResponsesVersion is the first dated API that has Responses.
	azureResponsesVersion = "2025-03"
)

// site is a server, with the way in which it addresses a model.
type site struct {
	modelapi.Server
	// azure says that the URL ends with /openai. Below that is either /v1, or a
	// dated API with a path for each deployment of a model.
	azure      bool
	version    string
	deployment string
}

// siteAt reads an address that may be Azure's in any form: a resource, its /openai/v1, or a deployment's target.
func siteAt(server modelapi.Server, key, version string, azure bool) site {
	s := site{Server: server}
	path, query := server.URL.Path+"/", server.URL.Query()
	resource, below, found := strings.Cut(path, "/openai/")
	azure = azure || isAzureHost(server.URL.Hostname()) && (found || path == "/") ||
		found && (strings.HasPrefix(below, "deployments/") || query.Has("api-version"))
	switch {
	case key == "":
	case azure && !strings.HasPrefix(key, "eyJ"): // An Entra token is a JWT.
		s.Header.Set("Api-Key", key)
	default:
		s.Header.Set("Authorization", "Bearer "+key)
	}
	if !azure {
		return s
	}

	s.azure = true
	version = cmp.Or(query.Get("api-version"), version)
	if strings.HasPrefix(version, "20") && !strings.HasPrefix(below, "v1/") {
		s.version = version
	}
	if rest, ok := strings.CutPrefix(below, "deployments/"); ok {
		s.deployment, _, _ = strings.Cut(rest, "/")
		s.version = cmp.Or(s.version, azureVersion)
	}
	query.Del("api-version")
	s.URL.Path, s.URL.RawQuery = strings.TrimSuffix(resource, "/")+"/openai", query.Encode()
	return s
}

func isAzureHost(host string) bool {
	host = strings.ToLower(host)
	return slices.ContainsFunc([]string{".openai.azure.", ".cognitiveservices.azure.", ".services.ai.azure.", ".api.cognitive.microsoft."},
		func(domain string) bool { return strings.Contains(host, domain) })
}

// endpoint returns the address of an API for a model, which a setting chooses.
func (s site) endpoint(path, model, setting string) *modelapi.Endpoint {
	switch {
	case !s.azure:
		return s.Endpoint(path, setting)
	case s.version == "", path == "responses" && s.version < azureResponsesVersion:
		return s.Endpoint("v1/"+path, setting)
	case path != "responses":
		path = "deployments/" + url.PathEscape(model) + "/" + path
	}
	address, query := *s.URL, s.URL.Query()
	query.Set("api-version", s.version)
	address.RawQuery = query.Encode()
	s.URL = &address
	return s.Endpoint(path, setting)
}

func (v vendor) newSite(settings *modelapi.Settings, address, key setting) site {
	server := settings.Server(address, key)
	if v.locate != nil {
		v.locate(server.URL)
	}
	if link := settings.Header(v.appURL); link != "" {
		server.Header.Set("HTTP-Referer", link)
	}
	if name := settings.Header(v.appName); name != "" {
		server.Header.Set("X-OpenRouter-Title", name)
	}
	return siteAt(server, settings.Header(key), settings.Text(v.apiVersion), v.azure)
}
