package testrun

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/platform/disk"
)

// junitSuite is a testsuites element too.
type junitSuite struct {
	XMLName  xml.Name
	Name     string       `xml:"name,attr,omitempty"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  *int         `xml:"skipped,attr"` // The schema allows none at the root.
	Time     string       `xml:"time,attr"`
	Suites   []junitSuite `xml:"testsuite"`
	Cases    []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit returns a report with a testsuite for each kind.
func JUnit(results []Result) ([]byte, error) {
	root := summary("testsuites", "elizago", results)
	for _, kind := range []Kind{Unit, Suite, Scenario} {
		own := slices.DeleteFunc(slices.Clone(results), func(result Result) bool { return result.Kind != kind })
		suite := summary("testsuite", string(kind), own)
		for _, result := range own {
			test := junitCase{Name: result.Name, Class: string(kind), Time: inSeconds(result.Took)}
			if first, _, _ := strings.Cut(result.Failure, "\n"); result.Failure != "" {
				test.Failure = &junitNote{first, result.Failure}
			} else if result.Skipped {
				test.Skipped = &junitNote{}
			}
			suite.Cases = append(suite.Cases, test)
		}
		if len(own) > 0 {
			root.Suites = append(root.Suites, suite)
		}
	}
	root.Skipped = nil
	doc, err := xml.MarshalIndent(root, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, doc), err
}

func summary(element, name string, results []Result) junitSuite {
	var took time.Duration
	for _, result := range results {
		took += result.Took
	}
	_, failed, skipped := Count(results)
	return junitSuite{XMLName: xml.Name{Local: element}, Name: name, Tests: len(results), Failures: failed, Skipped: &skipped, Time: inSeconds(took)}
}

func inSeconds(took time.Duration) string { return fmt.Sprintf("%.3f", took.Seconds()) }

// readJUnit reads a tool's report. One that it did not get to write has no results.
func readJUnit(path string) ([]Result, error) {
	doc, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(doc) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Node writes control characters as they are, which XML forbids.
	decoder := xml.NewDecoder(strings.NewReader(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, string(doc))))
	decoder.Strict = false
	var root junitSuite
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("reading the test runner's report: %w", err)
	}
	return root.results(""), nil
}

// nodeFrame is a line of a stack trace that is within Node itself. The last one may open the error's fields.
var nodeFrame = regexp.MustCompile(`(?m)\n +at (?:.* \()?node:[^\s)]+\)?( \{)?$`)

func (s junitSuite) results(prefix string) (results []Result) {
	for _, test := range s.Cases {
		took, _ := strconv.ParseFloat(test.Time, 64) // It is optional.
		result := Result{Kind: Unit, Name: prefix + test.Name, Took: seconds(took), Skipped: test.Skipped != nil}
		if note := cmp.Or(test.Failure, test.Error); note != nil && !result.Skipped {
			result.Failure = cmp.Or(strings.TrimSpace(nodeFrame.ReplaceAllString(note.Text, "$1")), note.Message, unexplained)
		}
		results = append(results, result)
	}
	for _, inner := range s.Suites {
		if disk.Exists(inner.Name) { // A file's name says little of its tests.
			results = append(results, inner.results(prefix)...)
		} else {
			results = append(results, inner.results(prefix+inner.Name+" ")...)
		}
	}
	return results
}
