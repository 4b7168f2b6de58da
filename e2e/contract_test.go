package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// contract is the OpenAPI document, which every successful reply in these tests is held to.
type contract struct {
	Paths map[string]map[string]struct {
		Tags      []string
		Responses map[string]struct {
			Content map[string]struct{ Schema json.RawMessage }
		}
	}
	Components struct{ Schemas map[string]json.RawMessage }

	resolved sync.Map // the text of a schema → *jsonschema.Resolved
}

// readContract has a server of its own, so that no test sees its request.
var readContract = sync.OnceValues(func() (*contract, error) {
	dir, err := os.MkdirTemp("", "contract")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	process := exec.Command("elizago", "start", "--port", "0")
	process.Dir, process.Env = dir, []string{}
	stdout, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		return nil, err
	}
	defer func() { _, _ = process.Process.Kill(), process.Wait() }()
	address, _ := bufio.NewReader(stdout).ReadString('\n')
	response, err := http.Get(strings.TrimSpace(address) + "/api/openapi.json")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	c := &contract{}
	return c, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "#/components/schemas/", "#/$defs/")), c)
})

func checkContract(response *http.Response, body []byte) error {
	if response.StatusCode/100 != 2 || response.Request.Method == http.MethodOptions {
		return nil
	}
	c, err := readContract()
	if err != nil {
		return err
	}
	method := strings.ToLower(response.Request.Method)
	operation, found := c.Paths[c.match(method, response.Request.URL.Path)][method]
	if !found || operation.Tags[0] == "plugins" {
		return nil
	}
	declared, ok := operation.Responses[strconv.Itoa(response.StatusCode)]
	if !ok {
		declared, ok = operation.Responses["2XX"]
	}
	if !ok {
		return fmt.Errorf("the status %d is not declared", response.StatusCode)
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return nil
	}
	schema, err := c.resolve(declared.Content["application/json"].Schema)
	if err != nil {
		return fmt.Errorf("no JSON reply is declared: %w", err)
	}
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return err
	}
	return schema.Validate(value)
}

// match prefers the template whose first wildcard comes last.
func (c *contract) match(method, path string) (best string) {
	parts, bestRank := strings.Split(strings.TrimSuffix(path, "/"), "/"), ""
	for template, operations := range c.Paths {
		_, fits := operations[method]
		pieces, rank := strings.Split(template, "/"), ""
		for i := 0; fits && i < len(pieces); i++ {
			wild := strings.HasPrefix(pieces[i], "{")
			fits, rank = len(pieces) == len(parts) && (wild || pieces[i] == parts[i]), rank+strconv.FormatBool(!wild)
		}
		if fits && rank > bestRank {
			best, bestRank = template, rank
		}
	}
	return best
}

func (c *contract) resolve(text json.RawMessage) (*jsonschema.Resolved, error) {
	if known, ok := c.resolved.Load(string(text)); ok {
		return known.(*jsonschema.Resolved), nil
	}
	needed := map[string]json.RawMessage{}
	c.addReferences(needed, text)
	definitions, _ := json.Marshal(needed)
	var schema jsonschema.Schema
	if err := json.Unmarshal(fmt.Appendf(nil, `{"allOf": [%s], "$defs": %s}`, text, definitions), &schema); err != nil || text == nil {
		return nil, fmt.Errorf("reading the schema %q: %w", text, err)
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		c.resolved.Store(string(text), resolved)
	}
	return resolved, err
}

var schemaReference = regexp.MustCompile(`"#/\$defs/([^"/]+)`)

// addReferences adds the schemas that text refers to, and theirs in turn. Resolving all the others too would take seconds.
func (c *contract) addReferences(needed map[string]json.RawMessage, text json.RawMessage) {
	for _, match := range schemaReference.FindAllStringSubmatch(string(text), -1) {
		if schema, ok := c.Components.Schemas[match[1]]; ok && needed[match[1]] == nil {
			needed[match[1]] = schema
			c.addReferences(needed, schema)
		}
	}
}
