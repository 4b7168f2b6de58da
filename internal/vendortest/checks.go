package vendortest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Checks that several vendors share. A vendor's own wording comes in as a format.

func indexed(name string, i int) string { return fmt.Sprintf("%s[%d]", name, i) }

// has reports whether a field is there and not null.
func (r *Request) has(path string) bool { return r.Body.Get(path).Type != gjson.Null }

// all is the first refusal of several checks.
func all(checks ...check) check {
	return func(r *Request) *Refusal {
		for _, check := range checks {
			if refusal := check(r); refusal != nil {
				return refusal
			}
		}
		return nil
	}
}

// when applies a check to the requests that meet a condition.
func when(condition func(*Request) bool, check check) check {
	return func(r *Request) *Refusal {
		if !condition(r) {
			return nil
		}
		return check(r)
	}
}

func model(pattern string) func(*Request) bool {
	matches := regexp.MustCompile(pattern).MatchString
	return func(r *Request) bool { return matches(r.Model) }
}

func hasTools(r *Request) bool { return len(r.Tools) > 0 }

// never refuses every request, with a format for the model's name.
func never(param, format string) check {
	return func(r *Request) *Refusal { return refuse(param, format, r.Model) }
}

// keyIn wants the key in one of the headers. Authorization holds it as a bearer token.
func keyIn(message string, headers ...string) check {
	return func(r *Request) *Refusal {
		for _, header := range headers {
			key, bearer := strings.CutPrefix(r.http.Header.Get(header), "Bearer ")
			if key != "" && bearer == (header == "Authorization") && (r.vendor.Key == "" || key == r.vendor.Key) {
				return nil
			}
		}
		return refuse("", "%s", message)
	}
}

// required wants a JSON body with these fields, none of them an empty list.
func required(fields string) check {
	return func(r *Request) *Refusal {
		if !gjson.Valid(r.Body.Raw) {
			return refuse("", "We could not parse the JSON body of your request.")
		}
		for field := range strings.FieldsSeq(fields) {
			if len(r.Body.Get(field).Array()) == 0 || r.Body.Get(field).Raw == `""` {
				return refuse(field, "Missing required parameter: '%s'.", field)
			}
		}
		return nil
	}
}

// stranger returns a key of the object that is not among the known ones.
func stranger(value gjson.Result, known string) (key string, found bool) {
	for _, key := range value.Get("@keys").Array() {
		if value.IsObject() && !slices.Contains(strings.Fields(known), key.Str) {
			return key.Str, true
		}
	}
	return "", false
}

func onlyFields(format, known string) check {
	return func(r *Request) *Refusal {
		if key, found := stranger(r.Body, known); found {
			return refuse(key, format, key)
		}
		return nil
	}
}

// onlyFieldsIn checks the objects in a list, each by its kind, such as its role.
func onlyFieldsIn(list, kind, format string, known map[string]string) check {
	return func(r *Request) *Refusal {
		for i, item := range r.Body.Get(list).Array() {
			at := indexed(strings.Split(list, ".")[0], i)
			fields, ok := known[item.Get(kind).Str]
			if !ok {
				return refuse(at+"."+kind, "Invalid value for '%s.%s': '%s'.", at, kind, item.Get(kind).Str)
			}
			if key, found := stranger(item, kind+" "+fields); found {
				return refuse(at+"."+key, format, at+"."+key)
			}
		}
		return nil
	}
}

func noFields(format, fields string) check {
	return func(r *Request) *Refusal {
		for field := range strings.FieldsSeq(fields) {
			if r.has(field) {
				return refuse(field, format, field)
			}
		}
		return nil
	}
}

func between(field string, low, high float64) check {
	return func(r *Request) *Refusal {
		if value := r.Body.Get(field); r.has(field) && (value.Type != gjson.Number || value.Num < low || value.Num > high) {
			return refuse(field, "Invalid '%s': expected a number from %v to %v, but got %s instead.", field, low, high, value.Raw)
		}
		return nil
	}
}

func oneOf(field, values string) check {
	return func(r *Request) *Refusal {
		if value := r.Body.Get(field).String(); r.has(field) && !slices.Contains(strings.Fields(values), value) {
			return refuse(field, "Unsupported value: '%s' does not support '%s' with this model. Supported values are: %s.", field, value, values)
		}
		return nil
	}
}

func atMost(limit int, list string) check {
	return func(r *Request) *Refusal {
		if n := len(r.Body.Get(list).Array()); n > limit {
			return refuse(list, "Invalid '%s': array too long. Expected an array with maximum length %d, but got an array with length %d instead.", list, limit, n)
		}
		return nil
	}
}

func noLongerThan(limit int, field string) check {
	return func(r *Request) *Refusal {
		for _, value := range r.Body.Get(field).Array() {
			if n := len([]rune(value.Str)); n > limit {
				return refuse(field, "Invalid '%s': string too long. Expected a string with maximum length %d, but got a string with length %d instead.", field, limit, n)
			}
		}
		return nil
	}
}

var sampling = all(between("temperature", 0, 2), between("top_p", 0, 1), between("frequency_penalty", -2, 2), between("presence_penalty", -2, 2), atMost(4, "stop"))

func streamOptions(r *Request) *Refusal {
	if r.has("stream_options") && !r.Stream {
		return refuse("stream_options", "The 'stream_options' parameter is only allowed when 'stream' is enabled.")
	}
	return nil
}

func toolNames(pattern string) check {
	valid := regexp.MustCompile(pattern)
	return func(r *Request) *Refusal {
		for i, tool := range r.Tools {
			if at := indexed("tools", i) + ".name"; !valid.MatchString(tool.Name) {
				return refuse(at, "Invalid '%s': string does not match pattern. Expected a string that matches the pattern '%s'.", at, pattern)
			}
		}
		return nil
	}
}

// results wants each call answered before anything else is said, and each result to answer a call.
// The formats take the call's ID.
func results(unanswered, unasked string) check {
	return func(r *Request) *Refusal {
		var open []Part
		for _, message := range append(slices.Clone(r.Messages), Message{}) {
			switch i := slices.IndexFunc(open, func(call Part) bool { return call.id == message.CallID }); {
			case message.Role == "tool" && i < 0:
				return refuse("messages", unasked, message.CallID)
			case message.Role == "tool":
				open = slices.Delete(open, i, i+1)
			case len(open) > 0:
				return refuse("messages", unanswered, open[0].id)
			default:
				open = message.calls()
			}
		}
		return nil
	}
}

var chatResults = results(
	"An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: %s",
	"Messages with role 'tool' must be a response to a preceding message with 'tool_calls' (%s).")

// chatContent wants content in every message but an assistant's with calls.
func chatContent(r *Request) *Refusal {
	for i, message := range r.Body.Get("messages").Array() {
		if at := indexed("messages", i) + ".content"; message.Get("content").Type == gjson.Null && message.Get("tool_calls.#").Int() == 0 {
			return refuse(at, "Invalid value for '%s': expected a string, got null.", at)
		}
	}
	return nil
}

// jsonArguments is for servers that parse earlier calls to render their template.
func jsonArguments(r *Request) *Refusal {
	for _, message := range r.Messages {
		for _, call := range message.calls() {
			if !gjson.Valid(call.Args) || !gjson.Parse(call.Args).IsObject() {
				return refuse("", "invalid tool call arguments")
			}
		}
	}
	return nil
}

// fits has a format for the prompt's tokens and the context's, in that order.
func fits(format string) check {
	return func(r *Request) *Refusal {
		if r.Tokens() > r.vendor.Context {
			return refuse("messages", format, r.Tokens(), r.vendor.Context)
		}
		return nil
	}
}
