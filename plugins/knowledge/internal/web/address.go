package web

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// IsURL reports whether text is a web address and nothing more.
func IsURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" && !strings.ContainsFunc(text, unicode.IsSpace)
}

var (
	// credential matches the parameters that by their names open a door, or belong to one that does.
	credential = regexp.MustCompile(`(?i)^[^=]*(token|key|sig|auth|secret|pass|pwd|cred|session|code|jwt|hmac|^x-amz|^x-goog|^sid=)`)
	// signature matches those with which storage services sign a link.
	signature = regexp.MustCompile(`(?i)^(x-amz-|x-goog-|(s[eptv]|sig|signature|expires|policy|key-pair-id|awsaccesskeyid)=)`)
	// opaque matches those whose value may be a token, whatever they are called.
	opaque = regexp.MustCompile(`[A-Za-z0-9]{12}|[\w%-]{20}`)
)

// Public returns a link as anyone may see it: without credentials, and without a query that may hold any.
// It is empty if the link is no URL.
func Public(link string) string {
	address, ok := bare(link)
	if !ok {
		return ""
	}
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		if credential.MatchString(parameter) || opaque.MatchString(parameter) {
			address.RawQuery = ""
		}
	}
	return address.String()
}

// Identity returns what stays the same when a link is signed anew. It may still be a secret.
func Identity(link string) string {
	address, ok := bare(link)
	if !ok {
		return link
	}
	var kept []string
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		if !signature.MatchString(parameter) {
			kept = append(kept, parameter)
		}
	}
	address.RawQuery = strings.Join(kept, "&")
	return address.String()
}

func bare(link string) (*url.URL, bool) {
	address, err := url.Parse(link)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, false
	}
	address.User, address.Fragment, address.ForceQuery = nil, "", false
	return address, true
}
