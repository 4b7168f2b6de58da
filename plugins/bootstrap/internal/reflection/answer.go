package reflection

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/elizago/elizago"
)

// maxItems is how many facts, and how many relationships, one answer can hold.
const maxItems = 20

type claim struct {
	text, kind string
	// replaces numbers known facts as the prompt did, from 1.
	replaces []int
}

// link is a relationship whose ends are names or ids, as the model wrote them.
type link struct {
	source, target string
	tags           []string
}

// fields are those of one fact or relationship, in either format.
type fields map[string]string

func (f fields) isTrue(name string) bool {
	return strings.EqualFold(f[name], "true") || strings.EqualFold(f[name], "yes")
}

var (
	factElement         = regexp.MustCompile(`(?s)<fact(?:\s[^<>]*)?>(.*?)</fact>`)
	relationshipElement = regexp.MustCompile(`(?s)<relationship(?:\s[^<>]*)?>(.*?)</relationship>`)
	listSeparator       = regexp.MustCompile(`\s*(?:,|</?\w+>)\s*`)
)

// readAnswer keeps the items that are whole and new. A useless answer has none.
func readAnswer(text string) (claims []claim, links []link) {
	facts, relationships := xmlItems(factElement, text), xmlItems(relationshipElement, text)
	if len(facts)+len(relationships) == 0 {
		var answer struct{ Facts, Relationships any }
		if data, err := elizago.ExtractJSON(text); err == nil && json.Unmarshal(data, &answer) == nil {
			facts, relationships = jsonItems("fact", answer.Facts), jsonItems("relationship", answer.Relationships)
		}
	}

	for _, f := range first(facts, maxItems) {
		if f["claim"] == "" || f.isTrue("already_known") || f.isTrue("in_bio") {
			continue
		}
		c := claim{text: f["claim"], kind: strings.ToLower(f["type"])}
		for _, item := range list(f["replaces"]) {
			if n, err := strconv.Atoi(item); err == nil {
				c.replaces = append(c.replaces, n)
			}
		}
		claims = append(claims, c)
	}
	for _, f := range first(relationships, maxItems) {
		links = append(links, link{source: f["sourceEntityId"], target: f["targetEntityId"], tags: list(f["tags"])})
	}
	return claims, links
}

func list(text string) []string {
	return slices.DeleteFunc(listSeparator.Split(text, -1), func(item string) bool { return item == "" })
}

func xmlItems(element *regexp.Regexp, text string) []fields {
	var items []fields
	for _, match := range element.FindAllStringSubmatch(text, -1) {
		if item, err := elizago.ParseKeyValueXML("<response>" + match[1] + "</response>"); err == nil {
			items = append(items, item)
		}
	}
	return items
}

// jsonItems reads a list, a lone item, or either under the name of the XML element.
func jsonItems(element string, value any) []fields {
	var items []fields
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			items = append(items, jsonItems(element, item)...)
		}
	case map[string]any:
		if inner, ok := value[element]; ok {
			return jsonItems(element, inner)
		}
		item := fields{}
		for name, field := range value {
			item[name] = jsonText(field)
		}
		items = append(items, item)
	}
	return items
}

func jsonText(value any) string {
	switch value := value.(type) {
	case string, bool, float64:
		return strings.TrimSpace(fmt.Sprint(value))
	case []any:
		texts := make([]string, len(value))
		for i, item := range value {
			texts[i] = jsonText(item)
		}
		return strings.Join(texts, ",")
	}
	return ""
}
