package api

import (
	"strings"
	"time"
	"unicode"
)

// WithZone returns metadata for an entity, with the first of the names that is a
// time zone. It is nil if none is: a client's odd value is no reason to refuse its message.
func WithZone(names ...any) Object {
	for _, given := range names {
		name, _ := given.(string)
		// Go would also take its own zone, and files such as localtime.
		if strings.IndexFunc(name, unicode.IsUpper) != 0 || name == "Local" {
			continue
		}
		if _, err := time.LoadLocation(name); err == nil {
			return Object{"timezone": name}
		}
	}
	return nil
}
