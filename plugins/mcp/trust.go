package mcp

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// trustedServers names the servers that are as the operator gave them, in their entries and in the
// settings that steer them. The others cannot run a command, read a setting or reach a private network.
func trustedServers(entries map[string]jsontext.Value, now, operators settings) (trusted []string, err error) {
	var only []string
	err = operators("MCP_TRUSTED_SERVERS").Decode(&only)
	if err != nil {
		return nil, err
	}
	granted, _ := readEntries(operators) // What cannot be read grants nothing.
	changed := func(name string) bool { return now(name).String() != operators(name).String() }
	for name, entry := range entries {
		if (only == nil || slices.Contains(only, name)) && sameJSON(entry, granted[name]) && !slices.ContainsFunc(steering(entry), changed) {
			trusted = append(trusted, name)
		}
	}
	return trusted, nil
}

func sameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
}

var credentialName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)secret|passw|passphrase|mnemonic|credential|authorization|(key|token|salt)$`)
})

// steering names the settings that an entry refers to, apart from its credentials, which may be renewed.
func steering(entry jsontext.Value) (names []string) {
	var c config
	_ = json.Unmarshal(entry, &c) // A bad entry is refused when it is read.
	fields := append([]text{text(c.Command), text(c.Cwd), text(c.URL)}, c.Args...)
	for name, value := range c.Env {
		if !credentialName().MatchString(name) {
			fields = append(fields, value)
		}
	}
	for _, field := range fields {
		for _, match := range reference().FindAllStringSubmatch(string(field), -1) {
			names = append(names, match[1])
		}
	}
	return names
}
