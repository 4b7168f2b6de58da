package connector

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
)

// IDs reads a setting that lists a platform's ids, as JSON or with commas.
func IDs(setting elizago.Setting) []string {
	return strings.FieldsFunc(setting.String(), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`[],;"'`, r) })
}

// NumericIDs is [IDs] for a platform whose ids are numbers. It refuses a name in the place of one.
func NumericIDs(setting elizago.Setting) ([]string, error) {
	ids := IDs(setting)
	for i, id := range ids {
		number, err := strconv.ParseInt(id, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("setting %s must list numeric ids, such as 1234,5678, and entry %d is none", setting.Name, i+1)
		}
		ids[i] = strconv.FormatInt(number, 10)
	}
	return ids, nil
}

// BaseURL reads the address of an API, which is standard by default, and returns it without a final slash.
func BaseURL(setting elizago.Setting, standard string) (string, error) {
	root := strings.TrimRight(cmp.Or(strings.TrimSpace(setting.String()), standard), "/")
	if address, err := url.Parse(root); err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return "", fmt.Errorf("setting %s must be a URL such as %s", setting.Name, standard)
	}
	return root, nil
}
