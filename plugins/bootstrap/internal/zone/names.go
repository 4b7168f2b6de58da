package zone

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and empty containers have no zone files.
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

const (
	maxNameBytes = 128
	// remembered is how many texts each reader keeps the answer to, since loading a zone reads a file.
	remembered = 1024
	maxOffset  = 14 * 60 * 60
	remedy     = "give a name such as Europe/Oslo, a large city in the same zone, or an offset such as UTC+5:30"
)

// remember gives read a cache. A text that is too long names nothing.
func remember[T any](read func(string) T) func(string) T {
	answers, _ := lru.New[string, T](remembered) // The size is positive.
	return func(text string) (answer T) {
		if len(text) > maxNameBytes {
			return answer
		}
		answer, known := answers.Get(text)
		if !known {
			answer = read(text)
			answers.Add(text, answer)
		}
		return answer
	}
}

var (
	load       = remember(readName)
	candidates = remember(readWords)
	fromTZ     = remember(readTZ)

	ianaName = lazy.Pattern(`^[A-Z][\w+-]*(?:/[A-Z][\w+-]*){0,2}$`)
	offset   = lazy.Pattern(`^(?i:utc|gmt)? ?([+-]) ?(\d\d?)(?::?([0-5]\d))?$`)
	// posixFixed is a TZ without daylight saving, such as JST-9.
	posixFixed = lazy.Pattern(`^(?:[A-Za-z]{3,}|<[\w+-]{3,}>)([+-]?)(\d\d?)(?::([0-5]\d))?$`)
)

// Load returns the zone that has exactly this name, or nil. It reads the name of any zone from this package.
func Load(name string) *time.Location { return load(name) }

func readName(name string) *time.Location {
	if m := offset().FindStringSubmatch(name); m != nil {
		return fixed(m[1] == "-", m[2], m[3])
	}
	if !ianaName().MatchString(name) || name == "Local" || name == "Factory" {
		return nil
	}
	zone, _ := time.LoadLocation(name) // It is nil after an error.
	return zone
}

func fixed(west bool, hours, minutes string) *time.Location {
	h, _ := strconv.Atoi(hours) // Both are digits, or empty.
	m, _ := strconv.Atoi(minutes)
	seconds := (h*60 + m) * 60
	if seconds > maxOffset {
		return nil
	}
	if west {
		seconds = -seconds
	}
	return time.FixedZone(offsetName(seconds), seconds)
}

func offsetName(seconds int) string {
	sign, minutes := "+", seconds/60
	if minutes < 0 {
		sign, minutes = "-", -minutes
	}
	switch {
	case minutes == 0:
		return "UTC"
	case minutes%60 == 0:
		return fmt.Sprintf("UTC%s%d", sign, minutes/60)
	}
	return fmt.Sprintf("UTC%s%d:%02d", sign, minutes/60, minutes%60)
}

func readTZ(tz string) *time.Location {
	tz = strings.TrimPrefix(tz, ":")
	if m := posixFixed().FindStringSubmatch(tz); m != nil {
		return fixed(m[1] != "-", m[2], m[3]) // POSIX counts hours to the west.
	}
	if filepath.IsAbs(tz) && !strings.Contains(tz, "zoneinfo/") {
		tz, _ = filepath.EvalSymlinks(tz) // As /etc/localtime is. After an error it is empty.
	}
	if _, name, found := strings.Cut(tz, "zoneinfo/"); found {
		tz = name
	}
	return Load(tz)
}

// Parse reads a zone as a person names it: by its IANA name, its city, its offset or a usual abbreviation.
func Parse(text string) (*time.Location, error) {
	zones := candidates(text)
	if len(zones) == 0 {
		return nil, fmt.Errorf("%.64q is no time zone that I know; %s", text, remedy)
	}
	if len(zones) == 1 {
		return zones[0], nil
	}
	names := make([]string, len(zones))
	for i, zone := range zones {
		names[i] = zone.String()
	}
	return nil, fmt.Errorf("%.64q can mean %s; name one of them", text, strings.Join(names, " or "))
}

// usual has what people call zones. An abbreviation means its region all year: who says EST in July is in New York.
var usual = map[string][]string{
	"UTC":                            {"utc", "gmt", "z", "zulu"},
	"America/New_York":               {"et", "est", "edt", "eastern"},
	"America/Chicago":                {"ct", "cdt", "central"},
	"America/Denver":                 {"mt", "mdt", "mountain"},
	"America/Los_Angeles":            {"pt", "pst", "pdt", "pacific", "california"},
	"Europe/London":                  {"uk", "britain", "british"},
	"CET":                            {"cet", "cest", "central european"},
	"EET":                            {"eet", "eest", "eastern european"},
	"Europe/Moscow":                  {"msk"},
	"Asia/Kolkata":                   {"india", "delhi", "new delhi", "mumbai"},
	"Asia/Shanghai":                  {"china", "beijing"},
	"Asia/Tokyo":                     {"jst", "japan"},
	"Asia/Seoul":                     {"kst", "korea"},
	"America/Chicago Asia/Shanghai":  {"cst"},
	"America/Denver America/Phoenix": {"mst"},
	"Europe/London Asia/Dhaka":       {"bst"},
	"Asia/Kolkata Europe/Dublin Asia/Jerusalem": {"ist"},
	"Australia/Sydney Australia/Brisbane":       {"aest"},
	"Europe/Madrid America/Argentina/Cordoba":   {"cordoba"},
}

var (
	regions = strings.Fields(`Europe/ Asia/ America/ Africa/ Australia/ Pacific/ Atlantic/ Indian/ America/Argentina/ America/Indiana/ US/`)
	// smallWords keep their case in names such as Dar_es_Salaam and Port-au-Prince.
	smallWords = []string{"of", "es", "au"}
	word       = lazy.Pattern(`[a-z]+`)
	timeSuffix = lazy.Pattern(`(?: (?:standard|daylight|summer))? time(?: ?zone)?$`)
)

func readWords(text string) (zones []*time.Location) {
	text = strings.Join(strings.Fields(strings.Map(plain, norm.NFD.String(text))), " ")
	words := timeSuffix().ReplaceAllString(strings.ToLower(text), "")
	for names, aliases := range usual {
		if slices.Contains(aliases, words) {
			for name := range strings.FieldsSeq(names) {
				zones = append(zones, Load(name))
			}
			return zones
		}
	}
	name := word().ReplaceAllStringFunc(strings.ReplaceAll(words, " ", "_"), func(w string) string {
		if slices.Contains(smallWords, w) {
			return w
		}
		return strings.ToUpper(w[:1]) + w[1:]
	})
	if zone := readName(text); zone != nil && (strings.Contains(text, "/") || zone.String() != name) {
		return []*time.Location{zone}
	}
	for _, region := range append(slices.Clip(regions), "") {
		// A city that is in two regions, as Istanbul is, has the same time in both.
		if zone := readName(region + name); zone != nil {
			return []*time.Location{zone}
		}
	}
	return nil
}

// plain drops accents, and turns a minus sign into a hyphen.
func plain(r rune) rune {
	switch {
	case unicode.Is(unicode.Mn, r):
		return -1
	case r == '−', r == '–':
		return '-'
	}
	return r
}
